package app

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"shelfd/internal/reports"
)

func (a *App) openReports(context.Context) error {
	a.Reports = reports.New(a.Store, reports.Options{
		Zone:       func() *time.Location { return a.Settings.Current().Location() },
		ShelfNames: a.shelfNamesByID, Now: time.Now, Delay: reports.DefaultDelay, Log: a.Log,
	})
	a.addService("reports", func(ctx context.Context) error {
		a.Reports.Run(ctx)
		return nil
	})
	return a.Metrics.Register(prometheus.NewGaugeFunc(
		prometheus.GaugeOpts{Name: "shelfd_reports_behind_events", Help: "Events that the reports have not counted yet."},
		func() float64 { return float64(a.Reports.Behind()) }))
}

func (a *App) shelfNamesByID() map[string]string {
	names := map[string]string{}
	for _, shelf := range a.Settings.Current().Shelves {
		names[shelf.ID] = shelf.Name
	}
	return names
}
