package queue

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/forward/send"
	"shelfd/store"
)

var noon = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)

// rig is a queue with the log beneath it.
type rig struct {
	*Queue
	t testing.TB
}

func newRig(t testing.TB, options Options) *rig {
	options.Name = "hq"
	r := &rig{&Queue{store: testrig.OpenStore(t), options: options}, t}
	r.crash()
	return r
}

// crash reloads the queue from the disk alone.
func (r *rig) crash() {
	var err error
	r.Queue, err = Open(r.t.Context(), r.store, r.options)
	require.NoError(r.t, err)
}

func (r *rig) add(count int, kinds ...events.Kind) {
	batch := make([]events.Event, count)
	for i := range batch {
		batch[i] = events.Event{Kind: kinds[i%len(kinds)], Time: events.Time{Time: noon}}
	}
	require.NoError(r.t, r.store.Write(r.t.Context(), func(tx *store.Tx) error { return tx.Append(batch) }))
}

// prune is retention at its most eager.
func (r *rig) prune(through string) {
	require.NoError(r.t, r.store.Write(r.t.Context(), func(tx *store.Tx) error {
		_, err := tx.Exec(`DELETE FROM log WHERE seq < (SELECT max(seq) FROM log) AND seq <= ` + through)
		return err
	}))
}

const allowed = `(SELECT min(seq) FROM positions)`

func (r *rig) offer(limit int) Batch {
	batch, err := r.Next(r.t.Context(), limit, noon)
	require.NoError(r.t, err)
	require.NoError(r.t, r.Offer(r.t.Context(), batch))
	return batch
}

func (r *rig) drain() (all []send.Message) {
	for batch := r.offer(MaxBatch); batch.End != batch.Start; batch = r.offer(MaxBatch) {
		r.Accept(batch)
		all = append(all, batch.Messages...)
	}
	return all
}

func (r *rig) trim() {
	through, err := r.Overflow(r.t.Context())
	require.NoError(r.t, err)
	require.NoError(r.t, r.DropThrough(r.t.Context(), through, noon))
}

func (r *rig) totals() Totals {
	totals, err := r.Totals(r.t.Context())
	require.NoError(r.t, err)
	return totals
}

func describe(t testing.TB, messages []send.Message) (words []string) {
	for _, m := range messages {
		event, err := m.Event()
		require.NoError(t, err)
		if m.Kind == events.Gap {
			words = append(words, fmt.Sprintf("%d:gap %d-%d", m.Delivery, event.First, event.Last))
		} else {
			words = append(words, fmt.Sprintf("%d:%d", m.Delivery, m.Seq))
		}
	}
	return words
}

func TestAFilterLeavesNoHolesInTheNumbers(t *testing.T) {
	r := newRig(t, Options{MaxBacklog: 100, Kinds: []events.Kind{events.Sold}})
	r.add(7, events.PickedUp, events.Sold)
	require.EqualValues(t, 3, r.totals().Backlog)
	require.Equal(t, []string{"1:2", "2:4", "3:6"}, describe(t, r.drain()))
	require.NoError(t, r.Checkpoint(t.Context()))
	position, _, err := r.store.Position(t.Context(), follower("hq"))
	require.NoError(t, err)
	require.EqualValues(t, 7, position, "unwanted events are not kept for it")
}

func TestAnOverflowKeepsWhatWasOfferedAndFreesTheLog(t *testing.T) {
	r := newRig(t, Options{MaxBacklog: 10})
	r.add(1, events.Sold)
	r.offer(MaxBatch)
	for range 3 {
		r.add(10, events.Sold)
		r.trim()
		r.prune(allowed)
	}
	oldest, err := r.store.Oldest(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 24, oldest)
	r.crash()
	require.Equal(t, Totals{Backlog: 10, Fresh: 10, Dropped: 22}, r.totals())
	require.Equal(t, []string{"1:1", "2:gap 2-23", "3:24"}, describe(t, r.drain())[:3])
}

func TestEventsLostFromTheLogBecomeAGap(t *testing.T) {
	r := newRig(t, Options{MaxBacklog: 100})
	r.add(6, events.Sold)
	r.prune("4")
	require.Equal(t, []string{"1:gap 1-4", "2:5", "3:6"}, describe(t, r.drain()))
}

func TestANewQueueCanStartAtTheEnd(t *testing.T) {
	r := newRig(t, Options{MaxBacklog: 100, FromNow: true})
	r.add(5, events.Sold)
	require.NoError(t, RemoveOthers(t.Context(), r.store, nil))
	r.crash()
	r.add(1, events.Sold)
	require.Equal(t, []string{"1:6"}, describe(t, r.drain()))
	require.NoError(t, r.Rewind(t.Context(), 0))
	require.Equal(t, []string{"1:6"}, describe(t, r.drain()))
}

// watchedContext tells when someone starts to wait on it.
type watchedContext struct {
	context.Context
	waiting chan struct{}
}

func (c watchedContext) Done() <-chan struct{} {
	c.waiting <- struct{}{}
	return c.Context.Done()
}

func TestLookingDoesNotWaitForAFlush(t *testing.T) {
	r := newRig(t, Options{MaxBacklog: 100})
	r.add(3, events.Sold)
	batch, err := r.Next(t.Context(), MaxBatch, noon)
	require.NoError(t, err)

	var writing sync.WaitGroup
	defer writing.Wait()
	stalled := make(chan struct{})
	resume := make(chan struct{})
	defer close(resume)
	writing.Go(func() {
		assert.NoError(t, r.store.Write(t.Context(), func(*store.Tx) error {
			close(stalled)
			<-resume
			return nil
		}))
	})
	<-stalled
	offer := watchedContext{t.Context(), make(chan struct{}, 1)}
	writing.Go(func() { assert.NoError(t, r.Offer(offer, batch)) })
	<-offer.waiting

	var seen atomic.Bool
	writing.Go(func() {
		totals, err := r.Totals(t.Context())
		seen.Store(err == nil && totals.Backlog == 3 && r.Condition().State == Online)
	})
	testrig.WaitFor(t, "the totals, while the disk stalls", seen.Load)
}

// witness is a receiver that sees every offer, whether or not the sender learns of it.
type witness struct {
	t    *testing.T
	seen []send.Message
}

func (w *witness) see(batch []send.Message) {
	for _, m := range batch {
		require.LessOrEqual(w.t, m.Delivery, int64(len(w.seen)+1), "a hole in the numbers")
		if m.Delivery > int64(len(w.seen)) {
			w.seen = append(w.seen, m)
			continue
		}
		was := &w.seen[m.Delivery-1]
		if event, _ := m.Event(); event.Reason == reasonSkipped && m.Seq == was.Seq {
			*was = m
		}
		require.Equal(w.t, string(was.Body), string(m.Body), "number %d changed", m.Delivery)
	}
}

// requireAllAccountedFor checks that each sale came once, in order, or lies in a gap.
func (w *witness) requireAllAccountedFor(sales []int64) {
	var reached int64
	for _, m := range w.seen {
		first := m.Seq
		if event, _ := m.Event(); m.Kind == events.Gap {
			first = event.First
		}
		require.Greater(w.t, first, reached)
		reached = m.Seq
		sales = slices.DeleteFunc(sales, func(seq int64) bool { return first <= seq && seq <= m.Seq })
	}
	require.Empty(w.t, sales)
}

func TestNumbersNeverChangeWhateverHappens(t *testing.T) {
	filters := [][]events.Kind{nil, {events.Sold}, {events.Sold, events.Moved}}
	for seed := range uint64(12) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 1))
			r := newRig(t, Options{MaxBacklog: 40})
			w := &witness{t: t}
			var sales []int64
			for range 300 {
				switch step := random.IntN(17); step {
				case 0, 1, 2:
					count := 1 + random.IntN(30)
					for i := 0; i < count; i += 3 {
						sales = append(sales, r.store.Head()+int64(i)+1)
					}
					r.add(count, events.Sold, events.PickedUp, events.Moved)
				case 3:
					r.options.Kinds = filters[random.IntN(len(filters))]
					r.crash()
				case 4:
					r.crash()
				case 5:
					r.trim()
					require.LessOrEqual(t, r.totals().Fresh, r.options.MaxBacklog)
				case 6:
					require.NoError(t, r.Checkpoint(t.Context()))
					r.prune(allowed + fmt.Sprint(" - ", random.IntN(40)))
				case 7:
					if random.IntN(3) == 0 {
						require.NoError(t, r.Rewind(t.Context(), r.Sent.Seq-random.Int64N(40)))
					}
				case 8:
					if next := r.offer(1).Messages; len(next) > 0 && next[0].Kind != events.Gap {
						w.see(next)
						require.NoError(t, r.Skip(t.Context(), next[0].ID, noon))
					}
				case 16:
					r.offer(MaxBatch)
					r.Withdraw()
				default:
					batch := r.offer(1 + random.IntN(5))
					w.see(batch.Messages)
					if step > 9 {
						r.Accept(batch)
					}
				}
			}
			backlog := r.totals().Backlog
			rest := r.drain()
			require.Len(t, rest, int(backlog))
			w.see(rest)
			w.requireAllAccountedFor(sales)
		})
	}
}
