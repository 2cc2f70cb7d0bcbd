// Package standing runs standing queries: SQL over sliding windows of the event
// log or the reads, whose changes become alerts. Each query follows on its own, so none can delay a pick-up.
package standing

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/plumbing/wait"
	"shelfd/internal/query/sandbox"
	"shelfd/store"
)

const retryAfter = 2 * time.Second

// Engine runs the declared queries. It is safe for concurrent use.
type Engine struct {
	store   *store.Store
	archive *sandbox.Archive
	log     *slog.Logger
	clock   func() events.Moment
	timeout time.Duration
	turn    chan struct{}
	valid   validQueries
	reads   ring

	mutex   sync.Mutex
	queries []*query
	// running is Run's context, while it runs.
	running context.Context
}

// New makes an Engine with no queries. archive must be a sandbox on the same store.
func New(s *store.Store, archive *sandbox.Archive, clock func() events.Moment, log *slog.Logger) *Engine {
	return &Engine{
		store:   s,
		archive: archive,
		clock:   clock,
		log:     log,
		timeout: defaultTimeout,
		turn:    make(chan struct{}, 1),
	}
}

// Apply changes the queries. One that is new or changed starts now, with empty windows.
func (e *Engine) Apply(c config.Config) {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	kept := map[config.Query]*query{}
	for _, q := range e.queries {
		if slices.Contains(c.Queries, q.Query) {
			kept[q.Query] = q
		} else if e.running != nil {
			q.stop()
			e.forget(e.running, q.Name)
		}
	}
	e.queries = make([]*query, len(c.Queries))
	for i, settings := range c.Queries {
		e.queries[i] = kept[settings]
		if e.queries[i] == nil {
			e.queries[i] = e.declare(settings)
		}
	}
}

func (e *Engine) declare(settings config.Query) *query {
	q := &query{Query: settings, head: e.store.Head, declaredAt: e.store.Head(), stop: func() {}}
	q.through.Store(q.declaredAt)
	if e.running != nil {
		e.start(q)
	}
	return q
}

// Resume starts a stopped query again, with empty windows. A query that runs is left alone.
func (e *Engine) Resume(name string) error {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	at := slices.IndexFunc(e.queries, func(q *query) bool { return q.Name == name })
	if at < 0 {
		return fault.New(fault.NotFound, "", "there is no standing query of that name")
	}
	if q := e.queries[at]; q.status().State == Stopped {
		q.stop()
		e.queries[at] = e.declare(q.Query)
	}
	return nil
}

// Run runs the queries until ctx ends.
func (e *Engine) Run(ctx context.Context) error {
	saved, err := savedNames(ctx, e.store)
	if err != nil {
		return err
	}
	e.mutex.Lock()
	e.running = ctx
	for _, name := range saved {
		if !slices.ContainsFunc(e.queries, func(q *query) bool { return q.Name == name }) {
			e.forget(ctx, name)
		}
	}
	for _, q := range e.queries {
		e.start(q)
	}
	e.mutex.Unlock()

	<-ctx.Done()
	e.mutex.Lock()
	defer e.mutex.Unlock()
	for _, q := range e.queries {
		q.stop()
	}
	e.running = nil
	return nil
}

func (e *Engine) start(q *query) {
	ctx, cancel := context.WithCancel(e.running)
	var done sync.WaitGroup
	done.Go(func() { e.follow(ctx, q) })
	q.stop = func() {
		cancel()
		done.Wait()
	}
}

// follow runs a query until its own fault stops it. After the machine's faults it goes on from its checkpoint.
func (e *Engine) follow(ctx context.Context, q *query) {
	for {
		r, err := e.openRunner(ctx, q)
		if err == nil {
			err = r.run(ctx)
			r.close()
		}
		if ctx.Err() != nil {
			return
		}
		if sandbox.IsFault(err) {
			e.log.Warn("a standing query was stopped", "query", q.Name, "error", err)
			e.forget(ctx, q.Name)
			q.report(err)
			return
		}
		if q.report(err) {
			e.log.Warn("a standing query is held up", "query", q.Name, "error", err)
		}
		if !wait.For(ctx, retryAfter) {
			return
		}
	}
}

// inputOf counts in missed the reads that the query was too slow to see.
func (e *Engine) inputOf(p *plan, missed *atomic.Int64) input {
	if p.onReads {
		return newReadsInput(&e.reads, p, missed)
	}
	return newLogInput(e.store, p)
}

func (e *Engine) forget(ctx context.Context, name string) {
	if err := forget(ctx, e.store, name); err != nil {
		e.log.Warn("a standing query's state was not removed", "query", name, "error", err)
	}
}
