package sandbox

import (
	"cmp"
	"context"
	"database/sql"

	"shelfd/internal/plumbing/sqlrows"
)

// kept runs the owner's statements and keeps them compiled. They are short, so they are not interrupted:
// for that the driver starts a goroutine each time.
type kept struct {
	conn       *sql.Conn
	statements map[string]*sql.Stmt
}

func (k kept) prepare(query string) (statement *sql.Stmt, err error) {
	if statement = k.statements[query]; statement != nil {
		return statement, nil
	}
	if statement, err = k.conn.PrepareContext(context.Background(), query); err == nil {
		k.statements[query] = statement
	}
	return statement, err
}

func (k kept) Exec(query string, args ...any) (sql.Result, error) {
	statement, err := k.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(context.Background(), args...)
}

func (k kept) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	statement, err := k.prepare(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(context.WithoutCancel(ctx), args...)
}

// ExecOften is Exec for one short statement that is run again and again.
func (c *Conn) ExecOften(ctx context.Context, query string, args ...any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	_, err := c.kept.Exec(query, args...)
	return err
}

// EachOften is Each for a short query that is run again and again.
func (c *Conn) EachOften(ctx context.Context, query string, visit func(*sql.Rows) error, args ...any) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return sqlrows.Each(ctx, c.kept, query, visit, args...)
}

// Insert writes rows to one of the owner's tables.
func (c *Conn) Insert(ctx context.Context, rows *sqlrows.Batch) error {
	return c.inTransaction(ctx, func() error { return rows.Exec(c.kept) })
}

// WithProducts holds the table products still while work runs. edition differs whenever the table may have changed.
func (c *Conn) WithProducts(ctx context.Context, work func(edition string) error) error {
	return c.inTransaction(ctx, func() error {
		var edition string
		scan := func(rows *sql.Rows) error { return rows.Scan(&edition) }
		if err := c.EachOften(ctx, "SELECT edition FROM "+Schema+".products_edition", scan); err != nil {
			return err
		}
		return work(edition)
	})
}

func (c *Conn) inTransaction(ctx context.Context, work func() error) error {
	if err := c.ExecOften(ctx, "BEGIN"); err != nil {
		return err
	}
	failure := work()
	// A failure may have ended the transaction, and says more than COMMIT's own.
	_, err := c.kept.Exec("COMMIT")
	return cmp.Or(failure, err)
}
