package standing

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"shelfd/events"
	"shelfd/internal/fault"
	"shelfd/internal/query/sandbox"
)

const (
	maxResultRows = 100_000
	// defaultTimeout is how long one evaluation may take.
	defaultTimeout = 2 * time.Second
)

// relation is a query's SQL side: a private copy of the events in its windows, and the statement over them.
type relation struct {
	conn      *sandbox.Conn
	statement *sandbox.Statement
	timeout   time.Duration
	// listing gives the events that move the windows, and copying adds those that the query takes.
	listing, copying string
}

// arrival is as much of an event as a window needs.
type arrival struct {
	seq   int64
	kind  string
	stamp time.Time
}

func openRelation(ctx context.Context, archive *sandbox.Archive, p *plan) (*relation, error) {
	// The log stays closed to the query itself, so that alerts cannot feed it.
	conn, err := archive.Open(ctx, "products")
	if err != nil {
		return nil, err
	}
	r := &relation{conn: conn, timeout: defaultTimeout}
	r.listing, r.copying = p.logQueries()
	err = conn.Exec(ctx, p.heldTable())
	if err == nil {
		r.statement, err = conn.Prepare(ctx, p.sql, maxResultRows, boundsOf(0, make([]int64, len(p.windows)))...)
	}
	if err != nil {
		conn.Close()
		return nil, err
	}
	return r, nil
}

func (p *plan) heldTable() string {
	table := `CREATE TEMP TABLE held (id TEXT, site TEXT, seq INTEGER PRIMARY KEY, time TEXT, kind TEXT,
		shelf TEXT, tag TEXT, gtin TEXT, quantity INTEGER, body TEXT, product_key TEXT);`
	if p.readsTag && len(p.windows) > 1 {
		return table + `CREATE INDEX temp.held_tag ON held (tag)`
	}
	return table
}

func (p *plan) logQueries() (listing, copying string) {
	all := " FROM " + sandbox.Schema + ".events WHERE seq > ? AND seq <= ? AND kind <> 'alert'"
	taken := all + p.kindFilter()
	body := "NULL"
	if p.readsBody {
		body = "body"
	}
	key := "NULL"
	if p.readsKey {
		key = "product_key"
	}
	// A ROWS window counts events of every kind.
	if !slices.ContainsFunc(p.windows, func(w extent) bool { return w.rows > 0 }) {
		all = taken
	}
	return "SELECT seq, kind, time" + all + " ORDER BY seq",
		"INSERT INTO temp.held SELECT id, site, seq, time, kind, shelf, tag, gtin, quantity, " + body + ", " + key + taken
}

// kindFilter needs no escaping, since checkKinds allows only our own words.
func (p *plan) kindFilter() string {
	var kinds []string
	for _, w := range p.windows {
		if w.kinds == nil {
			return ""
		}
		kinds = append(kinds, w.kinds...)
	}
	return " AND kind IN ('" + strings.Join(kinds, "', '") + "')"
}

// load takes in the events that follow after, up to through.
func (r *relation) load(ctx context.Context, after, through int64) (page []arrival, err error) {
	err = r.conn.Each(ctx, r.listing, func(rows *sql.Rows) (err error) {
		var a arrival
		var stamp string
		err = rows.Scan(&a.seq, &a.kind, &stamp)
		if err == nil {
			a.stamp, err = time.Parse(events.TimeLayout, stamp)
		}
		page = append(page, a)
		return err
	}, after, through)
	if err == nil && len(page) > 0 {
		err = r.conn.Exec(ctx, r.copying, after, through)
	}
	if err != nil {
		return nil, fmt.Errorf("read the log: %w", err)
	}
	return page, nil
}

func (r *relation) drop(ctx context.Context, through int64) error {
	return r.conn.Exec(ctx, "DELETE FROM temp.held WHERE seq <= ?", through)
}

// rows gives the query's result as JSON objects.
func (r *relation) rows(ctx context.Context, through int64, lows []int64) ([]string, error) {
	result, err := r.run(ctx, through, lows)
	// The first time may have been the box's fault: frozen, or busy with something else.
	if fault.HasCode(err, sandbox.CodeTimedOut) && ctx.Err() == nil {
		result, err = r.run(ctx, through, lows)
	}
	if err != nil {
		return nil, err
	}
	if result.Truncated {
		return nil, sandbox.TooLarge("the result has more than %d rows", maxResultRows)
	}
	rows := make([]string, len(result.Rows))
	for i, row := range result.Rows {
		rows[i] = string(row.Object(result.Columns))
	}
	return rows, nil
}

func (r *relation) run(ctx context.Context, through int64, lows []int64) (sandbox.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, r.timeout)
	defer cancel()
	return r.statement.Run(ctx, boundsOf(through, lows)...)
}

func boundsOf(through int64, lows []int64) []any {
	bounds := []any{through}
	for _, low := range lows {
		bounds = append(bounds, low)
	}
	return bounds
}

func (r *relation) close() {
	r.statement.Close()
	r.conn.Close()
}
