package federated_test

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/fault"
	"shelfd/internal/query/federated"
	"shelfd/internal/query/sandbox"
	"shelfd/internal/remotedb"
	"shelfd/store"
)

const eventCount = 2500

func gtin(n int) string { return fmt.Sprintf("%014d", n) }

func newEngine(t *testing.T, sources ...config.Source) *federated.Engine {
	archive := testrig.OpenStore(t)
	batch := []events.Event{{Kind: events.ReaderUp}}
	for n := range eventCount {
		batch = append(batch, events.Event{Kind: events.Appeared, Product: &events.Product{GTIN: gtin(n)}})
	}
	require.NoError(t, archive.Write(t.Context(), func(tx *store.Tx) error { return tx.Append(batch) }))
	engine, err := federated.New(sandbox.New(archive.Path()), func() []config.Source { return sources })
	require.NoError(t, err)
	return engine
}

// ask gives the rows as "a,b" and what the sources were sent.
func ask(t *testing.T, engine *federated.Engine, text string) (rows []string, sent []federated.Sent) {
	t.Helper()
	answer, err := engine.Query(t.Context(), federated.Request{SQL: text, Timeout: config.Duration{Duration: time.Minute}})
	require.NoError(t, err, text)
	for _, row := range answer.Rows {
		rows = append(rows, strings.Join(row.Texts(), ","))
	}
	return rows, answer.Sent
}

func TestFederation(t *testing.T) {
	postgres := testrig.StartPostgres(t)
	maria := testrig.StartMariaDB(t)
	var values []string
	for n := range 4000 {
		values = append(values, fmt.Sprintf("('%s', %d, %d.50)", gtin(n), n, n))
	}
	for _, server := range []*testrig.Database{postgres, maria} {
		server.Exec("CREATE TABLE costs (gtin varchar(14) PRIMARY KEY, n bigint, cost decimal(12,2))", "INSERT INTO costs VALUES "+strings.Join(values, ","))
	}
	tables := []string{"costs", "kinds", "mixed", "absent"}
	engine := newEngine(t,
		config.Source{Name: "pg", URL: config.URL(postgres.URL), Tables: append(tables, "sales.Odd Name")},
		config.Source{Name: "my", URL: config.URL(maria.URL), Tables: tables})

	t.Run("join keys are fetched in bulk", func(t *testing.T) {
		rows, sent := ask(t, engine, "SELECT count(*), sum(p.n), decimal_sum(m.cost) FROM events JOIN pg.costs p USING (gtin) JOIN my.costs m USING (gtin)")
		require.Equal(t, []string{"2500,3123750,3125000.00"}, rows)
		require.Len(t, sent, 6)
		for _, each := range sent {
			require.LessOrEqual(t, each.Rows, 1000)
		}
		rows, sent = ask(t, engine, "SELECT count(c.n), count(*) FROM events e LEFT JOIN my.costs c ON c.n = e.gtin AND c.n < 10")
		require.Equal(t, []string{"10,2501"}, rows)
		require.Len(t, sent, 3)
	})

	t.Run("filters, columns and limits are pushed down", func(t *testing.T) {
		rows, sent := ask(t, engine, "SELECT gtin FROM pg.costs WHERE cost > 9.5 ORDER BY cost LIMIT 2 OFFSET 1")
		require.Equal(t, []string{gtin(11), gtin(12)}, rows)
		require.Len(t, sent, 1)
		require.Equal(t, `SELECT "gtin", "cost" FROM "costs" WHERE "cost" > 9.5 ORDER BY "cost" NULLS FIRST LIMIT 3`, sent[0].SQL)
		_, sent = ask(t, engine, "SELECT n FROM my.costs WHERE gtin = 'x'' OR 1=1' LIMIT 5")
		require.Equal(t, "SELECT `gtin`, `n` FROM `costs` WHERE `gtin` IN (?) LIMIT 5", sent[0].SQL)
		require.Equal(t, []string{"x' OR 1=1"}, sent[0].Arguments)
	})

	t.Run("a recursion ends by fetching the table", func(t *testing.T) {
		rows, sent := ask(t, engine, "WITH RECURSIVE c(k) AS (SELECT 0 UNION ALL SELECT n FROM c JOIN pg.costs ON n = k + 1) SELECT max(k) FROM c")
		require.Equal(t, []string{"3999"}, rows)
		require.Less(t, len(sent), 12)
	})

	t.Run("types and character sets are converted", func(t *testing.T) {
		postgres.Exec(
			`CREATE TABLE kinds AS SELECT 12345678901234567890.10 d, 19.99::real f, true b, 'ab'::char(5) c, '2026-03-01'::date AS day,
				'2026-03-01 19:15:04.12+09'::timestamptz t, '\x00ff'::bytea raw, '{"a": 1}'::jsonb j, NULL::int AS nothing`,
			`CREATE SCHEMA sales`, `CREATE VIEW sales."Odd Name" AS SELECT 1 AS "a ""b"`)
		maria.Exec(
			`CREATE TABLE kinds (d decimal(30,2), f float, b bit(1), l varchar(9) CHARSET latin1, s varchar(9) CHARSET sjis, day date,
				t datetime(6), raw varbinary(2), big bigint unsigned, y year)`,
			`INSERT INTO kinds VALUES (12345678901234567890.10, 19.99, 1, 'crème', '緑茶', '2026-03-01', '2026-03-01 10:15:04.12', x'00ff', 18446744073709551615, 2026)`)
		rows, _ := ask(t, engine, "SELECT * FROM pg.kinds WHERE b = 1 AND c = 'ab' AND t >= '2026-03-01T10:15'")
		require.Equal(t, []string{`12345678901234567890.10,19.99,1,ab,2026-03-01,2026-03-01T10:15:04.120Z,00ff,{"a": 1},`}, rows)
		rows, _ = ask(t, engine, "SELECT * FROM my.kinds WHERE s = '緑茶' AND l IN ('crème', '緑茶') AND day = '2026-03-01'")
		require.Equal(t, []string{"12345678901234567890.10,19.99,1,crème,緑茶,2026-03-01,2026-03-01T10:15:04.120Z,00ff,18446744073709551615,2026"}, rows)
		rows, _ = ask(t, engine, `SELECT "a ""b" FROM PG."odd name"`)
		require.Equal(t, []string{"1"}, rows)
	})

	t.Run("results are those of a local table", func(t *testing.T) { compareWithLocal(t, engine, postgres, maria) })

	t.Run("errors name the source", func(t *testing.T) {
		_, err := engine.Query(t.Context(), federated.Request{SQL: "SELECT * FROM my.absent"})
		requireSourceError(t, err, "my", remotedb.NoTable)
		_, err = engine.Query(t.Context(), federated.Request{SQL: "WITH x AS (SELECT 1) DELETE FROM pg.costs"})
		require.ErrorContains(t, err, "not allowed")
		postgres.Kill()
		_, err = engine.Query(t.Context(), federated.Request{SQL: "SELECT * FROM pg.costs"})
		requireSourceError(t, err, "pg", remotedb.Unreachable)
		rows, _ := ask(t, engine, "SELECT count(*) FROM my.costs")
		require.Equal(t, []string{"4000"}, rows)
	})

	t.Run("the deadline holds against a slow table", func(t *testing.T) {
		maria.Exec("CREATE VIEW absent AS SELECT sleep(600) AS n")
		_, err := engine.Query(t.Context(), federated.Request{SQL: "SELECT * FROM my.absent", Timeout: config.Duration{Duration: time.Second}})
		requireSourceError(t, err, "my", remotedb.TimedOut)
	})
}

func requireSourceError(t *testing.T, err error, source string, class string) {
	t.Helper()
	require.True(t, fault.HasCode(err, "source_"+class), "%v", err)
	require.ErrorContains(t, err, "source "+source+":")
}

// compareWithLocal runs random statements over values on which the three engines disagree.
func compareWithLocal(t *testing.T, engine *federated.Engine, servers ...*testrig.Database) {
	dice := rand.New(rand.NewPCG(1, 2))
	pick := func(among ...string) string { return among[dice.IntN(len(among))] }
	texts := []string{"'tea'", "'Tea'", "'tea '", "'thé'", "'the'", "'007'", "'7'", "''", "NULL"}
	var rows []string
	for id := range 60 {
		rows = append(rows, fmt.Sprintf("(%d, %s, %s, %s)", id, pick(texts...), pick("-1", "0", "7", "12", "NULL"), pick("'2026-02-28'", "'2026-03-01'", "NULL")))
	}
	insert := "INSERT INTO mixed VALUES " + strings.Join(rows, ",")
	for _, server := range servers {
		server.Exec("CREATE TABLE mixed (id int, s varchar(9), n smallint, day date)", insert)
	}
	local, err := sql.Open("sqlite", ":memory:")
	require.NoError(t, err)
	defer local.Close()
	_, err = local.Exec("CREATE TABLE mixed (id INTEGER, s TEXT, n INTEGER, day TEXT); " + insert)
	require.NoError(t, err)

	condition := func() string {
		value := pick(append(texts, "7", "6.5", "100000", "'2026-03-01'", "'2026-03-01T10'", "'2026'")...)
		return pick("a.s", "a.n", "a.day") + pick(
			" = "+value, " = "+value, " > "+value, " <= "+value, " <> "+value, " IS "+value, " IS NOT NULL",
			" IN (7, 'tea', "+value+")", " LIKE 'T%'", " LIKE 'th_'", " = "+value+" COLLATE NOCASE")
	}
	for range 120 {
		where := " WHERE " + condition() + pick("", " AND "+condition(), " OR "+condition())
		text := pick(
			"SELECT a.s FROM % a"+where,
			"SELECT a.id FROM % a"+where+" ORDER BY a.id DESC LIMIT 3",
			"SELECT a.n FROM % a"+where+" ORDER BY a.n LIMIT 4 OFFSET 1",
			"SELECT count(*) FROM % a "+pick("JOIN", "LEFT JOIN", "FULL JOIN")+" % b ON "+pick("a.s = b.s", "a.s = b.n", "a.n < b.n")+where)
		want, err := (&testrig.Database{DB: local}).Column(strings.ReplaceAll(text, " % ", " mixed "))
		require.NoError(t, err)
		slices.Sort(want)
		for _, table := range []string{" pg.mixed ", " my.mixed "} {
			got, sent := ask(t, engine, strings.ReplaceAll(text, " % ", table))
			slices.Sort(got)
			require.Equal(t, want, got, "%s\n%v", text, sent)
		}
	}
}

func TestASilentServerCannotOutlastTheDeadline(t *testing.T) {
	silent, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	for _, scheme := range []string{"postgres", "mysql"} {
		url := config.URL(scheme + "://shop:s3cret@" + silent.Addr().String() + "/db")
		engine := newEngine(t, config.Source{Name: "erp", URL: url, Tables: []string{"t"}})
		_, err = engine.Query(t.Context(), federated.Request{SQL: "SELECT * FROM erp.t", Timeout: config.Duration{Duration: time.Second}})
		requireSourceError(t, err, "erp", remotedb.TimedOut)
		require.NotContains(t, err.Error(), "s3cret")
	}
}

func TestRowLimit(t *testing.T) {
	answer, err := newEngine(t).Query(t.Context(), federated.Request{SQL: "SELECT seq FROM events", Limit: 5})
	require.NoError(t, err)
	require.True(t, answer.Truncated)
	require.Len(t, answer.Rows, 5)
}
