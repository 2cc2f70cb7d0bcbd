package app

import (
	"context"

	"shelfd/internal/catalog/lookup"
	"shelfd/internal/config"
	"shelfd/internal/query"
	"shelfd/internal/query/federated"
	"shelfd/internal/query/sandbox"
	"shelfd/internal/query/standing"
)

// openSQL comes before the settings, because it checks the queries in them.
func (a *App) openSQL(context.Context) error {
	archive := sandbox.New(a.Store.Path())
	a.Standing = standing.New(a.Store, archive, a.options.Clock, a.Log)
	a.checks = append(a.checks, a.Standing.Check)
	oneOff, err := federated.New(archive, func() []config.Source { return a.Settings.Current().Sources })
	if err != nil {
		return err
	}
	a.add("queries", oneOff)
	return nil
}

func (a *App) openJoin(context.Context) error {
	a.Join = lookup.New(a.Store, a.Log)
	a.add("look-ups", a.Join)
	a.add("source tests", query.NewSourceTester(a.Settings))
	return nil
}

func (a *App) openStandingQueries(context.Context) error {
	a.add("standing queries", a.Standing)
	return nil
}
