package app

import (
	"context"

	"shelfd/internal/config"
	"shelfd/internal/query/federated"
	"shelfd/internal/query/sandbox"
	"shelfd/internal/query/standing"
)

// openSQL comes before the settings, because it checks the queries in them.
func (a *App) openSQL(context.Context) (err error) {
	archive := sandbox.New(a.Store.Path())
	a.Standing = standing.New(a.Store, archive, a.options.Clock, a.Log)
	a.checks = append(a.checks, a.Standing.Check)
	a.Federated, err = federated.New(archive, func() []config.Source { return a.Settings.Current().Sources })
	return err
}

func (a *App) openStandingQueries(context.Context) error {
	a.Settings.Watch(func(c config.Config) { a.Standing.Apply(c.Queries) })
	a.Metrics.MustRegister(a.Standing.Metrics())
	a.addWarnings(a.QueryWarnings)
	a.addService("standing queries", a.Standing.Run)
	return nil
}
