package federated

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/query/sandbox"
	"shelfd/internal/remotedb"
)

const (
	// maxFetchedBytes bounds the memory that one request's remote rows take.
	maxFetchedBytes = 64 << 20
	rowBytes        = 24
	valueBytes      = 24
)

// source is a request's own connection to a remote database.
type source struct {
	name    string
	target  *remotedb.Target
	dialect remotedb.Dialect
	db      *sql.DB
}

// row holds values as SQLite takes them: nil, int64, float64, string or []byte.
type row []any

func openSource(settings config.Source) (*source, error) {
	target, err := remotedb.Parse(string(settings.URL))
	if err != nil {
		return nil, fmt.Errorf("source %s: %w", settings.Name, err)
	}
	options := remotedb.Options{ReadOnly: true}
	if target.Dialect == remotedb.Postgres {
		options.Session = map[string]string{"TimeZone": "UTC"}
	}
	db, err := target.Open(options)
	return &source{settings.Name, target, target.Dialect, db}, err
}

// failure names the source, because a statement may use several.
func (s *source) failure(err error) error {
	if err == nil {
		return nil
	}
	cause := s.target.Explain(err)
	return fault.New(fault.Remote, "source_"+cause.Code, "source %s: %s.", s.name, cause.Message).WithFix("%s", cause.Fix)
}

// describe asks by a query, which finds tables and views exactly as later ones will.
func (s *source) describe(ctx context.Context, table string) ([]column, error) {
	rows, err := s.db.QueryContext(ctx, "SELECT * FROM "+s.dialect.QuoteTable(table)+" LIMIT 0")
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	columns := make([]column, len(types))
	for i, remote := range types {
		columns[i] = newColumn(s.dialect, remote.Name(), remote.DatabaseTypeName())
	}
	return columns, rows.Err()
}

// fetch sends a query and converts its rows, which have the given columns.
func (r *run) fetch(ctx context.Context, s *source, query remoteQuery, columns []column) ([]row, error) {
	start := time.Now()
	// Cancelling spares the driver from draining a result that is too large.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	rows, err := s.db.QueryContext(ctx, query.text, query.boundValues()...)
	if err != nil {
		return nil, s.failure(err)
	}
	defer rows.Close()
	var fetched []row
	for rows.Next() {
		values, err := scanRow(rows, columns)
		if err != nil {
			return nil, s.failure(err)
		}
		r.room -= values.size()
		if r.room < 0 {
			cancel()
			return nil, sandbox.TooLarge("source %s: the statement needs more than %d MiB of remote rows",
				s.name, maxFetchedBytes>>20)
		}
		fetched = append(fetched, values)
	}
	r.sent = append(r.sent, Sent{s.name, query.text, query.arguments, len(fetched), time.Since(start).Milliseconds()})
	return fetched, s.failure(rows.Err())
}

func scanRow(rows *sql.Rows, columns []column) (row, error) {
	if len(columns) == 0 {
		return nil, nil
	}
	values := make(row, len(columns))
	places := make([]any, len(columns))
	for i := range values {
		places[i] = &values[i]
	}
	if err := rows.Scan(places...); err != nil {
		return nil, err
	}
	for i, c := range columns {
		values[i] = c.convert(values[i])
	}
	return values, nil
}

func (r row) size() int {
	size := rowBytes + valueBytes*len(r)
	for _, value := range r {
		switch typed := value.(type) {
		case string:
			size += len(typed)
		case []byte:
			size += len(typed)
		}
	}
	return size
}

// Table is a remote table as queries see it.
type Table struct {
	Name    string   `json:"name"`
	Columns []string `json:"columns"`
}

// Describe connects to a source and lists the columns of its tables. The source's own failure is a fault.Remote.
func Describe(ctx context.Context, settings config.Source) ([]Table, error) {
	s, err := openSource(settings)
	if err != nil {
		return nil, err
	}
	defer s.db.Close()
	if err := s.db.PingContext(ctx); err != nil {
		return nil, s.target.Explain(err)
	}
	tables := make([]Table, len(settings.Tables))
	for i, name := range settings.Tables {
		columns, err := s.describe(ctx, name)
		if err != nil {
			return nil, s.target.Explain(err)
		}
		tables[i].Name = s.name + "." + localName(name)
		for _, c := range columns {
			tables[i].Columns = append(tables[i].Columns, c.name)
		}
	}
	return tables, nil
}
