package app

import (
	"context"

	"shelfd/internal/forward"
)

func (a *App) openForwarder(context.Context) error {
	a.Forwarder = forward.New(a.Store, a.Log)
	a.Settings.Watch(a.Forwarder.Apply)
	a.addService("forwarder", a.Forwarder.Run)
	a.addWarnings(a.DestinationWarnings)
	return a.Metrics.Register(a.Forwarder.Collector())
}
