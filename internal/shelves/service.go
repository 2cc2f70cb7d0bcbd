// Package shelves is the shop floor as staff and shoppers see it: what is on each
// shelf, what belongs there, what needs doing and what a kiosk shows.
//
// It keeps a model of the stored state and brings it up to date only when
// somebody looks, so an appliance with no screen open pays nothing for it.
package shelves

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/store"
)

// ErrNoShelf means that no shelf has the id.
var ErrNoShelf = fault.New(fault.NotFound, "no_shelf", "there is no such shelf").
	WithFix("it may have been removed, so choose one from the list of shelves")

// Detector is what only the running detector knows.
type Detector interface {
	Shelves() []events.ShelfState
	// LastSeen leaves out the tags that have not been read since the start.
	LastSeen(tags []string) map[string]time.Time
	SetRestocking(ctx context.Context, shelf string, length time.Duration) error
}

// Service answers questions about the shop floor. It is safe for concurrent use.
type Service struct {
	archive  *store.Store
	detector Detector
	log      *slog.Logger
	now      func() time.Time

	// mutex guards the model and the journal.
	mutex   sync.Mutex
	model   model
	journal journal

	signal signal
}

// New makes a Service. It reads nothing until it is asked.
func New(archive *store.Store, detector Detector, log *slog.Logger, now func() time.Time) *Service {
	return &Service{archive: archive, detector: detector, log: log, now: now}
}

// Apply sets the declared shelves, whose names and order the screens use.
func (s *Service) Apply(c config.Config) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.model.declared = c.Shelves
	s.invalidate()
}

// invalidate makes the next look read everything again. The caller holds the mutex.
func (s *Service) invalidate() {
	s.model.loaded = time.Time{}
	s.signal.fire()
}

// write changes the floor's own tables, and tells those who watch.
func (s *Service) write(ctx context.Context, work func(*store.Tx) error) error {
	err := s.archive.Write(ctx, work)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.invalidate()
	return err
}

// maxRestocking bounds restocking mode, so that a forgotten switch cannot hide a day's trade.
const maxRestocking = 4 * time.Hour

// Restock marks handling at a shelf, or at all if shelf is empty, as staff's own. A length of zero ends that.
func (s *Service) Restock(ctx context.Context, shelf string, length time.Duration) error {
	if shelf != "" {
		if _, err := s.Shelf(ctx, shelf); err != nil {
			return err
		}
	}
	err := s.detector.SetRestocking(ctx, shelf, length)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.invalidate()
	return err
}

// signal wakes all who wait for it.
type signal struct {
	mutex sync.Mutex
	fired chan struct{}
}

func (s *signal) next() <-chan struct{} {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.fired == nil {
		s.fired = make(chan struct{})
	}
	return s.fired
}

func (s *signal) fire() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.fired != nil {
		close(s.fired)
		s.fired = nil
	}
}
