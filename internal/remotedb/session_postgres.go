package remotedb

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
)

// PostgresTimeouts free the locks of a connection that a lost uplink left half open.
// They last for one transaction, because behind a pooler the session passes to other programs.
const PostgresTimeouts = `SET LOCAL lock_timeout = '5s'; SET LOCAL idle_in_transaction_session_timeout = '60s';`

const (
	postgresUnknownBranch = "42704"
	closeTimeout          = time.Second
)

// PostgresSession is a Session on a native connection.
type PostgresSession struct{ Conn *pgx.Conn }

// CheckTwoPhase implements Session.
func (p PostgresSession) CheckTwoPhase(ctx context.Context) error {
	var slots string
	err := p.Conn.QueryRow(ctx, `SELECT current_setting('max_prepared_transactions')`).Scan(&slots)
	if err != nil || slots != "0" {
		return err
	}
	return ErrCannotPrepare
}

// Begin overrides a server that commits without flushing, and leaves any stricter setting alone.
func (p PostgresSession) Begin(ctx context.Context, _ string) error {
	_, err := p.Conn.Exec(ctx, `BEGIN;`+PostgresTimeouts+`
		SELECT set_config('synchronous_commit', 'local', true) WHERE current_setting('synchronous_commit') = 'off'`)
	return err
}

// Commit implements Session.
func (p PostgresSession) Commit(ctx context.Context, _ string) error {
	return p.end(ctx, "COMMIT", "COMMIT")
}

// Prepare implements Session.
func (p PostgresSession) Prepare(ctx context.Context, branch string) error {
	return p.end(ctx, "PREPARE TRANSACTION "+quoted(branch), "PREPARE TRANSACTION")
}

// end checks the command tag, because in a failed transaction the server rolls back and reports no error.
func (p PostgresSession) end(ctx context.Context, command, wanted string) error {
	tag, err := p.Conn.Exec(ctx, command)
	if err == nil && tag.String() != wanted {
		return fmt.Errorf("the server answered %s with %s", wanted, tag)
	}
	return err
}

// Prepared implements Session.
func (p PostgresSession) Prepared(ctx context.Context) ([]string, error) {
	rows, _ := p.Conn.Query(ctx, `SELECT gid FROM pg_prepared_xacts WHERE database = current_database() ORDER BY prepared`)
	return pgx.CollectRows(rows, pgx.RowTo[string])
}

// Finish implements Session.
func (p PostgresSession) Finish(ctx context.Context, branch string, commit bool) error {
	command := "ROLLBACK PREPARED "
	if commit {
		command = "COMMIT PREPARED "
	}
	if _, err := p.Conn.Exec(ctx, command+quoted(branch)); SQLState(err) != postgresUnknownBranch {
		return err
	}
	return nil
}

// Close implements Session.
func (p PostgresSession) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	_ = p.Conn.Close(ctx) // the socket closes either way
}
