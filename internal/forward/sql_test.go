package forward

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/forward/queue"
	"shelfd/internal/forward/send"
	"shelfd/store"
)

const lowerStock = `UPDATE stock SET n = n - :quantity WHERE gtin = :gtin AND :kind = 'sold' AND :sku = 'P-1'`

// database is a server that tests share, each starting it afresh.
type database struct {
	*testrig.Database
	name string
}

func (d database) reset(stock int) config.Destination {
	d.Exec(`DROP TABLE IF EXISTS shelfd_events, shelfd_positions, stock`, `CREATE TABLE stock (gtin varchar(14) PRIMARY KEY, n int CHECK (n >= 0))`,
		fmt.Sprintf(`INSERT INTO stock VALUES ('%s', %d)`, testGTIN, stock))
	return config.Destination{Name: d.name, URL: config.URL(d.URL), Statement: lowerStock}
}

func (d database) column(t *testing.T, query string) []string {
	values, err := d.Column(query)
	require.NoError(t, err)
	return values
}

func (d database) require(t *testing.T, rows, stock int) {
	t.Helper()
	require.Equal(t, []string{strconv.Itoa(rows)}, d.column(t, `SELECT count(*) FROM shelfd_events`), "rows")
	require.Equal(t, []string{strconv.Itoa(stock)}, d.column(t, `SELECT n FROM stock`), "stock")
}

func TestDatabases(t *testing.T) {
	t.Parallel()
	pg := database{testrig.StartPostgres(t), "pg"}
	maria := database{testrig.StartMariaDB(t), "maria"}
	pooled := database{testrig.StartPgBouncer(t, pg.Database), "pooled"}
	for _, db := range []database{pg, maria, pooled} {
		t.Run(db.name+" takes each event once", func(t *testing.T) { testExactlyOnce(t, db) })
		t.Run(db.name+" keeps text as text", func(t *testing.T) { testAwkwardText(t, db) })
		t.Run(db.name+" goes on after the archive is restored", func(t *testing.T) { testRestoredArchive(t, db) })
		t.Run(db.name+" blocks on a wrong statement", func(t *testing.T) { testWrongStatement(t, db) })
	}
	t.Run("a group commits through a pooler", func(t *testing.T) { testGroupSkip(t, database{pooled.Database, pg.name}, maria) })
	t.Run("a pooler's session is left as it was", func(t *testing.T) {
		s := startShop(t, pooled.reset(1))
		s.add(1, events.Sold)
		s.await(pooled.name, caughtUp)
		require.Empty(t, pooled.column(t, `SELECT name FROM pg_settings WHERE source = 'session' AND name LIKE '%timeout'
			UNION ALL SELECT name FROM pg_prepared_statements`))
	})
	t.Run("a database that is not UTF-8 is refused", func(t *testing.T) { testEncoding(t, pg) })
	t.Run("a group refuses and skips together", func(t *testing.T) { testGroupSkip(t, pg, maria) })
	t.Run("a group overflows together", func(t *testing.T) { testGroupOverflow(t, pg, maria) })
	t.Run("recovery leaves others' transactions alone", func(t *testing.T) { testForeignTransactions(t, pg) })
	t.Run("a person overrules the decision", func(t *testing.T) { testOverruling(t, pg, maria) })
	t.Run("a lost server is forgotten", func(t *testing.T) { testForgetting(t, pg) })
}

func testExactlyOnce(t *testing.T, db database) {
	s := startShop(t, db.reset(1000))
	s.add(600, events.Sold)
	s.add(10, events.PickedUp)
	s.await(db.name, caughtUp)
	db.require(t, 610, 400)

	db.Exec(`DELETE FROM shelfd_events WHERE seq <= 300`)
	require.NoError(t, s.Rewind(t.Context(), db.name, 0))
	s.await(db.name, caughtUp)
	db.require(t, 610, 400)

	// The database goes back to its backup, and the next connection notices.
	require.NoError(t, s.Block(t.Context(), db.name))
	db.Exec(`DELETE FROM shelfd_events WHERE seq > 500`, `UPDATE shelfd_positions SET seq = 500`, `UPDATE stock SET n = 500`)
	s.add(1, events.Sold)
	require.NoError(t, s.Release(t.Context(), db.name))
	s.await(db.name, caughtUp)
	db.require(t, 611, 399)
	require.Empty(t, db.column(t, `SELECT id FROM shelfd_events WHERE seq <> delivery`))
}

func testAwkwardText(t *testing.T, db database) {
	s := startShop(t, db.reset(0))
	shelf := `棚 🛒 '); DROP TABLE stock; -- \u0000 ` + strings.Repeat("x", 1000)
	s.append(events.Event{Kind: events.Scanned, Shelf: shelf, Tag: "a\x00b\xff"})
	s.await(db.name, caughtUp)
	require.Equal(t, []string{shelf + "a\uFFFDb\uFFFD"}, db.column(t, `SELECT concat(shelf, tag) FROM shelfd_events WHERE gtin IS NULL AND quantity IS NULL`))
	var got inbox
	got.takeJSON([]byte(db.column(t, `SELECT body FROM shelfd_events`)[0]))
	require.Equal(t, shelf, got.requireWhole(t, 1)[0].Shelf)
}

func testRestoredArchive(t *testing.T, db database) {
	destination := db.reset(100)
	backup := t.TempDir()
	s := openShop(t, t.TempDir(), "test", destination)
	s.add(10, events.Sold)
	s.status(db.name)
	require.NoError(t, s.store.Close())
	require.NoError(t, os.CopyFS(backup, os.DirFS(filepath.Dir(s.store.Path()))))
	s = openShop(t, s.store.Dir(), "test", destination).start()
	s.add(10, events.Sold)
	s.await(db.name, caughtUp)
	s.close()

	s = openShop(t, backup, "test")
	require.NoError(t, s.store.Write(t.Context(), func(tx *store.Tx) error { return tx.SetSetting("epoch", "restored") }))
	s.close()
	s = openShop(t, backup, "test", destination)
	s.add(5, events.Sold)
	s.start().await(db.name, caughtUp)
	db.require(t, 25, 75)
}

func testWrongStatement(t *testing.T, db database) {
	destination := db.reset(0)
	require.Nil(t, Probe(t.Context(), config.Default(), destination))
	destination.Statement = `UPDATE stok SET n = :quantity`
	require.Contains(t, Probe(t.Context(), config.Default(), destination).Message, "stok")
	require.Equal(t, send.CodeSetup, startShop(t, destination).await(db.name, in(queue.Blocked)).Error.Code)
}

func TestAServerThatCannotPrepareNamesTheSetting(t *testing.T) {
	t.Parallel()
	server := testrig.StartPostgres(t, testrig.NoPreparedTransactions)
	server.Exec(`CREATE DATABASE other`)
	other := strings.Replace(server.URL, "/postgres?", "/other?", 1)
	s := startShop(t, commitGroup(config.Destination{Name: "a", URL: config.URL(server.URL)}, config.Destination{Name: "b", URL: config.URL(other)})...)
	require.Contains(t, s.await("a", in(queue.Blocked)).Error.Message, "max_prepared_transactions")
}

func testEncoding(t *testing.T, pg database) {
	pg.Exec(`CREATE DATABASE latin ENCODING 'LATIN1' TEMPLATE template0`)
	latin := config.Destination{Name: "latin", URL: config.URL(strings.Replace(pg.URL, "/postgres?", "/latin?", 1))}
	require.Contains(t, Probe(t.Context(), config.Default(), latin).Fix, "UTF8")
	require.Contains(t, startShop(t, latin).await("latin", in(queue.Blocked)).Error.Message, "LATIN1")
}

func TestMySQL(t *testing.T) {
	t.Parallel()
	server := testrig.StartMySQL(t)
	server.Exec(`CREATE USER shop IDENTIFIED BY 'secret'`, `GRANT ALL ON test.* TO shop`,
		`CREATE USER clerk`, `GRANT SELECT ON test.* TO clerk`)
	rootURL := server.URL
	server.URL = strings.Replace(rootURL, "root@", "shop:secret@", 1)
	my := database{server, "my"}

	t.Run("takes each event once", func(t *testing.T) { testExactlyOnce(t, my) })
	t.Run("keeps text as text", func(t *testing.T) { testAwkwardText(t, my) })
	t.Run("blocks on a wrong statement", func(t *testing.T) { testWrongStatement(t, my) })
	t.Run("a user who cannot write fails the test", func(t *testing.T) {
		clerk := config.Destination{Name: "my", URL: config.URL(strings.Replace(rootURL, "root@", "clerk@", 1))}
		require.Contains(t, Probe(t.Context(), config.Default(), clerk).Message, "INSERT command denied")
	})
	t.Run("a lone destination is not asked for branches", func(t *testing.T) {
		survey, err := startShop(t, my.reset(0)).InDoubt(t.Context())
		require.NoError(t, err)
		require.Empty(t, survey.Unreachable)
	})
	t.Run("a group names the right that it lacks", func(t *testing.T) {
		pg := database{testrig.StartPostgres(t), "pg"}
		group := commitGroup(my.reset(10), pg.reset(10))
		require.Contains(t, Probe(t.Context(), config.Default(), group[0]).Fix, "GRANT XA_RECOVER_ADMIN")
		s := startShop(t, group...)
		s.add(3, events.Sold)
		require.Contains(t, s.await("my", in(queue.Blocked)).Error.Fix, "GRANT XA_RECOVER_ADMIN")

		server.Exec(`GRANT XA_RECOVER_ADMIN ON *.* TO shop`)
		require.NoError(t, s.Release(t.Context(), "my"))
		s.await("my", caughtUp)
		my.require(t, 3, 7)
		pg.require(t, 3, 7)
	})
}
