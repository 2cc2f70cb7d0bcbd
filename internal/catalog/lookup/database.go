package lookup

import (
	"context"
	"database/sql"
	"strconv"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/remotedb"
)

const maxRowBytes = 4 << 20

// database finds products with a source's SELECT.
type database struct {
	target    *remotedb.Target
	reader    *remotedb.Reader
	statement remotedb.Statement
}

func openDatabase(settings config.Source) (_ *database, err error) {
	d := &database{}
	if d.target, err = remotedb.Parse(string(settings.URL)); err != nil {
		return nil, err
	}
	if d.statement, err = d.target.Dialect.Bind(settings.Lookup); err != nil {
		return nil, err
	}
	d.reader, err = d.target.OpenReader(remotedb.ReadOptions{MaxConnections: Window, MaxRowBytes: maxRowBytes})
	return d, err
}

func (d *database) parameters() []string { return d.statement.Names }

func (d *database) close() { d.reader.Close() }

func (d *database) find(ctx context.Context, key events.ProductKey) ([]field, *fault.Error) {
	fields, err := d.firstRow(ctx, key)
	if err != nil && remotedb.Classify(err) == remotedb.Unreachable {
		// After the server restarts, the pool's other connections are as dead as this one.
		d.reader.Redial()
		fields, err = d.firstRow(ctx, key)
	}
	if err != nil {
		return nil, d.target.Explain(err)
	}
	return fields, nil
}

func (d *database) firstRow(ctx context.Context, key events.ProductKey) ([]field, error) {
	arguments := make([]any, len(d.statement.Names))
	for i, name := range d.statement.Names {
		if value := argument(name, key); value != "" {
			arguments[i] = value
		}
	}
	var first []any
	columns, err := d.reader.Each(ctx, d.statement.Text, arguments, func(row []any) error {
		if first == nil {
			first = row
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	fields := make([]field, len(first))
	for i, value := range first {
		fields[i] = field{columns[i].Name, asText(value)}
	}
	return fields, nil
}

// asText writes a column's value, with no exponent in a number.
func asText(value any) string {
	if number, ok := value.(float64); ok {
		// A driver may widen a real, and 19.99 would become 19.989999771118164.
		if float64(float32(number)) == number {
			return strconv.FormatFloat(number, 'f', -1, 32)
		}
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	var text sql.NullString
	_ = text.Scan(value) // every value of a driver's has a text
	return text.String
}
