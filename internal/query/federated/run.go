package federated

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"shelfd/internal/config"
	"shelfd/internal/query/sandbox"
)

// maxKeyedPasses ends the fetching by key for a statement that keeps finding
// new ones, as a recursive one does. Whole tables are fetched from then on.
const maxKeyedPasses = 8

// run is the state of one request.
type run struct {
	conn    *sandbox.Conn
	module  *module
	sources []*source
	tables  []*table
	// collates is set if the statement names a collation, which a virtual table is not told.
	collates bool
	// readsLocal is set if it names a table of the archive.
	readsLocal bool
	// room is how many more bytes may be fetched.
	room int
	sent []Sent
}

// attach sets up only the tables that the statement names, so that other sources may be down.
func (r *run) attach(ctx context.Context, sources []config.Source, tokens sandbox.Tokens) error {
	for _, settings := range sources {
		named := namedTables(settings, tokens)
		if len(named) == 0 {
			continue
		}
		s, err := openSource(settings)
		if err != nil {
			return err
		}
		r.sources = append(r.sources, s)
		if err := r.conn.Exec(ctx, "ATTACH ':memory:' AS "+sandbox.Quote(s.name)); err != nil {
			return err
		}
		for _, name := range named {
			if err := r.addTable(ctx, s, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func namedTables(settings config.Source, tokens sandbox.Tokens) (named []string) {
	for i, token := range tokens {
		if !token.Names(settings.Name) || !tokens.At(i+1).Is(".") {
			continue
		}
		for _, table := range settings.Tables {
			if tokens.At(i+2).Names(localName(table)) && !slices.Contains(named, table) {
				named = append(named, table)
			}
		}
	}
	return named
}

// localName is a table's name without its remote schema.
func localName(table string) string { return table[strings.LastIndex(table, ".")+1:] }

func (r *run) addTable(ctx context.Context, s *source, name string) error {
	described, err := s.Describe(ctx, name)
	if err != nil {
		return s.failure(err)
	}
	t := &table{run: r, source: s, name: name, statistics: described.Statistics}
	for _, remote := range described.Columns {
		t.columns = append(t.columns, newColumn(s.Dialect, remote.Name, remote.Type))
	}
	r.tables = append(r.tables, t)
	return r.conn.Exec(ctx, fmt.Sprintf("CREATE VIRTUAL TABLE %s.%s USING %s(%s)",
		sandbox.Quote(s.name), sandbox.Quote(localName(name)), moduleName, r.module.offer(t)))
}

func namesLocalTable(tokens sandbox.Tokens) bool {
	for i := range tokens {
		if tokens[i:i+1].Mention("events", "products", "stock", "counted_stock") && !tokens.At(i-1).Is(".") && !tokens.At(i+1).Is(".") {
			return true
		}
	}
	return false
}

func (r *run) tableOf(s statement) *table {
	return r.tables[slices.IndexFunc(r.tables, func(t *table) bool { return t.source.name == s.source && t.name == s.table })]
}

// forget drops what earlier statements fetched, which they may have changed.
func (r *run) forget() {
	for _, t := range r.tables {
		t.accesses = nil
	}
	r.room = maxFetchedBytes
	r.sent = nil
}

func (r *run) query(ctx context.Context, query string, maxRows int) (result sandbox.Result, err error) {
	compiled, err := r.conn.Prepare(ctx, query, maxRows)
	if err != nil {
		return result, err
	}
	defer compiled.Close()
	err = r.passes(ctx, func() (err error) {
		result, err = compiled.Run(ctx)
		return err
	})
	return result, err
}

// passes runs a statement again and again, until it lacks no rows.
func (r *run) passes(ctx context.Context, runOnce func() error) error {
	for pass := 1; ; pass++ {
		// A pass that lacked rows proves nothing, and neither does its error.
		err := runOnce()
		lacking := r.lacking()
		if len(lacking) == 0 || err != nil && ctx.Err() != nil {
			return err
		}
		for _, a := range lacking {
			if err := a.fetchWanted(ctx, pass > maxKeyedPasses); err != nil {
				return err
			}
		}
	}
}

func (r *run) lacking() (lacking []*access) {
	for _, t := range r.tables {
		for _, a := range t.accesses {
			if len(a.wanted) > 0 {
				lacking = append(lacking, a)
			}
		}
	}
	return lacking
}

func (r *run) close() {
	r.conn.Close()
	for _, t := range r.tables {
		r.module.withdraw(t)
	}
	for _, s := range r.sources {
		s.Close()
	}
}
