package remotedb

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"slices"

	"github.com/go-sql-driver/mysql"
)

const (
	mysqlUnknownBranch = 1397
	// mysqlBranchError is all that MySQL 8 answers to an XA RECOVER that it does not allow.
	mysqlBranchError = 1401
	// mysqlRolledBack is the answer for a branch that changed nothing, once its connection has gone.
	mysqlRolledBack = 1402
)

// MySQLSession is a Session that pins one connection, because an XA branch belongs to it.
type MySQLSession struct {
	Conn *sql.Conn
	pool *sql.DB
}

// ConnectMySQL opens a session.
func (t *Target) ConnectMySQL(ctx context.Context) (MySQLSession, error) {
	return t.connectMySQL(ctx, t.mysql.Clone())
}

func (t *Target) connectMySQL(ctx context.Context, config *mysql.Config) (MySQLSession, error) {
	// No one else can finish a prepared branch while its connection lasts, and a half-open one lasts for wait_timeout.
	maps.Copy(config.Params, map[string]string{
		"wait_timeout": "60", "innodb_lock_wait_timeout": "5", "lock_wait_timeout": "5", "autocommit": "1",
	})
	connector, err := t.mysqlConnector(config)
	if err != nil {
		return MySQLSession{}, err
	}
	pool := newPool(connector, 1)
	conn, err := pool.Conn(ctx)
	if err != nil {
		return MySQLSession{}, errors.Join(err, pool.Close())
	}
	return MySQLSession{conn, pool}, nil
}

// Exec runs a statement that gives no rows.
func (m MySQLSession) Exec(ctx context.Context, query string, args ...any) error {
	_, err := m.Conn.ExecContext(ctx, query, args...)
	return err
}

// Column gives the last column of each row of a query.
func (m MySQLSession) Column(ctx context.Context, query string, args ...any) (values []string, err error) {
	rows, err := m.Conn.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	names, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	var value string
	into := slices.Repeat([]any{&value}, len(names))
	for rows.Next() {
		if err := rows.Scan(into...); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}

// CheckTwoPhase implements Session.
func (m MySQLSession) CheckTwoPhase(ctx context.Context) error {
	_, err := m.Prepared(ctx)
	return err
}

// Begin implements Session.
func (m MySQLSession) Begin(ctx context.Context, branch string) error {
	if branch == "" {
		return m.Exec(ctx, "START TRANSACTION")
	}
	return m.Exec(ctx, "XA START "+quoted(branch))
}

// Commit implements Session.
func (m MySQLSession) Commit(ctx context.Context, branch string) error {
	if branch == "" {
		return m.Exec(ctx, "COMMIT")
	}
	return m.end(ctx, branch, "XA COMMIT "+quoted(branch)+" ONE PHASE")
}

// Prepare implements Session.
func (m MySQLSession) Prepare(ctx context.Context, branch string) error {
	return m.end(ctx, branch, "XA PREPARE "+quoted(branch))
}

func (m MySQLSession) end(ctx context.Context, branch, command string) error {
	if err := m.Exec(ctx, "XA END "+quoted(branch)); err != nil {
		return err
	}
	return m.Exec(ctx, command)
}

// Prepared implements Session.
func (m MySQLSession) Prepared(ctx context.Context) ([]string, error) {
	branches, err := m.Column(ctx, "XA RECOVER")
	if ErrorNumber(err) == mysqlBranchError || Classify(err) == Denied {
		return nil, ErrMayNotList
	}
	return branches, err
}

// Finish implements Session.
func (m MySQLSession) Finish(ctx context.Context, branch string, commit bool) error {
	command := "XA ROLLBACK "
	if commit {
		command = "XA COMMIT "
	}
	err := m.Exec(ctx, command+quoted(branch))
	if number := ErrorNumber(err); number != mysqlUnknownBranch && number != mysqlRolledBack {
		return err
	}
	// "Unknown" is also the answer while another connection holds the branch.
	listed, err := m.Prepared(ctx)
	if slices.Contains(listed, branch) {
		return ErrBranchHeld
	}
	return err
}

// Close implements Session.
func (m MySQLSession) Close() {
	// The socket closes either way.
	_ = m.Conn.Close()
	_ = m.pool.Close()
}
