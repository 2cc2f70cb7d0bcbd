package app

import (
	"context"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/pipeline"
)

func (a *App) openPipeline(ctx context.Context) (err error) {
	options := pipeline.Options{Store: a.Store, Settings: a.detectorSettings(a.Settings.Current()), Joiner: a.Join, Log: a.Log, Clock: a.options.Clock, Write: a.options.Write}
	if a.file.Archive.Mode == config.Async {
		options.Preview = func(batch []events.Event) {
			a.Web.Preview(batch)
			a.Shelves.Preview(batch)
		}
	}
	if a.Pipeline, err = pipeline.Open(ctx, options); err != nil {
		return err
	}
	a.add("pipeline", a.Pipeline)
	a.Metrics.MustRegister(a.Pipeline.Collectors()...)
	opened := false
	a.Settings.Watch(func(c config.Config) {
		if opened {
			settings := a.detectorSettings(c)
			a.Pipeline.Do(func(detector *events.Detector, now events.Moment) { detector.Configure(now, settings) })
		}
		opened = true
	})
	return nil
}

func (a *App) detectorSettings(c config.Config) events.Settings {
	settings := c.DetectorSettings()
	settings.Readers = a.profiles.Describe(c)
	settings.KeyOf = a.Store.TagProduct
	return settings
}
