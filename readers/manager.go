package readers

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"shelfd/events"
	"shelfd/internal/plumbing/wait"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/inbound"
)

// steadyAfter is how long a connection must hold before its next failure is retried at once.
const steadyAfter = 10 * time.Second

// ErrUnknownReader is returned for a name that no running reader has.
var ErrUnknownReader = errors.New("no reader has this name")

// Options sets up a Manager.
type Options struct {
	// Sink takes every report, from many goroutines. It may block to slow the readers.
	Sink func(events.Report)
	// Site tells this appliance's sessions from others' on a shared broker.
	Site string
	// PortsDir, if set, is where serial readers' USB sockets are remembered across restarts.
	PortsDir string
	// Log may be nil.
	Log *slog.Logger
}

// Manager runs a set of readers. It is safe for concurrent use.
type Manager struct {
	options Options

	// applying is held while readers stop and start, which can take a second.
	applying sync.Mutex
	mu       sync.RWMutex
	running  []*worker
	inbound  inbound.Hub
}

// worker keeps one reader connected.
type worker struct {
	session *device.Session
	stop    context.CancelFunc
	stopped chan struct{}
}

// NewManager returns a manager with no readers.
func NewManager(options Options) *Manager {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	return &Manager{options: options}
}

// Describe returns what the detector needs to know of these readers.
// Give it to the detector before Apply, so that no read finds its reader unknown.
func Describe(specs []Spec) []events.Reader {
	described := make([]events.Reader, len(specs))
	for i, spec := range specs {
		described[i] = spec.Describe()
	}
	return described
}

// Check says whether Apply would take these readers. It touches no device.
func (m *Manager) Check(specs []Spec) error {
	_, err := m.transports(specs)
	return err
}

// Apply makes these the running readers. One whose spec is unchanged keeps its
// connection. On an error nothing changes.
func (m *Manager) Apply(specs []Spec) error {
	m.applying.Lock()
	defer m.applying.Unlock()
	transports, err := m.transports(specs)
	if err != nil {
		return err
	}
	next := make([]*worker, len(specs))
	leaving := slices.Clone(m.workers())
	for i, spec := range specs {
		unchanged := func(w *worker) bool { return reflect.DeepEqual(w.session.Spec, spec) }
		if at := slices.IndexFunc(leaving, unchanged); at >= 0 {
			next[i] = leaving[at]
			leaving = slices.Delete(leaving, at, at+1)
		}
	}
	stopAll(leaving)
	for _, w := range leaving {
		w.lockOut(specs)
	}
	sessions := make([]*device.Session, len(specs))
	for i, spec := range specs {
		if next[i] == nil {
			next[i] = m.start(spec, transports[i])
		}
		sessions[i] = next[i].session
	}
	m.inbound.Set(sessions)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.running = next
	return nil
}

// Close stops every reader. No report follows it.
func (m *Manager) Close() {
	_ = m.Apply(nil) // an empty list has nothing to refuse
}

// Statuses returns each reader's status, in the order of its spec.
func (m *Manager) Statuses() []Status {
	statuses := []Status{}
	for _, w := range m.workers() {
		statuses = append(statuses, w.session.Status())
	}
	return statuses
}

// Specs returns the running readers' settings, secrets included.
func (m *Manager) Specs() []Spec {
	var specs []Spec
	for _, w := range m.workers() {
		specs = append(specs, w.session.Spec)
	}
	return specs
}

// Watch returns each tag that the reader has heard lately on each antenna,
// latest arrival first. The list grows while it is asked for at least every 30 seconds.
func (m *Manager) Watch(name string) ([]Sighting, error) {
	session := m.session(name)
	if session == nil {
		return nil, ErrUnknownReader
	}
	return session.Watch(), nil
}

// Tap shows see the reader's bytes and reads until stop is called or its spec changes. See must be quick.
func (m *Manager) Tap(name string, see func(Traffic)) (stop func(), err error) {
	session := m.session(name)
	if session == nil {
		return nil, ErrUnknownReader
	}
	return session.Tap(see), nil
}

func (m *Manager) workers() []*worker {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.running
}

func (m *Manager) session(name string) *device.Session {
	for _, w := range m.workers() {
		if w.session.Spec.Name == name {
			return w.session
		}
	}
	return nil
}

func (m *Manager) transports(specs []Spec) ([]device.Transport, error) {
	transports := make([]device.Transport, len(specs))
	named := map[string]bool{}
	for i, spec := range specs {
		if named[spec.Name] {
			return nil, fmt.Errorf("two readers are called %q: rename one", spec.Name)
		}
		named[spec.Name] = true
		var err error
		if transports[i], err = m.transport(spec); err != nil {
			return nil, fmt.Errorf("reader %q: %w", spec.Name, err)
		}
	}
	return transports, nil
}

func (m *Manager) start(spec Spec, transport device.Transport) *worker {
	ctx, stop := context.WithCancel(context.Background())
	started := &worker{
		session: device.NewSession(spec, m.options.Sink, m.options.Log),
		stop:    stop,
		stopped: make(chan struct{}),
	}
	go func() {
		defer close(started.stopped)
		stayConnected(ctx, started.session, transport)
		started.session.Wait()
	}()
	return started
}

// lockOut reports a webhook reader as lost once its password has changed. It has no connection that could break.
func (w *worker) lockOut(next []Spec) {
	old := w.session.Spec
	rekeyed := func(s Spec) bool {
		return s.Name == old.Name && (s.Password != old.Password || s.PasswordSHA256 != old.PasswordSHA256)
	}
	if old.Webhook && slices.ContainsFunc(next, rekeyed) {
		w.session.Say(events.Read{Kind: events.ReadLost, Detail: "its password was changed"})
	}
}

func stopAll(workers []*worker) {
	for _, w := range workers {
		w.stop()
	}
	for _, w := range workers {
		<-w.stopped
	}
}

// stayConnected reconnects until ctx ends.
func stayConnected(ctx context.Context, session *device.Session, transport device.Transport) {
	// An installer who has just fixed a cable is watching, so retries stay within 5 s.
	retry := backoff.ExponentialBackOff{
		InitialInterval:     250 * time.Millisecond,
		MaxInterval:         4 * time.Second,
		Multiplier:          2,
		RandomizationFactor: 0.2,
	}
	for {
		began := time.Now()
		err := transport(ctx, session)
		if ctx.Err() != nil {
			return
		}
		session.Fail(device.AsFault(err))
		if time.Since(began) > steadyAfter {
			retry.Reset()
		}
		if !wait.For(ctx, retry.NextBackOff()) {
			return
		}
	}
}
