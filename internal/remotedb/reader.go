package remotedb

import (
	"context"
	"database/sql"
	"errors"

	"github.com/jackc/pgx/v5/pgproto3"
	"github.com/jackc/pgx/v5/stdlib"

	"shelfd/internal/fault"
)

// ReadOptions describe a Reader.
type ReadOptions struct {
	// MaxConnections bounds the pool. Zero means one.
	MaxConnections int
	// MaxRowBytes bounds one row as the server sends it. A larger one is not read.
	MaxRowBytes int
	// UTC makes PostgreSQL take dates in UTC and not in its own zone. MySQL always does.
	UTC bool
}

// Reader runs statements that the server will not let write. It is safe for concurrent use.
type Reader struct {
	dialect Dialect
	options ReadOptions
	db      *sql.DB
	meter   *rowMeter
}

// Column describes a column of a result.
type Column struct {
	Name string
	// Type is the server's name for it, in upper case.
	Type string
}

// OpenReader returns a Reader that connects on first use.
func (t *Target) OpenReader(options ReadOptions) (*Reader, error) {
	r := &Reader{dialect: t.Dialect, options: options, meter: &rowMeter{limit: options.MaxRowBytes}}
	if t.Dialect == Postgres {
		config := t.postgres.Copy()
		config.MaxProtocolMessageBodyLen = options.MaxRowBytes
		r.db = newPool(stdlib.GetConnector(*config), options.MaxConnections)
		return r, nil
	}
	config := t.mysql.Clone()
	config.DialFunc = r.meter.dial
	connector, err := t.mysqlConnector(config)
	if err != nil {
		return nil, err
	}
	r.db = newPool(readOnlyMySQL{connector}, options.MaxConnections)
	return r, nil
}

// Each runs a statement and gives its columns, after visit has had each row to keep.
// A row holds database/sql's driver values. An error from visit drops the connection, and is returned.
func (r *Reader) Each(ctx context.Context, text string, args []any, visit func(row []any) error) ([]Column, error) {
	each := r.eachOfMySQL
	if r.dialect == Postgres {
		each = r.eachOfPostgres
	}
	return r.meter.each(ctx, each, text, args, visit)
}

type eachFunc func(ctx context.Context, text string, args []any, visit func(row []any) error) ([]Column, error)

// each runs a statement in either dialect, and names a row that is past the limit.
func (m *rowMeter) each(
	ctx context.Context, each eachFunc, text string, args []any, visit func(row []any) error,
) ([]Column, error) {
	// Cancelling spares the driver from draining rows that no one wants.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	visitOrCancel := func(row []any) error {
		err := visit(row)
		if err != nil {
			cancel()
		}
		return err
	}
	columns, err := each(ctx, text, args, visitOrCancel)
	_, tooLarge := errors.AsType[*pgproto3.ExceededMaxBodyLenErr](err)
	if tooLarge || err != nil && m.overran.Swap(false) {
		return nil, fault.New(fault.Remote, TooLarge, "a row is larger than %d MiB", m.limit>>20).
			WithFix("Leave out the columns that hold pictures or documents.")
	}
	return columns, err
}

// Ping checks that the server lets us in.
func (r *Reader) Ping(ctx context.Context) error { return r.db.PingContext(ctx) }

// Redial drops the idle connections.
func (r *Reader) Redial() {
	r.db.SetMaxIdleConns(0)
	r.db.SetMaxIdleConns(max(1, r.options.MaxConnections))
}

// Close drops every connection.
func (r *Reader) Close() {
	_ = r.db.Close() // nothing was written, so nothing can be lost
}
