package standing

import (
	"context"
	"time"

	"shelfd/internal/fault"
	"shelfd/internal/query/sandbox"
)

const (
	maxResultRows  = 100_000
	maxResultBytes = 32 << 20
	// defaultTimeout is how long one statement may take.
	defaultTimeout = 2 * time.Second
)

// input is what a query watches: the log, or the reads.
type input interface {
	// head is the seq of the newest entry, and beyond is closed once there is one after seq.
	head() int64
	beyond(seq int64) <-chan struct{}
	// open makes a connection with an empty table temp.held.
	open(ctx context.Context, archive *sandbox.Archive) (*sandbox.Conn, error)
	// load lists the entries that follow after, up to through, and copies to temp.held those that the query takes.
	load(ctx context.Context, conn *sandbox.Conn, after, through int64) ([]arrival, error)
}

// arrival is as much of an event or a read as a window needs.
type arrival struct {
	seq   int64
	kind  string
	stamp time.Time
}

// relation is a query's SQL side: a private copy of what its windows hold, and the statements over it.
type relation struct {
	input input
	conn  *sandbox.Conn
	// statement is the query as it was written, and prepared also holds those made from it.
	statement *sandbox.Statement
	prepared  []*sandbox.Statement
	timeout   time.Duration
	// loaded is the last seq copied.
	loaded int64
}

func openRelation(ctx context.Context, archive *sandbox.Archive, p *plan, in input) (*relation, error) {
	conn, err := in.open(ctx, archive)
	if err != nil {
		return nil, err
	}
	r := &relation{input: in, conn: conn, timeout: defaultTimeout}
	if r.statement, err = r.prepare(ctx, p.render(p.tokens, p.windowEdits(inBounds)...), maxResultRows); err != nil {
		r.close()
		return nil, err
	}
	return r, nil
}

func (r *relation) prepare(ctx context.Context, query string, maxRows int) (*sandbox.Statement, error) {
	// No statement of ours has as many parameters as it has bytes.
	statement, err := r.conn.Prepare(ctx, query, maxRows, make([]any, len(query))...)
	if err == nil {
		r.prepared = append(r.prepared, statement)
	}
	return statement, err
}

func (r *relation) load(ctx context.Context, after, through int64) ([]arrival, error) {
	r.loaded = through
	return r.input.load(ctx, r.conn, after, through)
}

func (r *relation) drop(ctx context.Context, through int64) error {
	return r.conn.ExecOften(ctx, "DELETE FROM temp.held WHERE seq <= ?", through)
}

// rows gives a statement's result as JSON objects.
func (r *relation) rows(ctx context.Context, statement *sandbox.Statement, args []any) ([]string, error) {
	result, err := r.run(ctx, statement, args)
	if err != nil {
		return nil, err
	}
	rows := make([]string, len(result.Rows))
	for i, row := range result.Rows {
		rows[i] = string(row.Object(result.Columns))
	}
	return rows, nil
}

func (r *relation) run(ctx context.Context, statement *sandbox.Statement, args []any) (result sandbox.Result, err error) {
	err = r.inTime(ctx, func(ctx context.Context) (err error) {
		result, err = statement.Run(ctx, args...)
		return err
	})
	if err == nil && result.Truncated {
		err = errTooManyRows()
	}
	return result, err
}

func (r *relation) inTime(ctx context.Context, work func(context.Context) error) error {
	try := func() error {
		ctx, cancel := context.WithTimeout(ctx, r.timeout)
		defer cancel()
		return work(ctx)
	}
	err := try()
	// The first time may have been the box's fault: frozen, or busy with something else.
	if fault.HasCode(err, sandbox.CodeTimedOut) && ctx.Err() == nil {
		return try()
	}
	return err
}

func (r *relation) close() {
	for _, statement := range r.prepared {
		statement.Close()
	}
	r.conn.Close()
}
