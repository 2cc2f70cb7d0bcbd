package sqldest

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"

	"shelfd/internal/forward/send"
	"shelfd/internal/remotedb"
)

const (
	mysqlEvents = `CREATE TABLE IF NOT EXISTS shelfd_events (
  id varchar(64) PRIMARY KEY, site varchar(191) NOT NULL, seq bigint NOT NULL, delivery bigint NOT NULL,
  time datetime(3) NOT NULL, kind varchar(64) NOT NULL, shelf text, tag text, gtin varchar(14), quantity int,
  body json NOT NULL, KEY site_seq (site, seq)
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin`
	mysqlPositions = `CREATE TABLE IF NOT EXISTS shelfd_positions (
  epoch varchar(32) PRIMARY KEY, site varchar(191) NOT NULL, seq bigint NOT NULL, delivery bigint NOT NULL,
  updated datetime(3) NOT NULL
) ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin`
)

const (
	mysqlUnknownBranch = 1397
	// mysqlBranchError is all that MySQL 8 answers to an XA RECOVER that it does not allow.
	mysqlBranchError = 1401
	// mysqlRolledBack is the answer for a branch that changed nothing, once its connection has gone.
	mysqlRolledBack = 1402
)

// mysqlSession pins one connection, because an XA branch belongs to it.
type mysqlSession struct {
	pool *sql.DB
	conn *sql.Conn
}

func connectMySQL(ctx context.Context, target *remotedb.Target) (session, error) {
	// No one else can finish a prepared branch while its connection lasts, and a half-open one lasts for wait_timeout.
	pool, err := target.Open(remotedb.Options{MySQLSession: map[string]string{
		"wait_timeout": "60", "innodb_lock_wait_timeout": "5", "lock_wait_timeout": "5", "autocommit": "1",
	}})
	if err != nil {
		return nil, err
	}
	conn, err := pool.Conn(ctx)
	if err != nil {
		return nil, errors.Join(err, pool.Close())
	}
	return mysqlSession{pool, conn}, nil
}

func (m mysqlSession) exec(ctx context.Context, query string, args ...any) error {
	_, err := m.conn.ExecContext(ctx, query, args...)
	return err
}

// column gives the last column of each row of a query.
func (m mysqlSession) column(ctx context.Context, query string, args ...any) (values []string, err error) {
	rows, err := m.conn.QueryContext(ctx, query, args...)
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

func (m mysqlSession) checkTwoPhase(ctx context.Context) error {
	_, err := m.prepared(ctx)
	return err
}

// createTables looks first, so that a user who may not create tables can use existing ones.
func (m mysqlSession) createTables(ctx context.Context) error {
	tables := []struct{ name, create string }{{"shelfd_events", mysqlEvents}, {"shelfd_positions", mysqlPositions}}
	for _, table := range tables {
		engines, err := m.column(ctx, `SELECT ifnull(engine, '') FROM information_schema.tables
			WHERE table_schema = database() AND table_name = ?`, table.name)
		switch {
		case err != nil:
		case len(engines) == 0:
			err = m.exec(ctx, table.create)
		case engines[0] != "InnoDB":
			err = badSetup(fmt.Sprintf("the table %s uses the engine %s, which cannot roll back", table.name, engines[0]),
				fmt.Sprintf("Run ALTER TABLE %s ENGINE = InnoDB, then release the destination.", table.name))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (m mysqlSession) checkStatement(ctx context.Context, text string) error {
	return m.run(ctx, text, nil)
}

func (m mysqlSession) begin(ctx context.Context, branch string) error {
	if branch == "" {
		return m.exec(ctx, "START TRANSACTION")
	}
	return m.exec(ctx, "XA START "+quoted(branch))
}

func (m mysqlSession) position(ctx context.Context, epoch string) (seq int64, err error) {
	err = m.conn.QueryRowContext(ctx, `SELECT coalesce(max(seq), 0) FROM shelfd_positions WHERE epoch = ?`, epoch).Scan(&seq)
	return seq, err
}

func (m mysqlSession) advance(ctx context.Context, last send.Message) (was int64, err error) {
	epoch := send.EpochOf(last.ID)
	err = m.exec(ctx, `INSERT INTO shelfd_positions VALUES (?, ?, 0, 0, now(3)) ON DUPLICATE KEY UPDATE seq = seq`,
		epoch, last.Site)
	if err != nil {
		return 0, err
	}
	err = m.conn.QueryRowContext(ctx, `SELECT seq FROM shelfd_positions WHERE epoch = ? FOR UPDATE`, epoch).Scan(&was)
	if err != nil || was >= last.Seq {
		return was, err
	}
	return was, m.exec(ctx, `UPDATE shelfd_positions SET site = ?, seq = ?, delivery = ?, updated = now(3) WHERE epoch = ?`,
		last.Site, last.Seq, last.Delivery, epoch)
}

// insert looks for the rows first, because INSERT IGNORE would also hide a row that is refused.
func (m mysqlSession) insert(ctx context.Context, batch []send.Message) (map[string]bool, error) {
	var ids, values []any
	missing := map[string]bool{}
	for _, message := range batch {
		ids = append(ids, message.ID)
		missing[message.ID] = true
	}
	present, err := m.column(ctx, `SELECT id FROM shelfd_events WHERE id IN `+placeholders(len(ids)), ids...)
	for _, id := range present {
		delete(missing, id)
	}
	if err != nil || len(missing) == 0 {
		return nil, err
	}
	names := columns()
	for _, message := range batch {
		if missing[message.ID] {
			values = append(values, arguments(names, message, remotedb.MySQL)...)
		}
	}
	rows := slices.Repeat([]string{placeholders(len(names))}, len(missing))
	insert := `INSERT INTO shelfd_events (` + strings.Join(names, ", ") + `) VALUES ` + strings.Join(rows, ", ")
	return missing, m.exec(ctx, insert, values...)
}

func placeholders(count int) string { return "(?" + strings.Repeat(", ?", count-1) + ")" }

func (m mysqlSession) run(ctx context.Context, text string, rows [][]any) error {
	statement, err := m.conn.PrepareContext(ctx, text)
	if err != nil {
		return err
	}
	defer statement.Close()
	for _, row := range rows {
		if _, err := statement.ExecContext(ctx, row...); err != nil {
			return err
		}
	}
	return nil
}

func (m mysqlSession) commit(ctx context.Context) error { return m.exec(ctx, "COMMIT") }

func (m mysqlSession) prepare(ctx context.Context, branch string) error {
	if err := m.exec(ctx, "XA END "+quoted(branch)); err != nil {
		return err
	}
	return m.exec(ctx, "XA PREPARE "+quoted(branch))
}

func (m mysqlSession) prepared(ctx context.Context) ([]string, error) {
	branches, err := m.column(ctx, "XA RECOVER")
	if remotedb.ErrorNumber(err) == mysqlBranchError || remotedb.Classify(err) == remotedb.Denied {
		return nil, ErrMayNotList
	}
	return branches, err
}

func (m mysqlSession) finish(ctx context.Context, branch string, commit bool) error {
	command := "XA ROLLBACK "
	if commit {
		command = "XA COMMIT "
	}
	err := m.exec(ctx, command+quoted(branch))
	if number := remotedb.ErrorNumber(err); number != mysqlUnknownBranch && number != mysqlRolledBack {
		return err
	}
	// "Unknown" is also the answer while another connection holds the branch.
	listed, err := m.prepared(ctx)
	if slices.Contains(listed, branch) {
		return send.Fail(send.Retry, send.CodeBusy, "an earlier connection still holds the transaction "+branch,
			"The server drops that connection within a minute.")
	}
	return err
}

func (m mysqlSession) close() {
	// The socket closes either way.
	_ = m.conn.Close()
	_ = m.pool.Close()
}
