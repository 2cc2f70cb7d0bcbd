package pipeline_test

import (
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/pipeline"
	"shelfd/store"
)

// rig is a pipeline on a real archive, with a clock and a join that the test controls.
type rig struct {
	*pipeline.Pipeline
	t       *testing.T
	archive *store.Store
	elapsed atomic.Int64
	// gate, while it is set and open, holds every join.
	gate atomic.Pointer[chan struct{}]
}

func newRig(t *testing.T, archive *store.Store) *rig {
	t.Helper()
	r := &rig{t: t, archive: archive}
	var err error
	r.Pipeline, err = pipeline.Open(t.Context(), pipeline.Options{
		Store: archive, Joiner: r, Log: slog.New(slog.DiscardHandler),
		Settings: events.Settings{
			MissingAfter: time.Hour, VisitGap: time.Hour,
			Readers: []events.Reader{{Name: "r", Life: events.LifeWill}},
			KeyOf:   func(string) events.ProductKey { return "sku:1" },
		},
		Clock: func() events.Moment {
			elapsed := time.Duration(r.elapsed.Load())
			return events.Moment{Elapsed: elapsed, Wall: time.Unix(1700000000, 0).Add(elapsed)}
		},
	})
	require.NoError(t, err)
	t.Cleanup(func() { _ = r.Close() })
	return r
}

func (r *rig) Join(time.Time, []events.Event) func() {
	gate := r.gate.Load()
	return func() {
		if gate != nil {
			<-*gate
		}
	}
}

func (r *rig) holdJoins() (release func()) {
	gate := make(chan struct{})
	r.gate.Store(&gate)
	return func() { close(gate) }
}

func report(kind events.ReadKind, tag string) events.Report {
	return events.Report{Reader: "r", Reads: []events.Read{{Kind: kind, Tag: tag}}}
}

// pass lets time go by in ticks, calling each before every one.
func (r *rig) pass(span time.Duration, each func()) {
	for range span / pipeline.TickEvery {
		r.elapsed.Add(int64(pipeline.TickEvery))
		each()
		r.Tick()
	}
}

// story is the stored kinds of event that name a tag.
func (r *rig) story() (kinds []events.Kind) {
	r.t.Helper()
	require.NoError(r.t, r.Flush(r.t.Context()))
	records, err := r.archive.After(r.t.Context(), 0, 100_000)
	require.NoError(r.t, err)
	for _, record := range records {
		if record.Tag != "" {
			kinds = append(kinds, record.Kind)
		}
	}
	return kinds
}

func TestAcknowledgementsFollowTheCommitInOrder(t *testing.T) {
	r := newRig(t, testrig.OpenStore(t))
	release, heads := r.holdJoins(), make(chan [2]int64, 2)
	for turn := range int64(2) { // the second changes nothing
		message := report(events.ReadPresent, "A")
		message.Done = func() { heads <- [2]int64{turn, r.archive.Head()} }
		r.Submit(message)
	}
	require.Empty(t, heads)
	release()
	for turn := range int64(2) {
		answer := <-heads
		require.Equal(t, turn, answer[0])
		require.Positive(t, answer[1])
	}
}

func TestARedeliveryAfterARestartActsOnce(t *testing.T) {
	archive := testrig.OpenStore(t)
	send := func(r *rig, again bool) {
		for i, kind := range []events.ReadKind{events.ReadPresent, events.ReadPresent, events.ReadAbsent} {
			message := report(kind, "A")
			message.Delivery = events.Delivery{PacketID: uint16(i + 1), Digest: 1<<63 + uint64(kind), Again: again}
			r.Submit(message)
		}
	}
	first := newRig(t, archive)
	send(first, false)
	require.NoError(t, first.Close())

	second := newRig(t, archive)
	send(second, true)
	require.Equal(t, []events.Kind{events.Appeared, events.PickedUp}, second.story())
	send(second, false)
	require.Equal(t, []events.Kind{events.Appeared, events.PickedUp, events.PutBack, events.PickedUp}, second.story())
}

func TestASaleIsStoredWithItsNote(t *testing.T) {
	archive := testrig.OpenStore(t)
	r := newRig(t, archive)
	sale := events.Sale{ID: "receipt-7", Lines: []events.SaleLine{{Products: []events.ProductKey{"sku:1"}, Quantity: 1}}}
	require.NoError(t, r.Sell(t.Context(), func(tx *store.Tx) error { return tx.SetSetting("taken", sale.ID) }, sale))
	require.EqualValues(t, 1, archive.Head())
	taken, err := archive.Setting(t.Context(), "taken")
	require.NoError(t, err)
	require.Equal(t, sale.ID, taken)
}

func TestAFreezeOfTheProcessMakesNoPickUp(t *testing.T) {
	r := newRig(t, testrig.OpenStore(t))
	r.Submit(report(events.ReadAlive, ""))
	see := func() { r.Submit(report(events.ReadSeen, "A")) }
	r.pass(15*time.Second, see)
	r.elapsed.Add(int64(time.Minute))
	r.Tick()
	r.pass(5*time.Second, see)
	require.Equal(t, []events.Kind{events.Appeared}, r.story())

	r.pass(10*time.Second, func() {})
	require.Equal(t, []events.Kind{events.Appeared, events.PickedUp}, r.story())
}

func TestABacklogSlowsInputAndMakesNoPickUp(t *testing.T) {
	r := newRig(t, testrig.OpenStore(t))
	r.Submit(report(events.ReadAlive, ""))
	see := func() { r.Submit(report(events.ReadSeen, "A")) }
	r.pass(15*time.Second, see)

	release, flood := r.holdJoins(), events.Report{Reader: "r"}
	for n := range 5000 {
		flood.Reads = append(flood.Reads, events.Read{Kind: events.ReadPresent, Tag: fmt.Sprint(n), Antenna: 2})
	}
	r.Submit(flood)
	submitted := make(chan struct{})
	go func() {
		see()
		close(submitted)
	}()
	testrig.WaitFor(t, "the reader has waited long enough to count", func() bool {
		r.pass(time.Minute, func() {})
		return r.Health().Slowed
	})
	select {
	case <-submitted:
		t.Fatal("input was taken past the limit")
	default:
	}
	release()
	<-submitted
	r.pass(time.Second, see)
	require.NotContains(t, r.story(), events.PickedUp)
}

func TestAFailingArchiveAcknowledgesNothingAndRecovers(t *testing.T) {
	r := newRig(t, testrig.OpenStore(t))
	execute := func(statement string) {
		require.NoError(t, r.archive.Write(t.Context(), func(tx *store.Tx) error {
			_, err := tx.Exec(statement)
			return err
		}))
	}
	execute(`CREATE TRIGGER refuse BEFORE INSERT ON items BEGIN SELECT RAISE(ABORT, 'no room'); END`)
	message, acknowledged := report(events.ReadPresent, "A"), make(chan struct{}, 1)
	message.Done = func() { acknowledged <- struct{}{} }
	r.Submit(message)
	testrig.WaitFor(t, "the fault shows", func() bool { return r.Health().Fault != nil })
	require.ErrorIs(t, r.Flush(t.Context()), pipeline.ErrCannotStore)
	require.Empty(t, acknowledged)

	execute(`DROP TRIGGER refuse`)
	<-acknowledged
	require.Equal(t, []events.Kind{events.Appeared}, r.story())
}
