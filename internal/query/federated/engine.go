// Package federated runs statements over the archive and the tables of remote databases.
//
// Remote tables are SQLite virtual tables that never touch the network. The
// statement runs in passes: each notes the rows that it lacked, those are fetched
// in bulk, and the pass that lacks nothing is the result. So a join costs a few round
// trips, not one a row, and a source that hangs cannot hold SQLite past the deadline.
//
// A write is a SELECT too, of the rows to change. The changes go to each source in a
// transaction there, and several sources commit through the forwarder's coordinator.
package federated

import (
	"cmp"
	"context"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/httpapi"
	"shelfd/internal/query/sandbox"
	"shelfd/web"
)

// The limits of a request.
const (
	MaxRows        = 100_000
	DefaultTimeout = 10 * time.Second
	MaxTimeout     = 2 * time.Minute

	maxAtOnce = 2
)

var errBusy = fault.New(fault.Unavailable, "", "other queries are running").WithFix("try again when they end")

// Engine answers requests. It is safe for concurrent use.
type Engine struct {
	archive *sandbox.Archive
	sources func() []config.Source
	module  *module
	turns   chan struct{}
}

// Request is one statement and its limits. A zero limit is the default.
type Request struct {
	SQL     string          `json:"sql"`
	Limit   int             `json:"limit,omitempty" default:"100000" maximum:"100000"`
	Timeout config.Duration `json:"timeout,omitzero" doc:"10s by default, and at most 2m"`
}

// Answer is a statement's result, and what it took to get it.
type Answer struct {
	sandbox.Result
	Sent []Sent `json:"sent" doc:"What each source was sent"`
}

// Sent is one statement that a source was sent.
type Sent struct {
	Source        string   `json:"source"`
	SQL           string   `json:"sql"`
	Arguments     []string `json:"arguments,omitempty"`
	Rows          int      `json:"rows"`
	EstimatedRows int64    `json:"estimated_rows" doc:"What the plan expected"`
	TableRows     int64    `json:"table_rows" doc:"The table's size by the source's statistics, or 0 if it gave none"`
	TookMS        int64    `json:"took_ms"`
}

// New makes an Engine. sources is asked for each request, so changes to them need no restart.
func New(archive *sandbox.Archive, sources func() []config.Source) (*Engine, error) {
	e := &Engine{archive: archive, sources: sources, module: &module{}, turns: make(chan struct{}, maxAtOnce)}
	return e, archive.AddModule(moduleName, e.module)
}

// Routes serves one-off queries.
func (e *Engine) Routes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("POST /api/v1/query", web.RoleAdmin,
			"Run one read-only SELECT over events, products, stock, counted_stock and remote tables", httpapi.BodyOnly(e.Query)),
	}
}

// Query runs a statement. A source's failure has one of remotedb's codes, after "source_".
func (e *Engine) Query(ctx context.Context, request Request) (Answer, error) {
	tokens, err := request.check()
	if err != nil {
		return Answer{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(request.Timeout.Duration, DefaultTimeout))
	defer cancel()
	var answer Answer
	err = e.withRun(ctx, e.sources(), tokens, func(r *run) (err error) {
		answer.Result, err = r.query(ctx, request.SQL[:tokens[len(tokens)-1].End], cmp.Or(request.Limit, MaxRows))
		answer.Sent = r.sent
		return err
	})
	return answer, err
}

// withRun waits for a turn, and lends work a sandbox with the tables that the tokens name.
func (e *Engine) withRun(ctx context.Context, sources []config.Source, tokens sandbox.Tokens, work func(*run) error) error {
	select {
	case e.turns <- struct{}{}:
		defer func() { <-e.turns }()
	case <-ctx.Done():
		return errBusy
	}
	conn, err := e.archive.Open(ctx, "events", "products", "counted_stock")
	if err != nil {
		return err
	}
	r := &run{
		conn: conn, module: e.module, sent: []Sent{}, room: maxFetchedBytes,
		collates: tokens.Mention("COLLATE"), readsLocal: namesLocalTable(tokens),
	}
	defer r.close()
	if err := conn.OfferStock(ctx, tokens); err != nil {
		return err
	}
	if err := r.attach(ctx, sources, tokens); err != nil {
		return err
	}
	return work(r)
}

func checkTimeout(timeout config.Duration) error {
	if timeout.Duration < 0 || timeout.Duration > MaxTimeout {
		return sandbox.Wrong("the timeout must be at most %s", MaxTimeout).WithFix("choose another")
	}
	return nil
}

func (r Request) check() (sandbox.Tokens, error) {
	if r.Limit < 0 || r.Limit > MaxRows {
		return nil, sandbox.Wrong("the limit must be between 1 and %d rows", MaxRows).WithFix("choose another")
	}
	if err := checkTimeout(r.Timeout); err != nil {
		return nil, err
	}
	tokens, err := sandbox.Split(r.SQL)
	if err != nil {
		return nil, err
	}
	return tokens, sandbox.CheckSelect(tokens)
}
