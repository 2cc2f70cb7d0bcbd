package standing

import (
	"context"
	"slices"
	"time"

	"shelfd/internal/query/sandbox"
)

const (
	pageEvents = 4096

	// Small windows are evaluated at every change. Larger ones, for which that
	// would be quadratic, take several changes at once if they are already waiting.
	alwaysExact  = 16
	usuallyExact = 200
	// burst is the backlog at which usuallyExact gives way.
	burst        = 2000
	maxStride    = 2000
	maxStrideAge = time.Second
)

// machine moves one query's windows over the log and emits the changes of its
// result. It is told the time, so the past and the present run through the same code.
type machine struct {
	plan       *plan
	relation   *relation
	evaluator  evaluator
	evaluation Evaluation
	windows    windows
	clock      timeline
	output     output
	// emit is given each evaluation's rows. While it runs, checkpoint describes the state after them.
	emit func(ctx context.Context, rows []string) error

	// through is the last seq taken in, seen the last that an evaluation saw, and dropped the last no longer copied.
	through, seen, dropped int64
	number                 int64
	// changes have been made since the last evaluation, the first of them at changedAt.
	changes   int
	changedAt time.Duration
	hurried   bool
	// restored is the result that a checkpoint held. It stands until the next evaluation.
	restored []string
}

func openMachine(ctx context.Context, archive *sandbox.Archive, p *plan, in input) (*machine, error) {
	relation, err := openRelation(ctx, archive, p, in)
	if err != nil {
		return nil, err
	}
	m := &machine{plan: p, relation: relation, output: output{onReads: p.onReads, credit: maxCredit}}
	m.evaluator, m.evaluation, err = relation.newEvaluator(ctx, p)
	if err == nil && m.evaluation == Full && len(p.windows) > 1 && p.tokens.Mention("tag") {
		err = relation.conn.Exec(ctx, "CREATE INDEX temp.held_tag ON held (tag)")
	}
	if err != nil {
		relation.close()
		return nil, err
	}
	for _, extent := range p.windows {
		m.windows = append(m.windows, &window{extent: extent})
	}
	return m, nil
}

// restore refills the windows as they were at a checkpoint, and emits nothing.
func (m *machine) restore(ctx context.Context, from checkpoint) (err error) {
	m.dropped = slices.Min(from.Lows)
	for after := m.dropped; after < from.Through; after += pageEvents {
		page, err := m.relation.load(ctx, after, min(after+pageEvents, from.Through))
		if err != nil {
			return err
		}
		for _, a := range page {
			m.number++
			held := entry{a.seq, m.number, m.clock.place(a)}
			for i, w := range m.windows {
				if a.seq > from.Lows[i] && w.takes(a.kind) {
					w.held = append(w.held, held)
				}
			}
		}
	}
	m.through = from.Through
	m.seen = from.Through
	m.relation.loaded = from.Through
	m.restored = from.resultFor(m.plan)
	_, err = m.evaluator.moveTo(ctx, m.bounds())
	return err
}

func (m *machine) bounds() bounds { return bounds{m.through, m.windows.lows(m.through)} }

// readPage takes in the next events, up to head at most.
func (m *machine) readPage(ctx context.Context, head int64) error {
	m.hurried = head-m.through > burst
	end := min(head, m.through+pageEvents)
	page, err := m.relation.load(ctx, m.through, end)
	if err != nil {
		return err
	}
	for _, a := range page {
		at := m.clock.place(a)
		if err := m.expire(ctx, at); err != nil {
			return err
		}
		if err := m.arrive(ctx, a, at); err != nil {
			return err
		}
	}
	m.through = end
	return m.settle(ctx)
}

// advance lets time pass with no event.
func (m *machine) advance(ctx context.Context, now time.Duration) error {
	m.hurried = m.windows.size() > burst
	if err := m.expire(ctx, now); err != nil {
		return err
	}
	if m.watchesClock() {
		m.changed(now)
	}
	return m.settle(ctx)
}

func (m *machine) watchesClock() bool {
	return m.plan.readsClock && m.plan.stream != whole && m.windows.size() > 0
}

func (m *machine) arrive(ctx context.Context, a arrival, at time.Duration) error {
	m.number++
	unseenLeaves := func(w *window) bool { return w.displaces(m.number) && w.held[0].seq > m.seen }
	if m.strideEnds(at) || slices.ContainsFunc(m.windows, unseenLeaves) {
		if err := m.evaluate(ctx); err != nil {
			return err
		}
	}
	m.through = a.seq
	moved := false
	for _, w := range m.windows {
		if w.displaces(m.number) {
			w.held = w.held[1:]
			moved = true
		}
		if w.takes(a.kind) {
			w.held = append(w.held, entry{a.seq, m.number, at})
			moved = true
		}
		if len(w.held) > m.plan.windowLimit() {
			return m.plan.errWindowFull()
		}
	}
	if moved {
		m.changed(at)
	}
	return nil
}

func (p *plan) errWindowFull() error {
	if p.onReads {
		return sandbox.TooLarge("a window holds more than %d reads", maxWindowReads).WithFix("shorten it")
	}
	return sandbox.TooLarge("a window holds too many events").WithFix("shorten it, or name the kinds that it needs")
}

func (m *machine) expire(ctx context.Context, now time.Duration) error {
	last := time.Duration(-1)
	for w, at := m.windows.nextExpiry(); w != nil && at <= now; w, at = m.windows.nextExpiry() {
		// Events that came together leave together, and none leaves unseen.
		if at != last && m.strideEnds(at) || m.changes >= maxStride || w.held[0].seq > m.seen {
			if err := m.evaluate(ctx); err != nil {
				return err
			}
		}
		w.held = w.held[1:]
		last = at
		m.changed(at)
	}
	return nil
}

func (m *machine) changed(at time.Duration) {
	m.changes++
	if m.changes == 1 {
		m.changedAt = at
	}
}

// strideEnds reports whether the changes so far must be evaluated before one that comes at this time.
func (m *machine) strideEnds(at time.Duration) bool {
	size := m.windows.size()
	stride := size / 10
	switch {
	case m.hurried && size > alwaysExact:
		stride = size / 2
	case size <= usuallyExact:
		stride = 1
	}
	return m.changes >= min(stride, maxStride) || at-m.changedAt >= maxStrideAge
}

func (m *machine) evaluate(ctx context.Context) error {
	if m.changes == 0 {
		return nil
	}
	made, err := m.evaluator.moveTo(ctx, m.bounds())
	if err != nil {
		return err
	}
	if m.restored != nil {
		made = difference(m.restored, m.evaluator.rows())
		m.restored = nil
	}
	rows := made.entered
	switch m.plan.stream {
	case deleted:
		rows = made.left
	case whole:
		rows = m.evaluator.rows()
	}
	if err := m.output.allow(rows, m.changes, m.changedAt); err != nil {
		return err
	}
	m.changes = 0
	m.seen = m.through
	return m.emit(ctx, rows)
}

// settle evaluates what is left, and frees the copies that no window holds.
func (m *machine) settle(ctx context.Context) error {
	if err := m.evaluate(ctx); err != nil {
		return err
	}
	low := slices.Min(m.windows.lows(m.through))
	if low == m.dropped {
		return nil
	}
	m.dropped = low
	return m.relation.drop(ctx, low)
}
