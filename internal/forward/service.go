// Package forward delivers the event log to destinations: in order, numbered,
// through outages and restarts. Each destination, or commit group, has a worker of
// its own, so that none can hold up another.
//
// A worker takes a batch from each destination's queue (package queue) and hands it to a transport:
// a sender for HTTP and MQTT (package send), or databases (packages sqldest and twophase).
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
	"shelfd/internal/forward/send"
	"shelfd/internal/forward/spill"
	"shelfd/internal/forward/twophase"
	"shelfd/store"
)

// ErrUnknown means that no destination has the name.
var ErrUnknown = fault.New(fault.NotFound, "", "there is no destination of that name").
	WithFix("shelfd destination list shows them")

func unknownDestination(name string) error { return fmt.Errorf("%s: %w", name, ErrUnknown) }

// Service is the forwarder. Its commands and statuses work whether or not it runs.
type Service struct {
	// Overview and Health must be set before Run, for the destinations that get the store's present state.
	Health   func(context.Context) Health
	Overview func(context.Context) (send.Overview, error)

	// passedTest holds the config.URL whose test last worked, until its worker has taken note.
	passedTest atomic.Value

	store       *store.Store
	backlog     *spill.Log
	log         *slog.Logger
	coordinator *twophase.Coordinator
	timing      timing
	// withSources lends the participants that are not destinations.
	withSources Lender

	// control makes changes take turns. Statuses do not wait for it.
	control sync.Mutex
	running bool
	config  atomic.Pointer[config.Config]
	groups  atomic.Pointer[[]*group]
}

// New returns a forwarder with no destinations.
func New(archive *store.Store, log *slog.Logger) *Service {
	s := &Service{store: archive, backlog: spill.NewLog(archive), log: log, coordinator: twophase.New(archive), timing: defaultTiming()}
	s.config.Store(&config.Config{})
	s.withSources = func(_ context.Context, work func([]twophase.Participant) error) error { return work(nil) }
	s.groups.Store(new([]*group))
	return s
}

// NewPool gives the pool of disks that the queues spill to once the archive is full.
func (s *Service) NewPool(file config.Config) *spill.Pool {
	return spill.New(spill.Options{
		Log: s.backlog, Dirs: file.Archive.SpillDirs, MaxSize: file.Archive.MaxSize.Bytes, Followers: queue.Followers, Logger: s.log,
	})
}

// Apply makes the destinations those of a checked config. Unchanged ones are not disturbed.
func (s *Service) Apply(c config.Config) {
	s.control.Lock()
	defer s.control.Unlock()
	s.config.Store(&c)
	old := slices.Clone(*s.groups.Load())
	var groups []*group
	for _, settings := range groupSettings(c) {
		at := slices.IndexFunc(old, func(g *group) bool { return reflect.DeepEqual(g.settings, settings) })
		if at < 0 {
			groups = append(groups, &group{service: s, settings: settings})
			continue
		}
		groups = append(groups, old[at])
		old = slices.Delete(old, at, at+1)
	}
	stopAll(old)
	s.groups.Store(&groups)
	if s.running {
		s.startAll()
	}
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
	stopAll(*s.groups.Load())
	return nil
}

// startAll also forgets removed destinations. Only a running service does, so
// that a command given the wrong config file loses nothing.
func (s *Service) startAll() {
	var names []string
	for _, g := range *s.groups.Load() {
		for _, d := range g.settings {
			names = append(names, d.Name)
		}
		g.start()
	}
	if err := queue.RemoveOthers(context.Background(), s.store, names); err != nil {
		s.log.Error("cannot forget a removed destination", "error", err)
	}
}

func stopAll(groups []*group) {
	var stopping sync.WaitGroup
	for _, g := range groups {
		stopping.Go(g.stop)
	}
	stopping.Wait()
}

// paused runs work while groups stand still, so that it has their queues to itself. The caller holds control.
func (s *Service) paused(groups []*group, work func() error) error {
	stopAll(groups)
	err := work()
	if s.running {
		for _, g := range groups {
			g.start()
		}
	}
	return err
}
