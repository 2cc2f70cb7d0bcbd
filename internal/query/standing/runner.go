package standing

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/internal/plumbing/wait"
	"shelfd/internal/query/sandbox"
	"shelfd/store"
)

const (
	alertsInCommit = 200
	// With no alert to store, a checkpoint only shortens a restart, so it is rare and never made while idle.
	checkpointEvery  = time.Minute
	checkpointEvents = 20_000

	// A trickle of events shares a round. Reads gather for less, so that a busy store's do not make a burst.
	gatherFor      = 50 * time.Millisecond
	gatherReadsFor = 20 * time.Millisecond
	clockTick      = time.Second
	// restFactor times a round's work is rested after it, up to longestRest.
	restFactor  = 3
	longestRest = 5 * time.Second
	longestTurn = 250 * time.Millisecond
)

// runner keeps one query's machine in step with the log, and stores its alerts with its checkpoint.
type runner struct {
	engine  *Engine
	query   *query
	input   input
	machine *machine
	unwatch func()

	alerts       []events.Event
	savedThrough int64
	savedAt      time.Duration
	worked       time.Duration
}

func (e *Engine) openRunner(ctx context.Context, q *query) (*runner, error) {
	p, err := parse(q.SQL)
	if err != nil {
		return nil, err
	}
	r := &runner{engine: e, query: q, input: e.inputOf(p, &q.missed), unwatch: func() {}}
	if r.machine, err = openMachine(ctx, e.archive, p, r.input); err != nil {
		return nil, err
	}
	from, err := r.findStart(ctx)
	if err != nil {
		r.close()
		return nil, err
	}
	q.opened(r.machine, from.Through)
	r.machine.emit = r.emit
	r.machine.relation.timeout = e.timeout
	r.savedThrough = from.Through
	r.savedAt = e.clock().Elapsed
	if err := r.inTurn(ctx, func() error { return r.machine.restore(ctx, from) }); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

// findStart gives the checkpoint to go on from. Reads are not stored, so a query on them always starts afresh.
func (r *runner) findStart(ctx context.Context) (checkpoint, error) {
	p, q := r.machine.plan, r.query
	from, err := loadCheckpoint(ctx, r.engine.store, q.Name)
	switch {
	case err != nil:
	case p.onReads:
		if from.SQL != "" {
			err = forget(ctx, r.engine.store, q.Name)
		}
		r.unwatch = r.engine.reads.watch()
		from = startingAt(r.input.head(), p)
	case from.SQL != q.SQL:
		from = startingAt(q.declaredAt, p)
		err = r.commit(ctx, from)
	}
	return from, err
}

func (r *runner) close() {
	r.unwatch()
	r.machine.relation.close()
}

func (r *runner) run(ctx context.Context) error {
	for {
		r.worked = 0
		if err := r.round(ctx); err != nil {
			return r.salvage(ctx, err)
		}
		r.query.report(nil)
		if r.machine.through == r.input.head() {
			r.idle(ctx)
		}
		if !wait.For(ctx, r.rest()) {
			return ctx.Err()
		}
	}
}

// rest keeps a query to a quarter of a core, or to half if it watches reads, which do not wait for it.
func (r *runner) rest() time.Duration {
	if r.machine.plan.onReads {
		return min(max(gatherReadsFor, r.worked), longestRest)
	}
	return min(max(gatherFor, restFactor*r.worked), longestRest)
}

// salvage stores the alerts that a query made before its own fault stopped it.
func (r *runner) salvage(ctx context.Context, cause error) error {
	if !sandbox.IsFault(cause) || len(r.alerts) == 0 {
		return cause
	}
	return cmp.Or(r.commit(ctx, startingAt(r.machine.through, r.machine.plan)), cause)
}

// round takes in all that the log holds, brings the windows up to the present and stores the alerts.
func (r *runner) round(ctx context.Context) error {
	m := r.machine
	head := r.input.head()
	now := r.engine.clock()
	m.clock.latest = m.clock.of(now)
	for m.through < head {
		if err := r.inTurn(ctx, func() error { return m.readPage(ctx, head) }); err != nil {
			return err
		}
	}
	if !m.clock.live {
		m.clock.goLive(now)
	}
	m.clock.earliest = m.clock.of(now)
	if err := r.inTurn(ctx, func() error { return m.advance(ctx, m.clock.earliest) }); err != nil {
		return err
	}
	r.query.through.Store(m.through)
	unsaved := m.through - r.savedThrough
	overdue := unsaved > 0 && now.Elapsed-r.savedAt >= checkpointEvery
	if len(r.alerts) > 0 || !m.plan.onReads && (unsaved >= checkpointEvents || overdue) {
		return r.commit(ctx, m.checkpoint())
	}
	return nil
}

// idle waits until the log grows or time alone changes the result.
func (r *runner) idle(ctx context.Context) {
	m := r.machine
	pause := maxRange
	if w, at := m.windows.nextExpiry(); w != nil {
		pause = at - m.clock.of(r.engine.clock())
	}
	if m.watchesClock() {
		pause = min(pause, clockTick)
	}
	select {
	case <-r.input.beyond(m.through):
	case <-time.After(pause):
	case <-ctx.Done():
	}
	m.clock.earliest = m.clock.of(r.engine.clock())
}

// inTurn keeps all queries together to about one core. A turn that drags on lets the next one start.
func (r *runner) inTurn(ctx context.Context, work func() error) error {
	select {
	case r.engine.turn <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	release := sync.OnceFunc(func() { <-r.engine.turn })
	defer release()
	defer time.AfterFunc(longestTurn, release).Stop()
	start := time.Now()
	err := work()
	r.worked += time.Since(start)
	return err
}

func (r *runner) emit(ctx context.Context, rows []string) error {
	for _, row := range rows {
		r.alerts = append(r.alerts, events.Event{
			Time:  events.Time{Time: r.engine.clock().Wall},
			Kind:  events.Alert,
			Query: r.query.Name,
			Row:   json.RawMessage(row),
		})
	}
	if len(r.alerts) < alertsInCommit {
		return nil
	}
	return r.commit(ctx, r.machine.checkpoint())
}

// commit stores the alerts together with the state that they lead to, which makes each happen exactly once.
func (r *runner) commit(ctx context.Context, state checkpoint) error {
	state.SQL = r.query.SQL
	err := r.engine.store.Write(ctx, func(tx *store.Tx) error {
		if err := tx.Append(r.alerts); err != nil || r.machine.plan.onReads {
			return err
		}
		return state.save(tx, r.query.Name)
	})
	if err != nil {
		return fmt.Errorf("store alerts: %w", err)
	}
	r.query.count(r.alerts)
	r.alerts = nil
	r.savedThrough = state.Through
	r.savedAt = r.engine.clock().Elapsed
	return nil
}
