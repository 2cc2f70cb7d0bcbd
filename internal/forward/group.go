package forward

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/forward/queue"
	"shelfd/store"
)

// group is the destinations that are delivered to in step: those of a commit group, or one by itself.
type group struct {
	service  *Service
	settings []config.Destination
	// opened is nil until open succeeds.
	opened atomic.Pointer[[]*destination]
	// stopWorker is nil while the group has no worker.
	stopWorker func()
}

// groupSettings gives the destinations of each group, in the config's order.
func groupSettings(c config.Config) (all [][]config.Destination) {
	for _, d := range c.Destinations {
		d = withPaths(c, d)
		at := slices.IndexFunc(all, func(group []config.Destination) bool {
			return d.CommitGroup != "" && group[0].CommitGroup == d.CommitGroup
		})
		if at < 0 {
			all = append(all, []config.Destination{d})
		} else {
			all[at] = append(all[at], d)
		}
	}
	return all
}

// open gives the destinations to the one who moves their queues: the worker, or a command that has paused it.
func (g *group) open(ctx context.Context) ([]*destination, error) {
	if opened := g.opened.Load(); opened != nil {
		return *opened, nil
	}
	destinations, err := g.load(ctx, queue.Open)
	if err != nil {
		return nil, err
	}
	g.opened.Store(&destinations)
	return destinations, nil
}

// view gives the destinations to look at. It writes nothing, so it cannot bring back a queue that was just removed.
func (g *group) view(ctx context.Context) ([]*destination, error) {
	if opened := g.opened.Load(); opened != nil {
		return *opened, nil
	}
	return g.load(ctx, queue.Load)
}

func (g *group) load(
	ctx context.Context, loadQueue func(context.Context, *store.Store, queue.Options) (*queue.Queue, error),
) ([]*destination, error) {
	var destinations []*destination
	for _, settings := range g.settings {
		options := queueOptions(settings)
		options.Log = g.service.backlog
		q, err := loadQueue(ctx, g.service.store, options)
		if err != nil {
			return nil, err
		}
		destinations = append(destinations, &destination{Destination: settings, queue: q})
	}
	return destinations, nil
}

func (g *group) start() {
	if g.stopWorker != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	var working sync.WaitGroup
	working.Go(func() { g.run(ctx) })
	g.stopWorker = func() {
		cancel()
		working.Wait()
	}
}

func (g *group) stop() {
	if g.stopWorker != nil {
		g.stopWorker()
		g.stopWorker = nil
	}
}

func (g *group) run(ctx context.Context) {
	for {
		destinations, err := g.open(ctx)
		if err == nil {
			newWorker(g.service, destinations).run(ctx)
			return
		}
		if ctx.Err() == nil {
			g.service.log.Error("cannot start a destination", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(g.service.timing.lastRetry):
		}
	}
}
