// Package pipeline owns the shelves' state: reads and sales go in, and committed
// events come out of the archive's log.
//
// A reader runs the detector on its own goroutine, under the pipeline's lock, so
// a read that changes nothing costs no hand-off. What the detector decides passes
// through three stages in order: start the join, await it, commit. Each commit is
// then published to the Follower.
package pipeline

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/internal/fault"
	"shelfd/store"
)

const (
	// TickEvery is how often silence is judged.
	TickEvery = 50 * time.Millisecond
	// frozenAfter is a pause between calls that only a stopped or starved process makes.
	frozenAfter = 400 * time.Millisecond
)

// ErrStopped refuses work after Close.
var ErrStopped = fault.New(fault.Unavailable, "", "shelfd is stopping").WithFix("try again when it is back")

// Joiner fills in events' products.
type Joiner interface {
	// Join starts the look-ups for a batch. wait returns, within a deadline, when the batch is filled in.
	Join(arrived time.Time, batch []events.Event) (wait func())
}

// Options is what a Pipeline needs.
type Options struct {
	Store    *store.Store
	Settings events.Settings
	// Profiles is needed only by Apply.
	Profiles ReaderProfiles
	Joiner   Joiner
	// Follower and Tap may be nil.
	Follower Follower
	Tap      Tap
	Log      *slog.Logger
	Clock    func() events.Moment
	// Write, if not nil, takes the place of Store.Write, to measure what the archive costs.
	Write Write
}

// Write commits work, as Store.Write does.
type Write func(ctx context.Context, work func(*store.Tx) error) error

// Pipeline is safe for concurrent use.
type Pipeline struct {
	options Options
	metrics *metrics

	mutex      sync.Mutex
	detector   *events.Detector
	settings   events.Settings
	lastCall   time.Duration
	deliveries *deliveries
	closed     bool
	reads      int64
	// unheard names the sources whose sales are not arriving.
	unheard map[string]bool
	queue
	health
	previews []func([]events.Event)
	// shelves is what the follower was last told, at the time surveyed.
	shelves  []events.ShelfState
	surveyed time.Duration
}

// Open restores the stored state and starts the stages. Silence is judged only while Run runs.
func Open(ctx context.Context, options Options) (*Pipeline, error) {
	saved, err := options.Store.State(ctx)
	if err != nil {
		return nil, err
	}
	if options.Write == nil {
		options.Write = options.Store.Write
	}
	p := &Pipeline{options: options, settings: options.Settings, unheard: map[string]bool{}}
	if p.deliveries, err = loadDeliveries(ctx, options.Store); err != nil {
		return nil, err
	}
	now := options.Clock()
	p.detector = events.NewDetector(now, options.Settings, saved)
	p.lastCall = now.Elapsed
	p.publishCommit(events.Changes{State: saved})
	p.publishShelves()
	p.metrics = newMetrics(p)
	p.startStages()
	return p, nil
}

// MachineClock is the real clock, with Elapsed counted from now.
func MachineClock() func() events.Moment {
	start := time.Now()
	return func() events.Moment {
		now := time.Now()
		return events.Moment{Elapsed: now.Sub(start), Wall: now.Round(0)}
	}
}

// Submit takes one report. It blocks while the archive is too far behind. After
// Close it drops the report without calling Done, so that the sender keeps it.
func (p *Pipeline) Submit(report events.Report) {
	p.mutex.Lock()
	defer p.unlockOrExit()
	if !p.awaitRoom() {
		return
	}
	if p.deliveries.isNew(report.Reader, report.Delivery) {
		p.reads += countReads(report.Reads)
		p.detector.Observe(p.now(), report.Reader, report.Reads)
		p.options.Tap.show(report)
	}
	p.collect(report.Done)
}

// Reads is how many reads have reached the detector.
func (p *Pipeline) Reads() int64 {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.reads
}

func countReads(reads []events.Read) (count int64) {
	for i := range reads {
		switch reads[i].Kind {
		case events.ReadSeen, events.ReadPresent, events.ReadAbsent, events.ReadTap, events.ReadWeight:
			count++
		default:
		}
	}
	return count
}

// Flush returns when all that was decided before the call is on disk.
func (p *Pipeline) Flush(ctx context.Context) error {
	stored := make(chan struct{})
	p.mutex.Lock()
	err := p.refusal()
	if err == nil {
		p.collect(func() { close(stored) })
	}
	p.mutex.Unlock()
	if err != nil {
		return err
	}
	select {
	case <-stored:
		return nil
	case <-p.stopped:
		return ErrStopped
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Run calls Tick until ctx ends.
func (p *Pipeline) Run(ctx context.Context) error {
	ticker := time.NewTicker(TickEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			p.Tick()
		case <-ctx.Done():
			return nil
		}
	}
}

// Tick judges silence, unless the silence is our own doing.
func (p *Pipeline) Tick() {
	p.mutex.Lock()
	defer p.unlockOrExit()
	if p.closed {
		return
	}
	now := p.now()
	p.lastTick = now.Elapsed
	if p.waiting > 0 {
		p.noteSlowed(now.Elapsed)
	}
	if p.waiting > 0 || p.full() {
		p.detector.Pause(now)
		return
	}
	p.detector.Advance(now)
	p.collect(nil)
	p.publishShelvesIfDue()
}

// now reads the clock, and first tells the detector of any time that the process was frozen.
func (p *Pipeline) now() events.Moment {
	now := p.options.Clock()
	if now.Elapsed-p.lastCall > frozenAfter {
		p.detector.Pause(now)
	}
	p.lastCall = now.Elapsed
	return now
}

// awaitRoom reports false if the pipeline closed instead.
func (p *Pipeline) awaitRoom() bool {
	if p.full() && !p.closed {
		p.waiting++
		for p.full() && !p.closed {
			p.room.Wait()
		}
		p.waiting--
		p.detector.Pause(p.now())
	}
	return !p.closed
}

// Close refuses further input, and stores what was decided. It gives up, with
// the cause, on an archive that cannot be written; none of that was acknowledged.
func (p *Pipeline) Close() error {
	p.mutex.Lock()
	if !p.closed {
		p.closed = true
		close(p.closing)
		p.room.Broadcast()
		p.gatheredSome.Broadcast()
	}
	p.mutex.Unlock()
	<-p.stopped
	return p.Health().Fault
}
