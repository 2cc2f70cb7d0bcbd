package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"shelfd/events"
	"shelfd/internal/catalog/lookup"
	"shelfd/internal/pipeline"
	"shelfd/store"
)

const (
	// The paper's input is so many preloaded tuples, with ids uniform below tupleIDs.
	tupleCount = 500_000
	tupleIDs   = 1000

	tupleReader = "bench"
	// paceEvery is how often input at a fixed rate arrives.
	paceEvery = time.Millisecond
)

func preloadTuples() []uint16 {
	dice := rand.New(rand.NewPCG(3, 4))
	ids := make([]uint16, tupleCount)
	for i := range ids {
		ids[i] = uint16(dice.IntN(tupleIDs))
	}
	return ids
}

// load is one case of the paper's experiment.
type load struct {
	mode mode
	// selected is the paper's query, id < selected, and so the archived share in thousandths.
	selected int
	// rate is in tuples a second. Zero is full speed.
	rate   int
	length time.Duration
}

// outcome is what a load did, after a lead-in that lets the buffers fill.
type outcome struct {
	tuplesPerSecond, rowsPerSecond, cpuPercent float64
	// latencies run from a selected tuple's arrival to its output, in milliseconds.
	latencies []float64
	// unstored is how many rows waited for the disk when the input ended.
	unstored int64
}

// experiment plays tuples into a pipeline, one report each. A tuple is a read of a resting
// tag, unless it is selected: then it is a tap, which makes exactly one event and one row.
type experiment struct {
	load
	ids      []uint16
	tags     []string
	pipeline *pipeline.Pipeline
	began    time.Time
	sent     int
	read     [1]events.Read
	// Output keeps the input's order, so the nth of each list is the same tuple.
	arrived, left []time.Duration
	stored        func()
	committed     chan struct{}
}

func (b *Bench) runExperiment(ctx context.Context, ids []uint16, l load) (result outcome, err error) {
	err = b.withStore(func(archive *store.Store) error {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		e := &experiment{
			load:      l,
			ids:       ids,
			tags:      tagsUpTo(tupleIDs + 2),
			committed: make(chan struct{}, 1),
			began:     time.Now(),
		}
		rows := newRowWriter()
		rowsEnded := make(chan error, 1)
		if e.pipeline, err = pipeline.Open(ctx, e.options(b, archive)); err != nil {
			return err
		}
		e.noteLeaving(rows)
		// A pipeline whose disk fails holds its input for good, unless it is closed.
		context.AfterFunc(ctx, func() { _ = e.pipeline.Close() }) // the Close below reports
		go func() { rowsEnded <- rows.run(ctx, archive) }()
		result, err = e.run(ctx, archive)
		stop()
		return errors.Join(err, e.pipeline.Close(), <-rowsEnded)
	})
	return result, err
}

func (e *experiment) options(b *Bench, archive *store.Store) pipeline.Options {
	options := pipeline.Options{Store: archive, Joiner: lookup.New(archive, b.Log), Log: b.Log, Clock: pipeline.MachineClock()}
	if !e.mode.pipelineStores() {
		options.Write = storeNothing
	}
	return options
}

// noteLeaving times each tuple at the point where the mode lets it go.
func (e *experiment) noteLeaving(rows *rowWriter) {
	leave := func() { e.left = append(e.left, time.Since(e.began)) }
	switch e.mode {
	case modeASBS:
		e.stored = leave
	case modeSSS:
		e.stored = func() { leave(); e.committed <- struct{}{} }
	default:
		e.pipeline.AddPreview(func(batch []events.Event) {
			for i := range batch {
				if batch[i].Kind != events.Scanned {
					continue
				}
				leave()
				if e.mode == modeASS {
					rows.add(batch[i : i+1])
				}
			}
		})
	}
}

func (e *experiment) run(ctx context.Context, archive *store.Store) (result outcome, err error) {
	for _, tag := range e.tags[:tupleIDs] {
		e.pipeline.Submit(events.Report{Reader: tupleReader, Reads: []events.Read{{Kind: events.ReadPresent, Tag: tag}}})
	}
	if err := e.pipeline.Flush(ctx); err != nil {
		return result, err
	}
	runtime.GC() // of the case before
	firstRow := archive.Head()
	e.play(ctx, e.length/4)
	m := startMeter()
	sent := e.sent
	skipped := len(e.arrived)
	e.play(ctx, e.length*3/4)
	result = outcome{
		tuplesPerSecond: m.perSecond(e.sent - sent),
		rowsPerSecond:   m.perSecond(len(e.arrived) - skipped),
		cpuPercent:      m.cpuPercent(),
	}
	if e.mode != modeNA {
		result.unstored = int64(len(e.arrived)) - (archive.Head() - firstRow)
	}

	if err := errors.Join(ctx.Err(), e.pipeline.Flush(ctx)); err != nil {
		return result, err
	}
	rows := archive.Head() - firstRow
	if len(e.left) != len(e.arrived) || e.mode.pipelineStores() && rows != int64(len(e.arrived)) {
		return result, fmt.Errorf("%s selected %d tuples, but gave out %d and stored %d",
			e.mode, len(e.arrived), len(e.left), rows)
	}
	for i := skipped; i < len(e.arrived); i++ {
		result.latencies = append(result.latencies, inMS(e.left[i]-e.arrived[i]))
	}
	return result, nil
}

func (e *experiment) play(ctx context.Context, length time.Duration) {
	if e.rate > 0 {
		e.playPaced(ctx, length)
		return
	}
	for end := time.Now().Add(length); ; {
		// The clock costs as much as a read, so it is asked only now and then.
		if selected := e.submit(ctx, 0); (selected || e.sent%1024 == 0) && (time.Now().After(end) || ctx.Err() != nil) {
			return
		}
	}
}

// playPaced dates a tuple that was held back by when it was due, so that a slowed input shows as latency.
func (e *experiment) playPaced(ctx context.Context, length time.Duration) {
	start := time.Since(e.began)
	for n, woke, now := 0, start, start; now < start+length && ctx.Err() == nil; n++ {
		due := start + time.Duration(n)*time.Second/time.Duration(e.rate)
		now = time.Since(e.began)
		if due > now {
			time.Sleep(max(due-now, paceEvery))
			woke = time.Since(e.began)
		}
		e.submit(ctx, max(due, woke))
		if due < woke {
			now = due // all that fell due during a sleep is played before the end
		}
	}
}

// submit plays the next tuple, which arrived at the given time, or now if that is zero.
func (e *experiment) submit(ctx context.Context, arrived time.Duration) (selected bool) {
	id := int(e.ids[e.sent%len(e.ids)])
	e.sent++
	report := events.Report{Reader: tupleReader, Reads: e.read[:]}
	if id >= e.selected {
		e.read[0] = events.Read{Kind: events.ReadSeen, Tag: e.tags[id]}
		e.pipeline.Submit(report)
		return false
	}
	if arrived == 0 {
		arrived = time.Since(e.began)
	}
	// Two tags take turns, because the repeat of a tap is no event.
	e.read[0] = events.Read{Kind: events.ReadTap, Tag: e.tags[tupleIDs+len(e.arrived)%2], Antenna: 2}
	e.arrived = append(e.arrived, arrived)
	report.Done = e.stored
	e.pipeline.Submit(report)
	if e.mode == modeSSS {
		select {
		case <-e.committed:
		case <-ctx.Done():
		}
	}
	return true
}
