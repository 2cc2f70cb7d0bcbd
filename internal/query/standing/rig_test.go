package standing

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/pipeline"
	"shelfd/internal/query/sandbox"
	"shelfd/store"
)

// rig drives one query round by round, on a clock that the test moves.
type rig struct {
	t      testing.TB
	store  *store.Store
	engine *Engine
	query  *query
	runner *runner
	now    events.Moment
	// read is the seq up to which alerts have been handed to the test.
	read int64
}

func newEngine(t testing.TB) (*store.Store, *Engine) {
	archive := testrig.OpenStore(t)
	engine := New(archive, sandbox.New(archive.Path()), pipeline.MachineClock(), slog.New(slog.DiscardHandler))
	engine.timeout = testrig.Patience
	return archive, engine
}

func newRig(t testing.TB, sql string) *rig {
	r := &rig{t: t, now: events.Moment{Wall: time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)}}
	r.store, r.engine = newEngine(t)
	r.engine.clock = func() events.Moment { return r.now }
	r.query = &query{Query: config.Query{Name: "q", SQL: sql}}
	r.crash()
	r.alerts()
	t.Cleanup(func() { r.runner.close() })
	return r
}

// crash loses all that is in memory, the monotonic clock included.
func (r *rig) crash() {
	if r.runner != nil {
		r.runner.close()
	}
	r.now.Elapsed = 0
	var err error
	r.runner, err = r.engine.openRunner(r.t.Context(), r.query)
	require.NoError(r.t, err)
}

func (r *rig) pass(length time.Duration) *rig {
	r.now.Elapsed = r.now.Elapsed + length
	r.now.Wall = r.now.Wall.Add(length)
	return r
}

func (r *rig) add(batch ...events.Event) *rig {
	for i := range batch {
		batch[i].Time.Time = r.now.Wall
	}
	appendEvents(r.t, r.store, batch...)
	return r
}

func appendEvents(t testing.TB, archive *store.Store, batch ...events.Event) {
	require.NoError(t, archive.Write(t.Context(), func(tx *store.Tx) error { return tx.Append(batch) }))
}

// alerts runs a round and gives the rows that were stored since the last call.
func (r *rig) alerts() (rows []string) {
	r.t.Helper()
	require.NoError(r.t, r.runner.round(r.t.Context()))
	for r.read < r.store.Head() {
		page, err := r.store.After(r.t.Context(), r.read, 10_000)
		require.NoError(r.t, err)
		for _, record := range page {
			r.read = record.Seq
			if record.Kind == events.Alert {
				event, err := record.Event()
				require.NoError(r.t, err)
				rows = append(rows, string(event.Row))
			}
		}
	}
	return rows
}

func some(count int, kind events.Kind, shelf string) []events.Event {
	batch := make([]events.Event, count)
	for i := range batch {
		batch[i] = events.Event{Kind: kind, Shelf: shelf, Quantity: 1}
	}
	return batch
}
