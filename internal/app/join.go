package app

import (
	"context"

	"shelfd/internal/catalog/lookup"
	"shelfd/internal/config"
)

func (a *App) openJoin(context.Context) error {
	a.Join = lookup.New(a.Store, a.Log)
	a.closers = append(a.closers, a.Join.Close)
	a.Metrics.MustRegister(a.Join.Metrics())
	a.addWarnings(a.SourceWarnings)
	a.Settings.Watch(func(c config.Config) { a.Join.Apply(c.Sources) })
	return nil
}
