package remotedb

import (
	"context"
	"database/sql"

	"github.com/jackc/pgx/v5"

	"shelfd/internal/fault"
)

// Writer is a Session that runs statements in its transaction. Times are in UTC.
type Writer interface {
	Session
	// Each is as a Reader's, and sees what the transaction has changed.
	Each(ctx context.Context, text string, args []any, visit func(row []any) error) ([]Column, error)
	// Run runs a statement once for each list of arguments, and gives how many rows each run matched.
	Run(ctx context.Context, text string, runs [][]any) ([]int64, error)
	// CheckRollback refuses a table whose changes a rollback would leave standing.
	CheckRollback(ctx context.Context, table string) error
	// CheckCommit finds what would fail a commit: a deferred constraint, or a lost connection.
	CheckCommit(ctx context.Context) error
}

// ConnectWriter opens a Writer that reads no row larger than maxRowBytes.
func (t *Target) ConnectWriter(ctx context.Context, maxRowBytes int) (Writer, error) {
	meter := &rowMeter{limit: maxRowBytes}
	if t.Dialect == Postgres {
		config := t.postgres.Copy()
		config.MaxProtocolMessageBodyLen = maxRowBytes
		conn, err := pgx.ConnectConfig(ctx, config)
		if err != nil {
			return nil, err
		}
		return postgresWriter{PostgresSession{conn}, meter}, nil
	}
	config := t.mysql.Clone()
	config.DialFunc = meter.dial
	// A row that already has the new values counts too.
	config.ClientFoundRows = true
	// A lax server would cut a value to fit, and only warn.
	config.Params["sql_mode"] = "concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES')"
	session, err := t.connectMySQL(ctx, config)
	if err != nil {
		return nil, err
	}
	return mysqlWriter{session, meter}, nil
}

type postgresWriter struct {
	PostgresSession
	meter *rowMeter
}

func (p postgresWriter) Begin(ctx context.Context, branch string) error {
	if err := p.PostgresSession.Begin(ctx, branch); err != nil {
		return err
	}
	_, err := p.Conn.Exec(ctx, "SELECT "+textForms+", "+inUTC)
	return err
}

func (p postgresWriter) Each(ctx context.Context, text string, args []any, visit func([]any) error) ([]Column, error) {
	return p.meter.each(ctx, p.each, text, args, visit)
}

func (p postgresWriter) each(ctx context.Context, text string, args []any, visit func([]any) error) ([]Column, error) {
	rows, err := p.Conn.Query(ctx, text, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns := postgresColumns(p.Conn.TypeMap(), rows)
	return columns, visitPostgresRows(p.Conn.TypeMap(), rows, visit)
}

func (p postgresWriter) Run(ctx context.Context, text string, runs [][]any) ([]int64, error) {
	var batch pgx.Batch
	for _, args := range runs {
		batch.Queue(text, args...)
	}
	results := p.Conn.SendBatch(ctx, &batch)
	defer results.Close()
	matched := make([]int64, len(runs))
	for i := range matched {
		tag, err := results.Exec()
		if err != nil {
			return nil, err
		}
		matched[i] = tag.RowsAffected()
	}
	return matched, results.Close()
}

func (postgresWriter) CheckRollback(context.Context, string) error { return nil }

func (p postgresWriter) CheckCommit(ctx context.Context) error {
	_, err := p.Conn.Exec(ctx, "SET CONSTRAINTS ALL IMMEDIATE")
	return err
}

type mysqlWriter struct {
	MySQLSession
	meter *rowMeter
}

func (m mysqlWriter) Each(ctx context.Context, text string, args []any, visit func([]any) error) ([]Column, error) {
	return m.meter.each(ctx, m.each, text, args, visit)
}

func (m mysqlWriter) each(ctx context.Context, text string, args []any, visit func([]any) error) ([]Column, error) {
	rows, err := m.Conn.QueryContext(ctx, text, args...) //nolint:sqlclosecheck // visitRows closes them
	if err != nil {
		return nil, err
	}
	return m.meter.visitRows(rows, visit)
}

func (m mysqlWriter) Run(ctx context.Context, text string, runs [][]any) ([]int64, error) {
	statement, err := m.Conn.PrepareContext(ctx, text)
	if err != nil {
		return nil, err
	}
	defer statement.Close()
	matched := make([]int64, len(runs))
	for i, args := range runs {
		var result sql.Result
		if result, err = statement.ExecContext(ctx, args...); err != nil {
			return nil, err
		}
		if matched[i], err = result.RowsAffected(); err != nil {
			return nil, err
		}
	}
	return matched, nil
}

// CheckRollback refuses a view too, since the server does not say what lies under it.
func (m mysqlWriter) CheckRollback(ctx context.Context, table string) error {
	engines, err := m.Column(ctx, `SELECT ifnull(engine, '') FROM information_schema.tables WHERE `+mysqlTableIs,
		mysqlTableName(table)...)
	switch {
	case err != nil:
		return err
	case len(engines) == 0 || engines[0] == "":
		return fault.New(fault.Remote, NoRollback, "%s is a view, whose changes may not roll back", table).
			WithFix("Write to the table under it.")
	case engines[0] != "InnoDB":
		return fault.New(fault.Remote, NoRollback, "the table %s uses the engine %s, which cannot roll back", table, engines[0]).
			WithFix("Run ALTER TABLE %s ENGINE = InnoDB.", table)
	}
	return nil
}

func (m mysqlWriter) CheckCommit(ctx context.Context) error { return m.Conn.PingContext(ctx) }
