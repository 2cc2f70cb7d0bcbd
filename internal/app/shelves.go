package app

import (
	"context"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/pipeline"
	"shelfd/internal/shelves"
)

// openShelves opens the pipeline, and the screens' model that follows it.
func (a *App) openShelves(ctx context.Context) error {
	model, err := shelves.OpenModel(ctx, a.Store, time.Now)
	if err != nil {
		return err
	}
	a.Pipeline, err = pipeline.Open(ctx, pipeline.Options{
		Store:    a.Store,
		Settings: pipeline.DetectorSettings(a.Settings.Current(), a.profiles, a.Store),
		Profiles: a.profiles,
		Joiner:   a.Join,
		Follower: model,
		Log:      a.Log,
		Clock:    a.options.Clock,
		Write:    a.options.Write,
	})
	if err != nil {
		return err
	}
	a.add("pipeline", a.Pipeline)
	if a.file.Archive.Mode == config.Async {
		a.Pipeline.AddPreview(model.Preview)
	}
	a.Shelves, err = shelves.Open(ctx, a.Store, model, a.Pipeline, a.Join, a.Log)
	if err != nil {
		return err
	}
	a.add("shelves", a.Shelves)
	return nil
}
