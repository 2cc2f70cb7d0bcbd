package federated

import (
	"context"
	"errors"
	"fmt"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/query/sandbox"
	"shelfd/internal/remotedb/wrapper"
)

// maxFetchedBytes bounds the memory that one statement's remote rows take.
const maxFetchedBytes = 64 << 20

// source is a request's own connection to a remote database.
type source struct {
	name string
	*wrapper.Wrapper
}

// row holds values as SQLite takes them: nil, int64, float64, string or []byte.
type row = []any

func openSource(settings config.Source) (*source, error) {
	s := &source{name: settings.Name}
	var err error
	s.Wrapper, err = wrapper.Open(string(settings.URL), settings.Isolate)
	return s, s.failure(err)
}

// failure names the source, because a statement may use several.
func (s *source) failure(err error) error {
	if err == nil {
		return nil
	}
	cause, known := errors.AsType[*fault.Error](err)
	if !known {
		return fmt.Errorf("source %s: %w", s.name, err)
	}
	return fault.New(fault.Remote, "source_"+cause.Code, "source %s: %s.", s.name, cause.Message).WithFix("%s", cause.Fix)
}

// fetch sends a query to a table's source and converts its rows, which have the given columns.
func (t *table) fetch(ctx context.Context, query remoteQuery, columns []column) ([]row, error) {
	start := time.Now()
	fetched, err := t.source.Query(ctx, query.text, query.boundValues(), t.run.room)
	if err != nil {
		return nil, t.source.failure(err)
	}
	t.run.room -= fetched.Bytes
	if t.run.room < 0 {
		return nil, sandbox.TooLarge("source %s: the statement needs more than %d MiB of remote rows",
			t.source.name, maxFetchedBytes>>20)
	}
	for n, values := range fetched.Values {
		for i, c := range columns {
			values[i] = c.convert(values[i])
		}
		fetched.Values[n] = values[:len(columns)]
	}
	t.run.sent = append(t.run.sent, Sent{
		Source: t.source.name, SQL: query.text, Arguments: query.arguments, Rows: len(fetched.Values),
		EstimatedRows: query.estimate, TableRows: int64(t.statistics.Rows), TookMS: time.Since(start).Milliseconds(),
	})
	return fetched.Values, nil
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
	defer s.Close()
	if err := s.Ping(ctx); err != nil {
		return nil, err
	}
	tables := make([]Table, len(settings.Tables))
	for i, name := range settings.Tables {
		described, err := s.Describe(ctx, name)
		if err != nil {
			return nil, err
		}
		tables[i].Name = s.name + "." + localName(name)
		for _, c := range described.Columns {
			tables[i].Columns = append(tables[i].Columns, c.Name)
		}
	}
	return tables, nil
}
