package standing

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"
	"time"

	"shelfd/events"
	"shelfd/internal/query/sandbox"
	"shelfd/store"
)

// logInput gives one query the events of the log.
type logInput struct {
	store *store.Store
	// listing gives the events that move the windows, and copying adds those that the query takes.
	listing, copying string
}

func newLogInput(s *store.Store, p *plan) *logInput {
	all := " FROM " + sandbox.Schema + ".events WHERE seq > ? AND seq <= ? AND kind <> 'alert'"
	taken := all + p.kindFilter()
	// A ROWS window counts events of every kind.
	if !slices.ContainsFunc(p.windows, func(w extent) bool { return w.rows > 0 }) {
		all = taken
	}
	costly := []string{"body", "product_key"}
	for i, name := range costly {
		if !p.readsColumn(name) {
			costly[i] = "NULL"
		}
	}
	return &logInput{
		store:   s,
		listing: "SELECT seq, kind, time" + all + " ORDER BY seq",
		copying: "INSERT INTO temp.held SELECT id, site, seq, time, kind, shelf, tag, gtin, quantity, " +
			strings.Join(costly, ", ") + taken,
	}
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

func (l *logInput) head() int64 { return l.store.Head() }

func (l *logInput) beyond(seq int64) <-chan struct{} { return l.store.Beyond(seq) }

func (l *logInput) open(ctx context.Context, archive *sandbox.Archive) (*sandbox.Conn, error) {
	// The log stays closed to the query itself, so that alerts cannot feed it.
	conn, err := archive.Open(ctx, "products")
	if err != nil {
		return nil, err
	}
	// With a type, product_key could not be sought in the catalogue's index of keys.
	return withTable(ctx, conn, `id TEXT, site TEXT, seq INTEGER PRIMARY KEY, time TEXT, kind TEXT,
		shelf TEXT, tag TEXT, gtin TEXT, quantity INTEGER, body TEXT, product_key`)
}

func withTable(ctx context.Context, conn *sandbox.Conn, columns string) (*sandbox.Conn, error) {
	if err := conn.Exec(ctx, "CREATE TEMP TABLE held ("+columns+")"); err != nil {
		conn.Close()
		return nil, err
	}
	return conn, nil
}

func (l *logInput) load(ctx context.Context, conn *sandbox.Conn, after, through int64) (page []arrival, err error) {
	err = conn.EachOften(ctx, l.listing, func(rows *sql.Rows) (err error) {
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
		err = conn.ExecOften(ctx, l.copying, after, through)
	}
	if err != nil {
		return nil, fmt.Errorf("read the log: %w", err)
	}
	return page, nil
}
