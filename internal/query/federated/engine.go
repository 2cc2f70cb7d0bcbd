// Package federated runs one read-only statement over the archive and the tables of remote databases.
//
// Remote tables are SQLite virtual tables that never touch the network. The
// statement runs in passes: each notes the rows that it lacked, those are fetched
// in bulk, and the pass that lacks nothing is the result. So a join costs a few round
// trips, not one a row, and a source that hangs cannot hold SQLite past the deadline.
package federated

import (
	"cmp"
	"context"
	"errors"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/query/sandbox"
)

// The limits of a request.
const (
	MaxRows        = 100_000
	DefaultTimeout = 10 * time.Second
	MaxTimeout     = 2 * time.Minute

	maxAtOnce = 2
)

// ErrBusy refuses a request that found no free turn in its time.
var ErrBusy = errors.New("other queries are running; try again when they end")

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
	Limit   int             `json:"limit,omitempty"`
	Timeout config.Duration `json:"timeout,omitzero"`
}

// Answer is a statement's result, and what it took to get it.
type Answer struct {
	sandbox.Result
	Sent []Sent `json:"sent"`
}

// Sent is one statement that a source was sent.
type Sent struct {
	Source    string   `json:"source"`
	SQL       string   `json:"sql"`
	Arguments []string `json:"arguments,omitempty"`
	Rows      int      `json:"rows"`
	TookMS    int64    `json:"took_ms"`
}

// New makes an Engine. sources is asked for each request, so changes to them need no restart.
func New(archive *sandbox.Archive, sources func() []config.Source) (*Engine, error) {
	e := &Engine{archive: archive, sources: sources, module: &module{}, turns: make(chan struct{}, maxAtOnce)}
	return e, archive.AddModule(moduleName, e.module)
}

// Query runs a statement. Its own failures are a *confined.Fault, and a source's a *SourceError.
func (e *Engine) Query(ctx context.Context, request Request) (Answer, error) {
	tokens, err := request.check()
	if err != nil {
		return Answer{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, cmp.Or(request.Timeout.Duration, DefaultTimeout))
	defer cancel()
	select {
	case e.turns <- struct{}{}:
		defer func() { <-e.turns }()
	case <-ctx.Done():
		return Answer{}, ErrBusy
	}
	conn, err := e.archive.Open(ctx, "events", "products")
	if err != nil {
		return Answer{}, err
	}
	r := &run{conn: conn, module: e.module, sent: []Sent{}, room: maxFetchedBytes, collates: tokens.Mention("COLLATE")}
	defer r.close()
	if err := r.attach(ctx, e.sources(), tokens); err != nil {
		return Answer{}, err
	}
	result, err := r.passes(ctx, request.SQL[:tokens[len(tokens)-1].End], cmp.Or(request.Limit, MaxRows))
	return Answer{result, r.sent}, err
}

func (r Request) check() (sandbox.Tokens, error) {
	if r.Limit < 0 || r.Limit > MaxRows {
		return nil, sandbox.Wrong("choose another", "the limit must be between 1 and %d rows", MaxRows)
	}
	if r.Timeout.Duration < 0 || r.Timeout.Duration > MaxTimeout {
		return nil, sandbox.Wrong("choose another", "the timeout must be at most %s", MaxTimeout)
	}
	tokens, err := sandbox.Split(r.SQL)
	if err != nil {
		return nil, err
	}
	return tokens, sandbox.CheckSelect(tokens)
}
