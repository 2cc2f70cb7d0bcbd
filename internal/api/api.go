// Package api holds the routes that reach the appliance's services, one file a subject.
package api

import (
	"log/slog"
	"slices"

	"github.com/prometheus/client_golang/prometheus"

	"shelfd/internal/config/settings"
	"shelfd/internal/pipeline"
	"shelfd/internal/reports"
	"shelfd/store"
	"shelfd/web"
)

// Services is the parts of an appliance, as the routes see them.
type Services struct {
	Log      *slog.Logger
	Store    *store.Store
	Settings *settings.Settings
	Pipeline *pipeline.Pipeline
	Reports  *reports.Service
	Metrics  *prometheus.Registry
}

// Routes lists every route of the package.
func (s *Services) Routes() []web.Route {
	return slices.Concat(
		s.reportRoutes(),
	)
}

// Warning is trouble that concerns the whole appliance.
type Warning struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Mend    string `json:"mend"`
}
