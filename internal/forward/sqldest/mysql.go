package sqldest

import (
	"context"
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

type mysqlSession struct{ remotedb.MySQLSession }

func connectMySQL(ctx context.Context, target *remotedb.Target) (session, error) {
	connected, err := target.ConnectMySQL(ctx)
	if err != nil {
		return nil, err
	}
	return mysqlSession{connected}, nil
}

// createTables looks first, so that a user who may not create tables can use existing ones.
func (m mysqlSession) createTables(ctx context.Context) error {
	tables := []struct{ name, create string }{{"shelfd_events", mysqlEvents}, {"shelfd_positions", mysqlPositions}}
	for _, table := range tables {
		engines, err := m.Column(ctx, `SELECT ifnull(engine, '') FROM information_schema.tables
			WHERE table_schema = database() AND table_name = ?`, table.name)
		switch {
		case err != nil:
		case len(engines) == 0:
			err = m.Exec(ctx, table.create)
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

func (m mysqlSession) position(ctx context.Context, epoch string) (seq int64, err error) {
	err = m.Conn.QueryRowContext(ctx, `SELECT coalesce(max(seq), 0) FROM shelfd_positions WHERE epoch = ?`, epoch).Scan(&seq)
	return seq, err
}

func (m mysqlSession) advance(ctx context.Context, last send.Message) (was int64, err error) {
	epoch := send.EpochOf(last.ID)
	err = m.Exec(ctx, `INSERT INTO shelfd_positions VALUES (?, ?, 0, 0, now(3)) ON DUPLICATE KEY UPDATE seq = seq`,
		epoch, last.Site)
	if err != nil {
		return 0, err
	}
	err = m.Conn.QueryRowContext(ctx, `SELECT seq FROM shelfd_positions WHERE epoch = ? FOR UPDATE`, epoch).Scan(&was)
	if err != nil || was >= last.Seq {
		return was, err
	}
	return was, m.Exec(ctx, `UPDATE shelfd_positions SET site = ?, seq = ?, delivery = ?, updated = now(3) WHERE epoch = ?`,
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
	present, err := m.Column(ctx, `SELECT id FROM shelfd_events WHERE id IN `+placeholders(len(ids)), ids...)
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
	return missing, m.Exec(ctx, insert, values...)
}

func placeholders(count int) string { return "(?" + strings.Repeat(", ?", count-1) + ")" }

func (m mysqlSession) run(ctx context.Context, text string, rows [][]any) error {
	statement, err := m.Conn.PrepareContext(ctx, text)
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
