package sqldest

import (
	"context"

	"shelfd/internal/forward/send"
	"shelfd/internal/remotedb"
)

// healthSQL is one dialect's statements for heartbeats. The time is the server's, since a box's clock may be wrong.
type healthSQL struct{ create, put string }

func healthStatements(dialect remotedb.Dialect) healthSQL {
	if dialect == remotedb.Postgres {
		return healthSQL{
			create: `DO $$ BEGIN PERFORM pg_advisory_xact_lock(hashtext('shelfd_health'));
				CREATE TABLE IF NOT EXISTS shelfd_health (site text PRIMARY KEY, time timestamptz NOT NULL, body jsonb NOT NULL); END $$`,
			put: `INSERT INTO shelfd_health VALUES ($1, now(), $2::text::jsonb)
				ON CONFLICT (site) DO UPDATE SET time = excluded.time, body = excluded.body`,
		}
	}
	return healthSQL{
		create: `CREATE TABLE IF NOT EXISTS shelfd_health (site varchar(191) PRIMARY KEY, time datetime(3) NOT NULL, body json NOT NULL)
			ENGINE = InnoDB CHARACTER SET utf8mb4 COLLATE utf8mb4_bin`,
		put: `INSERT INTO shelfd_health VALUES (?, utc_timestamp(3), ?) ON DUPLICATE KEY UPDATE time = VALUES(time), body = VALUES(body)`,
	}
}

// Beat replaces a site's row in shelfd_health. It makes the table only if that fails, so a user
// who may not create tables can use an existing one. Unlike other failures, this one needs no Close.
func (d *Database) Beat(ctx context.Context, site string, body []byte) error {
	statements := healthStatements(d.target.Dialect)
	put := func() error { return d.session.run(ctx, statements.put, [][]any{{site, string(body)}}) }
	err := put()
	if err != nil && d.session.run(ctx, statements.create, [][]any{nil}) == nil {
		err = put()
	}
	if err != nil {
		return send.Fail(send.Retry, send.CodeSetup, "shelfd_health cannot be written: "+d.explain(err).Error(),
			"Create the table, and let this user select, insert and update it. Events are sent all the same.")
	}
	return nil
}
