// Package forward delivers the event log to destinations: in order, numbered,
// through outages and restarts. Each destination, or commit group, has a lane of
// its own, so that none can hold up another.
package forward

import (
	"context"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/forward/queue"
	"shelfd/internal/forward/twophase"
	"shelfd/store"
)

// ErrUnknown means that no destination has the name.
var ErrUnknown = fault.New(fault.NotFound, "", "there is no destination of that name").
	WithFix("shelfd destination list shows them")

func unknownDestination(name string) error { return fmt.Errorf("%s: %w", name, ErrUnknown) }

// Service is the forwarder. Its commands and statuses work whether or not it runs.
type Service struct {
	store       *store.Store
	log         *slog.Logger
	coordinator *twophase.Coordinator
	timing      timing

	// control makes changes take turns. Statuses do not wait for it.
	control sync.Mutex
	running bool
	config  atomic.Pointer[config.Config]
	lanes   atomic.Pointer[[]*lane]
}

// New returns a forwarder with no destinations.
func New(archive *store.Store, log *slog.Logger) *Service {
	s := &Service{store: archive, log: log, coordinator: twophase.New(archive), timing: defaultTiming()}
	s.config.Store(&config.Config{})
	s.lanes.Store(new([]*lane))
	return s
}

// Apply makes the destinations those of a checked config. Unchanged ones are not disturbed.
func (s *Service) Apply(c config.Config) {
	s.control.Lock()
	defer s.control.Unlock()
	s.config.Store(&c)
	old := slices.Clone(*s.lanes.Load())
	var lanes []*lane
	for _, group := range groups(c) {
		if at := slices.IndexFunc(old, func(l *lane) bool { return reflect.DeepEqual(l.destinations, group) }); at >= 0 {
			lanes, old = append(lanes, old[at]), slices.Delete(old, at, at+1)
		} else {
			lanes = append(lanes, &lane{service: s, destinations: group})
		}
	}
	stopAll(old)
	s.lanes.Store(&lanes)
	if s.running {
		s.startAll()
	}
}

// groups gives the destinations of each lane, in the config's order.
func groups(c config.Config) (all [][]config.Destination) {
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

// Run delivers until ctx ends, then stores each destination's progress.
func (s *Service) Run(ctx context.Context) error {
	s.control.Lock()
	s.running = true
	s.startAll()
	s.control.Unlock()

	<-ctx.Done()

	s.control.Lock()
	defer s.control.Unlock()
	s.running = false
	stopAll(*s.lanes.Load())
	return nil
}

// startAll also forgets removed destinations. Only a running service does, so
// that a command given the wrong config file loses nothing.
func (s *Service) startAll() {
	var names []string
	for _, l := range *s.lanes.Load() {
		for _, d := range l.destinations {
			names = append(names, d.Name)
		}
		l.start()
	}
	if err := queue.RemoveOthers(context.Background(), s.store, names); err != nil {
		s.log.Error("cannot forget a removed destination", "error", err)
	}
}

func stopAll(lanes []*lane) {
	var stopping sync.WaitGroup
	for _, l := range lanes {
		stopping.Go(l.stop)
	}
	stopping.Wait()
}

// paused runs work while lanes stand still, so that it has their queues to itself. The caller holds control.
func (s *Service) paused(lanes []*lane, work func() error) error {
	stopAll(lanes)
	err := work()
	if s.running {
		for _, l := range lanes {
			l.start()
		}
	}
	return err
}
