package federated

import (
	"context"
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
	maxRowBytes     = 16 << 20
	rowBytes        = 24
	valueBytes      = 24
)

// source is a request's own connection to a remote database.
type source struct {
	name    string
	target  *remotedb.Target
	dialect remotedb.Dialect
	reader  *remotedb.Reader
}

// row holds values as SQLite takes them: nil, int64, float64, string or []byte.
type row []any

func openSource(settings config.Source) (*source, error) {
	target, err := remotedb.Parse(string(settings.URL))
	if err != nil {
		return nil, fmt.Errorf("source %s: %w", settings.Name, err)
	}
	reader, err := target.OpenReader(remotedb.ReadOptions{MaxRowBytes: maxRowBytes, UTC: true})
	return &source{settings.Name, target, target.Dialect, reader}, err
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
	noRows := "SELECT * FROM " + s.dialect.QuoteTable(table) + " LIMIT 0"
	described, err := s.reader.Each(ctx, noRows, nil, func([]any) error { return nil })
	columns := make([]column, len(described))
	for i, remote := range described {
		columns[i] = newColumn(s.dialect, remote.Name, remote.Type)
	}
	return columns, err
}

// fetch sends a query and converts its rows, which have the given columns.
func (r *run) fetch(ctx context.Context, s *source, query remoteQuery, columns []column) ([]row, error) {
	start := time.Now()
	var fetched []row
	_, err := s.reader.Each(ctx, query.text, query.boundValues(), func(remote []any) error {
		values := row(remote[:len(columns)])
		for i, c := range columns {
			values[i] = c.convert(values[i])
		}
		r.room -= values.size()
		if r.room < 0 {
			return sandbox.TooLarge("source %s: the statement needs more than %d MiB of remote rows",
				s.name, maxFetchedBytes>>20)
		}
		fetched = append(fetched, values)
		return nil
	})
	if sandbox.IsFault(err) {
		return nil, err
	}
	r.sent = append(r.sent, Sent{s.name, query.text, query.arguments, len(fetched), time.Since(start).Milliseconds()})
	return fetched, s.failure(err)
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
	defer s.reader.Close()
	if err := s.reader.Ping(ctx); err != nil {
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
