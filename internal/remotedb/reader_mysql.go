package remotedb

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"net"
	"sync/atomic"
)

// readOnlyMySQL uses a statement, because MySQL and MariaDB name the variable differently.
type readOnlyMySQL struct{ driver.Connector }

func (c readOnlyMySQL) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	execer, ok := conn.(driver.ExecerContext)
	if !ok {
		return nil, errors.Join(errors.New("the MySQL driver cannot run statements"), conn.Close())
	}
	if _, err := execer.ExecContext(ctx, "SET SESSION TRANSACTION READ ONLY", nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func (r *Reader) eachOfMySQL(ctx context.Context, text string, args []any, visit func([]any) error) ([]Column, error) {
	rows, err := r.db.QueryContext(ctx, text, args...)
	if err != nil {
		return nil, err
	}
	return r.meter.visitRows(rows, visit)
}

func (m *rowMeter) visitRows(rows *sql.Rows, visit func([]any) error) ([]Column, error) {
	defer rows.Close()
	types, err := rows.ColumnTypes()
	if err != nil {
		return nil, err
	}
	columns := make([]Column, len(types))
	for i, column := range types {
		columns[i] = Column{column.Name(), column.DatabaseTypeName()}
	}
	places := make([]any, len(columns))
	for rows.Next() {
		m.rows.Add(1)
		row := make([]any, len(columns))
		for i := range row {
			places[i] = &row[i]
		}
		if err := rows.Scan(places...); err != nil {
			return nil, err
		}
		if err := visit(row); err != nil {
			return nil, err
		}
	}
	return columns, rows.Err()
}

// rowMeter breaks a connection that brings more than limit bytes without a row
// coming of them. The MySQL driver would take a row of any size.
type rowMeter struct {
	limit int
	rows  atomic.Int64
	// overran stands in for the error, which the driver does not pass on.
	overran atomic.Bool
}

func (m *rowMeter) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return &meteredConn{Conn: conn, meter: m}, nil
}

type meteredConn struct {
	net.Conn
	meter *rowMeter
	// bytes have come since the last request, or since the meter stood at rows.
	bytes atomic.Int64
	rows  int64
}

func (c *meteredConn) Write(p []byte) (int, error) {
	c.bytes.Store(0)
	return c.Conn.Write(p)
}

func (c *meteredConn) Read(p []byte) (int, error) {
	if rows := c.meter.rows.Load(); rows != c.rows {
		c.rows = rows
		c.bytes.Store(0)
	}
	n, err := c.Conn.Read(p)
	if c.bytes.Add(int64(n)) > int64(c.meter.limit) {
		c.meter.overran.Store(true)
		return 0, errors.New("the row is too large")
	}
	return n, err
}
