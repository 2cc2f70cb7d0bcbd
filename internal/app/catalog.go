package app

import (
	"context"
	"path/filepath"
	"time"

	"shelfd/events"
	"shelfd/internal/api"
	"shelfd/internal/catalog"
	"shelfd/internal/catalog/importer"
	"shelfd/internal/catalog/pictures"
	"shelfd/internal/config"
	"shelfd/internal/sales"
	"shelfd/internal/tabular"
)

func (a *App) openCatalog(context.Context) error {
	uploads, err := tabular.OpenSpool(filepath.Join(a.Store.Dir(), "uploads.tmp"))
	if err != nil {
		return err
	}
	a.Settings.Watch(func(c config.Config) { a.Store.SetCurrency(c.Currency) })
	a.Catalog = api.Catalog{
		Importer: importer.New(a.Store),
		Pictures: pictures.New(a.Store, a.file.Catalog, a.Log),
		Ties:     catalog.Ties{Archive: a.Store, Changed: a.rekey},
		Sales:    sales.Intake{Archive: a.Store, Sell: a.Pipeline.Sell, Zone: func() *time.Location { return a.Settings.Current().Location() }},
		Uploads:  uploads,
	}
	a.addService("pictures", a.Catalog.Pictures.Run)
	return nil
}

func (a *App) rekey(ctx context.Context) error {
	a.Pipeline.Do((*events.Detector).Rekey)
	return a.Pipeline.Flush(ctx)
}
