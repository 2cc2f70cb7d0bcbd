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

// database finds products with a source's SELECT.
type database struct {
	target    *remotedb.Target
	db        *sql.DB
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
	d.db, err = d.target.Open(remotedb.Options{MaxConnections: Window, ReadOnly: true})
	return d, err
}

func (d *database) parameters() []string { return d.statement.Names }

func (d *database) close() { d.db.Close() }

func (d *database) find(ctx context.Context, key events.ProductKey) ([]field, *fault.Error) {
	fields, err := d.firstRow(ctx, key)
	if err != nil && remotedb.Classify(err) == remotedb.Unreachable {
		// After the server restarts, the pool's other connections are as dead as this one.
		d.db.SetMaxIdleConns(0)
		d.db.SetMaxIdleConns(Window)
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
	rows, err := d.db.QueryContext(ctx, d.statement.Text, arguments...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	if !rows.Next() {
		return nil, rows.Err()
	}
	fields := make([]field, len(names))
	places := make([]any, len(names))
	for i, name := range names {
		fields[i].name = name
		places[i] = &fields[i]
	}
	return fields, rows.Scan(places...)
}

// Scan takes a column as text, with no exponent in a number.
func (f *field) Scan(value any) error {
	if number, ok := value.(float64); ok {
		f.value = strconv.FormatFloat(number, 'f', -1, 64)
		// PostgreSQL's driver widens a real, and 19.99 would become 19.989999771118164.
		if float64(float32(number)) == number {
			f.value = strconv.FormatFloat(number, 'f', -1, 32)
		}
		return nil
	}
	var text sql.NullString
	err := text.Scan(value)
	f.value = text.String
	return err
}
