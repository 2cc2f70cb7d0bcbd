// Package shelves is the shop floor as staff and shoppers see it: what is on each
// shelf, what belongs there, what needs doing and what a kiosk shows.
//
// It keeps a model of the stored state and brings it up to date only when
// somebody looks, so an appliance with no screen open pays nothing for it.
package shelves

import (
	"context"
	"errors"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/store"
)

// ErrNoShelf means that no shelf has the id.
var ErrNoShelf = errors.New("there is no such shelf")

// Refusal is a request that cannot be met as it stands. Its text gives the mend.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// Detector is what only the running detector knows.
type Detector interface {
	Shelves() []events.ShelfState
	// LastSeen leaves out the tags that have not been read since the start.
	LastSeen(tags []string) map[string]time.Time
	SetRestocking(ctx context.Context, shelf string, length time.Duration) error
}

// Floor answers questions about the shop floor. It is safe for concurrent use.
type Floor struct {
	archive  *store.Store
	detector Detector
	now      func() time.Time

	// mutex guards the model and the journal.
	mutex   sync.Mutex
	model   model
	journal journal

	signal signal
}

// New makes a Floor. It reads nothing until it is asked.
func New(archive *store.Store, detector Detector, now func() time.Time) *Floor {
	return &Floor{archive: archive, detector: detector, now: now}
}

// Apply sets the declared shelves, whose names and order the screens use.
func (f *Floor) Apply(shelves []config.Shelf) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.model.declared = shelves
	f.invalidate()
}

// invalidate makes the next look read everything again. The caller holds the mutex.
func (f *Floor) invalidate() {
	f.model.loaded = time.Time{}
	f.signal.fire()
}

// write changes the floor's own tables, and tells those who watch.
func (f *Floor) write(ctx context.Context, work func(*store.Tx) error) error {
	err := f.archive.Write(ctx, work)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.invalidate()
	return err
}

// MaxRestocking bounds restocking mode, so that a forgotten switch cannot hide a day's trade.
const MaxRestocking = 4 * time.Hour

// Restock marks handling at a shelf, or at all if shelf is empty, as staff's own. A length of zero ends that.
func (f *Floor) Restock(ctx context.Context, shelf string, length time.Duration) error {
	if shelf != "" {
		if _, err := f.Shelf(ctx, shelf); err != nil {
			return err
		}
	}
	err := f.detector.SetRestocking(ctx, shelf, length)
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.invalidate()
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
