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
	dice, ids := rand.New(rand.NewPCG(3, 4)), make([]uint16, tupleCount)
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

// trial plays tuples into a pipeline, one report each. A tuple is a read of a resting
// tag, unless it is selected: then it is a tap, which makes exactly one event and one row.
type trial struct {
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

func (b *Bench) try(ctx context.Context, ids []uint16, l load) (result outcome, err error) {
	err = b.withStore(func(archive *store.Store) error {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		t := &trial{load: l, ids: ids, tags: tagsUpTo(tupleIDs + 2), committed: make(chan struct{}, 1), began: time.Now()}
		rows, rowsEnded := newRowWriter(), make(chan error, 1)
		if t.pipeline, err = pipeline.Open(ctx, t.options(b, archive, rows)); err != nil {
			return err
		}
		// A pipeline whose disk fails holds its input for good, unless it is closed.
		context.AfterFunc(ctx, func() { _ = t.pipeline.Close() }) // the Close below reports
		go func() { rowsEnded <- rows.run(ctx, archive) }()
		result, err = t.run(ctx, archive)
		stop()
		return errors.Join(err, t.pipeline.Close(), <-rowsEnded)
	})
	return result, err
}

func (t *trial) options(b *Bench, archive *store.Store, rows *rowWriter) pipeline.Options {
	options := pipeline.Options{Store: archive, Joiner: lookup.New(archive, b.Log), Log: b.Log, Clock: pipeline.MachineClock(), Write: storeNothing}
	if t.mode.pipelineStores() {
		options.Write = archive.Write
	}
	leave := func() { t.left = append(t.left, time.Since(t.began)) }
	switch t.mode {
	case modeASBS:
		t.stored = leave
	case modeSSS:
		t.stored = func() { leave(); t.committed <- struct{}{} }
	default:
		options.Preview = func(batch []events.Event) {
			for i := range batch {
				if batch[i].Kind != events.Scanned {
					continue
				}
				if leave(); t.mode == modeASS {
					rows.add(batch[i : i+1])
				}
			}
		}
	}
	return options
}

func (t *trial) run(ctx context.Context, archive *store.Store) (result outcome, err error) {
	for _, tag := range t.tags[:tupleIDs] {
		t.pipeline.Submit(events.Report{Reader: tupleReader, Reads: []events.Read{{Kind: events.ReadPresent, Tag: tag}}})
	}
	if err := t.pipeline.Flush(ctx); err != nil {
		return result, err
	}
	runtime.GC() // of the case before
	firstRow := archive.Head()
	t.play(ctx, t.length/4)
	m, sent, skipped := startMeter(), t.sent, len(t.arrived)
	t.play(ctx, t.length*3/4)
	result = outcome{tuplesPerSecond: m.perSecond(t.sent - sent), rowsPerSecond: m.perSecond(len(t.arrived) - skipped), cpuPercent: m.cpuPercent()}
	if t.mode != modeNA {
		result.unstored = int64(len(t.arrived)) - (archive.Head() - firstRow)
	}

	if err := errors.Join(ctx.Err(), t.pipeline.Flush(ctx)); err != nil {
		return result, err
	}
	rows := archive.Head() - firstRow
	if len(t.left) != len(t.arrived) || t.mode.pipelineStores() && rows != int64(len(t.arrived)) {
		return result, fmt.Errorf("%s selected %d tuples, but gave out %d and stored %d", t.mode, len(t.arrived), len(t.left), rows)
	}
	for i := skipped; i < len(t.arrived); i++ {
		result.latencies = append(result.latencies, inMS(t.left[i]-t.arrived[i]))
	}
	return result, nil
}

func (t *trial) play(ctx context.Context, length time.Duration) {
	if t.rate > 0 {
		t.playPaced(ctx, length)
		return
	}
	for end := time.Now().Add(length); ; {
		// The clock costs as much as a read, so it is asked only now and then.
		if selected := t.submit(ctx, 0); (selected || t.sent%1024 == 0) && (time.Now().After(end) || ctx.Err() != nil) {
			return
		}
	}
}

// playPaced dates a tuple that was held back by when it was due, so that a slowed input shows as latency.
func (t *trial) playPaced(ctx context.Context, length time.Duration) {
	start := time.Since(t.began)
	for n, woke, now := 0, start, start; now < start+length && ctx.Err() == nil; n++ {
		due := start + time.Duration(n)*time.Second/time.Duration(t.rate)
		if now = time.Since(t.began); due > now {
			time.Sleep(max(due-now, paceEvery))
			woke = time.Since(t.began)
		}
		if t.submit(ctx, max(due, woke)); due < woke {
			now = due // all that fell due during a sleep is played before the end
		}
	}
}

// submit plays the next tuple, which arrived at the given time, or now if that is zero.
func (t *trial) submit(ctx context.Context, arrived time.Duration) (selected bool) {
	id := int(t.ids[t.sent%len(t.ids)])
	t.sent++
	report := events.Report{Reader: tupleReader, Reads: t.read[:]}
	if id >= t.selected {
		t.read[0] = events.Read{Kind: events.ReadSeen, Tag: t.tags[id]}
		t.pipeline.Submit(report)
		return false
	}
	if arrived == 0 {
		arrived = time.Since(t.began)
	}
	// Two tags take turns, because the repeat of a tap is no event.
	t.read[0] = events.Read{Kind: events.ReadTap, Tag: t.tags[tupleIDs+len(t.arrived)%2], Antenna: 2}
	t.arrived, report.Done = append(t.arrived, arrived), t.stored
	if t.pipeline.Submit(report); t.mode == modeSSS {
		select {
		case <-t.committed:
		case <-ctx.Done():
		}
	}
	return true
}
