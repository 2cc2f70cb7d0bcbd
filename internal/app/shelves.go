package app

import (
	"context"
	"time"

	"shelfd/events"
	"shelfd/internal/pipeline"
	"shelfd/internal/shelves"
)

func (a *App) openShelves(context.Context) error {
	a.Shelves = shelves.New(a.Store, floorDetector{a.Pipeline}, a.Log, time.Now)
	a.add("shelves", a.Shelves)
	return nil
}

// floorDetector is the pipeline's detector, as the floor sees it.
type floorDetector struct{ pipeline *pipeline.Pipeline }

func (f floorDetector) Shelves() (states []events.ShelfState) {
	f.pipeline.Do(func(detector *events.Detector, _ events.Moment) { states = detector.Shelves() })
	return states
}

func (f floorDetector) LastSeen(tags []string) map[string]time.Time {
	seen := map[string]time.Time{}
	f.pipeline.Do(func(detector *events.Detector, _ events.Moment) {
		for _, tag := range tags {
			if at, ok := detector.LastSeen(tag); ok {
				seen[tag] = at
			}
		}
	})
	return seen
}

func (f floorDetector) SetRestocking(ctx context.Context, shelf string, length time.Duration) error {
	f.pipeline.Do(func(detector *events.Detector, now events.Moment) { detector.SetRestocking(now, shelf, length) })
	return f.pipeline.Flush(ctx)
}
