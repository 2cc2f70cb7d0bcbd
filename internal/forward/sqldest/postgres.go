package sqldest

import (
	"context"

	"github.com/jackc/pgx/v5"

	"shelfd/internal/forward/send"
	"shelfd/internal/remotedb"
)

// The lock keeps stores that start together from creating the tables at once.
const postgresTables = remotedb.PostgresTimeouts + `
SELECT pg_advisory_xact_lock(hashtext('shelfd_events'));
CREATE TABLE IF NOT EXISTS shelfd_events (
  id text PRIMARY KEY, site text NOT NULL, seq bigint NOT NULL, delivery bigint NOT NULL, time timestamptz NOT NULL,
  kind text NOT NULL, shelf text, tag text, gtin text, quantity integer, body jsonb NOT NULL);
CREATE INDEX IF NOT EXISTS shelfd_events_site_seq ON shelfd_events (site, seq);
CREATE TABLE IF NOT EXISTS shelfd_positions (
  epoch text PRIMARY KEY, site text NOT NULL, seq bigint NOT NULL, delivery bigint NOT NULL, updated timestamptz NOT NULL)`

const postgresInsert = `
INSERT INTO shelfd_events (id, site, seq, delivery, time, kind, shelf, tag, gtin, quantity, body)
SELECT id, site, seq::bigint, delivery::bigint, at::timestamptz, kind,
  nullif(shelf, ''), nullif(tag, ''), nullif(gtin, ''), nullif(quantity, '')::integer, body::jsonb
FROM unnest($1::text[], $2::text[], $3::text[], $4::text[], $5::text[], $6::text[],
  $7::text[], $8::text[], $9::text[], $10::text[], $11::text[])
  AS batch (id, site, seq, delivery, at, kind, shelf, tag, gtin, quantity, body)
ON CONFLICT (id) DO NOTHING RETURNING id`

type postgres struct{ remotedb.PostgresSession }

func connectPostgres(ctx context.Context, target *remotedb.Target) (session, error) {
	conn, err := target.ConnectPostgres(ctx)
	if err != nil {
		return nil, err
	}
	return postgres{remotedb.PostgresSession{Conn: conn}}, nil
}

// createTables looks first, so that a user who may not create tables can use existing ones.
func (p postgres) createTables(ctx context.Context) error {
	var exist bool
	var encoding string
	err := p.Conn.QueryRow(ctx, `SELECT to_regclass('shelfd_events') IS NOT NULL
		AND to_regclass('shelfd_positions') IS NOT NULL, current_setting('server_encoding')`).Scan(&exist, &encoding)
	if err != nil || exist {
		return err
	}
	// SQL_ASCII stores whatever bytes it is given.
	if encoding != "UTF8" && encoding != "SQL_ASCII" {
		return badSetup("the database's encoding is "+encoding+", which cannot hold every product's name", fixEncoding)
	}
	_, err = p.Conn.Exec(ctx, postgresTables)
	return err
}

func (p postgres) checkStatement(ctx context.Context, text string) error {
	_, err := p.Conn.PgConn().Prepare(ctx, "", text, nil)
	return err
}

func (p postgres) position(ctx context.Context, epoch string) (seq int64, err error) {
	err = p.Conn.QueryRow(ctx, `SELECT coalesce(max(seq), 0) FROM shelfd_positions WHERE epoch = $1`, epoch).Scan(&seq)
	return seq, err
}

func (p postgres) advance(ctx context.Context, last send.Message) (was int64, err error) {
	epoch := send.EpochOf(last.ID)
	var steps pgx.Batch
	steps.Queue(`INSERT INTO shelfd_positions VALUES ($1, $2, 0, 0, now()) ON CONFLICT DO NOTHING`, epoch, last.Site)
	steps.Queue(`SELECT seq FROM shelfd_positions WHERE epoch = $1 FOR UPDATE`, epoch).
		QueryRow(func(row pgx.Row) error { return row.Scan(&was) })
	steps.Queue(`UPDATE shelfd_positions SET site = $2, seq = $3, delivery = $4, updated = now()
		WHERE epoch = $1 AND seq < $3`,
		epoch, last.Site, last.Seq, last.Delivery)
	err = p.Conn.SendBatch(ctx, &steps).Close()
	return was, err
}

func (p postgres) insert(ctx context.Context, batch []send.Message) (map[string]bool, error) {
	var arrays []any
	for _, column := range columns() {
		values := make([]string, len(batch))
		for i, message := range batch {
			values[i] = storable(column, message, remotedb.Postgres)
		}
		arrays = append(arrays, values)
	}
	rows, _ := p.Conn.Query(ctx, postgresInsert, arrays...) // rows carries the error
	var id string
	inserted := map[string]bool{}
	_, err := pgx.ForEachRow(rows, []any{&id}, func() error { inserted[id] = true; return nil })
	return inserted, err
}

func (p postgres) run(ctx context.Context, text string, rows [][]any) error {
	var steps pgx.Batch
	for _, row := range rows {
		steps.Queue(text, row...)
	}
	return p.Conn.SendBatch(ctx, &steps).Close()
}
