package app

import (
	"context"
	"io"

	"github.com/prometheus/client_golang/prometheus"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/httpapi"
)

// Every subject has one life cycle, of which it implements the parts that it needs.
type (
	// router serves part of the API.
	router interface{ Routes() []httpapi.Route }
	// warner is asked, at each status request, for trouble that every page should show. It must not wait.
	warner interface {
		Warnings(context.Context) []fault.Error
	}
	// meter adds to /metrics.
	meter interface{ Metrics() []prometheus.Collector }
	// configurable is given the settings at once, and again at each change.
	configurable interface{ Apply(config.Config) }
	// runner works under Serve until its context ends. If it fails, the appliance stops.
	runner interface{ Run(context.Context) error }
)

// add takes a subject into the appliance. Subjects get their settings in the order of adding, and close in reverse.
func (a *App) add(name string, subject any) {
	if s, ok := subject.(router); ok {
		a.routes = append(a.routes, s.Routes()...)
	}
	if s, ok := subject.(warner); ok {
		a.warners = append(a.warners, s)
	}
	if s, ok := subject.(meter); ok {
		a.Metrics.MustRegister(s.Metrics()...)
	}
	if s, ok := subject.(configurable); ok {
		a.Settings.Watch(s.Apply)
	}
	if s, ok := subject.(runner); ok {
		a.addService(name, s.Run)
	}
	if s, ok := subject.(io.Closer); ok {
		a.closers = append(a.closers, s.Close)
	}
}
