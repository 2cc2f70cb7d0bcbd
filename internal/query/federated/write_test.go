package federated_test

import (
	"database/sql"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/forward/twophase"
	"shelfd/internal/plumbing/child"
	"shelfd/internal/query/federated"
	"shelfd/internal/query/sandbox"
	"shelfd/internal/remotedb/wrapper"
	"shelfd/store"
)

// TestMain lets the test binary be its own child, as shelfd is.
func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == child.Command {
		if err := wrapper.Serve(os.Stdin, os.Stdout); err != nil {
			fmt.Fprintln(os.Stderr, "shelfd:", err)
		}
		return
	}
	m.Run()
}

// shop has one writable source for each kind of server.
type shop struct {
	engine  *federated.Engine
	writer  *federated.Writer
	servers map[string]*testrig.Database
}

func openShop(t *testing.T, servers map[string]*testrig.Database, more ...config.Source) shop {
	sources := more
	for name, server := range servers {
		sources = append(sources, config.Source{
			Name: name, URL: config.URL(server.URL), Writable: true, Isolate: name != "mysql",
			Tables: strings.Fields("stock keyed loose kinds plain shown lines big small wide"),
		})
	}
	archive := testrig.OpenStore(t)
	var sales []events.Event
	for _, n := range []int{1, 1, 2} {
		sales = append(sales, events.Event{Kind: events.Sold, Quantity: n, Product: &events.Product{GTIN: gtin(n)}})
	}
	require.NoError(t, archive.Write(t.Context(), func(tx *store.Tx) error { return tx.Append(sales) }))
	engine, err := federated.New(sandbox.New(archive.Path()), func() []config.Source { return sources })
	require.NoError(t, err)
	return shop{engine, federated.NewWriter(engine, archive, twophase.New(archive), slog.Default()), servers}
}

func (s shop) try(t *testing.T, script string, dryRun bool) (federated.WriteAnswer, error) {
	request := federated.WriteRequest{SQL: script, DryRun: dryRun, Timeout: config.Duration{Duration: time.Minute}}
	return s.writer.Write(t.Context(), request, "admin")
}

func (s shop) write(t *testing.T, script string) federated.WriteAnswer {
	t.Helper()
	answer, err := s.try(t, script, false)
	require.NoError(t, err, script)
	return answer
}

func (s shop) refuses(t *testing.T, script, message string) {
	t.Helper()
	_, err := s.try(t, script, false)
	require.ErrorContains(t, err, message, script)
}

func (s shop) execEverywhere(statements ...string) {
	for _, server := range s.servers {
		server.Exec(statements...)
	}
}

func (s shop) requireEverywhere(t *testing.T, query string, want ...string) {
	t.Helper()
	for name, server := range s.servers {
		got, err := server.Column(query)
		require.NoError(t, err)
		require.Equal(t, want, got, name)
	}
}

// everywhere repeats a statement for each source, whose name stands for the @.
func everywhere(statement string) (script string) {
	for _, name := range []string{"pg", "maria", "mysql"} {
		script += strings.ReplaceAll(statement, "@", name) + ";\n"
	}
	return script
}

func TestWritesAndPlans(t *testing.T) {
	t.Parallel()
	s := openShop(t, map[string]*testrig.Database{
		"pg": testrig.StartPostgres(t), "maria": testrig.StartMariaDB(t, "--sql-mode="), "mysql": testrig.StartMySQL(t),
	})
	s.execEverywhere("CREATE TABLE stock (gtin varchar(14) PRIMARY KEY, n int CHECK (n >= 0), note varchar(5) DEFAULT 'new')")
	for _, each := range []struct {
		name string
		run  func(*testing.T, shop)
	}{
		{"all sources commit or none", testAtomicity},
		{"a mistake changes nothing", testMistakes},
		{"another program's change is not lost", testLocks},
		{"values keep their meaning", testValues},
		{"results are those of a local table", testWritesAgainstLocal},
		{"rights", testRights},
		{"plans follow the statistics", testPlans},
		{"a child holds as many rows as a statement may fetch", testChildMemory},
	} {
		t.Run(each.name, func(t *testing.T) { each.run(t, s) })
	}
}

const stockCounts = "SELECT concat(n, note) FROM stock ORDER BY gtin"

func testAtomicity(t *testing.T, s shop) {
	script := everywhere("INSERT INTO @.stock (gtin, n) SELECT DISTINCT gtin, 10 FROM events") + everywhere(`UPDATE @.stock
		SET n = n - e.sold FROM (SELECT gtin, sum(quantity) AS sold FROM events GROUP BY 1) e WHERE e.gtin = stock.gtin`)
	answer, err := s.try(t, script, true)
	require.NoError(t, err)
	require.Equal(t, federated.Change{Verb: federated.Update, Source: "mysql", Table: "stock", Rows: 2}, answer.Changes[5])
	s.requireEverywhere(t, stockCounts)

	require.Equal(t, 2, s.write(t, script).Phases)
	s.requireEverywhere(t, stockCounts, "8new", "8new")
	for name := range s.servers {
		s.refuses(t, everywhere("UPDATE @.stock SET n = n + 1")+"UPDATE "+name+".stock SET n = -1", "statement 4: source "+name)
		alone := s.write(t, everywhere("DELETE FROM @.stock WHERE n > 99")+"UPDATE "+name+".stock SET note = 'x'")
		require.Equal(t, 1, alone.Phases, "sources in which nothing changed take no part")
	}
	s.requireEverywhere(t, stockCounts, "8x", "8x")

	s.servers["pg"].Exec("CREATE TABLE lines (gtin text REFERENCES stock DEFERRABLE INITIALLY DEFERRED)")
	const orphan = "INSERT INTO pg.lines VALUES ('none')"
	s.refuses(t, orphan, "nothing was changed: source pg")
	s.refuses(t, everywhere("UPDATE @.stock SET n = 0")+orphan, "nothing was changed: source pg")
	_, err = s.try(t, orphan, true)
	require.ErrorContains(t, err, "foreign key", "a dry run meets a deferred constraint")
	s.requireEverywhere(t, stockCounts, "8x", "8x")
}

func testMistakes(t *testing.T, s shop) {
	for name := range s.servers {
		for statement, message := range map[string]string{
			"UPDATE @.stock SET n = sum(e.quantity) FROM events e WHERE e.gtin = stock.gtin": "misuse of aggregate",
			"UPDATE @.stock SET n = e.seq FROM events e WHERE e.gtin = stock.gtin":           "would get both",
			"UPDATE @.stock SET n = (SELECT count(*) FROM commit_decisions)":                 "not allowed",
			"UPDATE @.stock SET n = 6.5":             "cannot take 6.5",
			"UPDATE @.stock SET n = 'many'":          "source " + name,
			"UPDATE @.stock SET note = 'too long'":   "too long",
			"UPDATE @.stock SET m = 1":               "has no column m",
			"UPDATE @.stock SET n = 1 WHER n = 2":    "syntax error",
			`DELETE FROM @.stock WHERE "m" <> 1`:     "no such column",
			"DELETE FROM @.stock WHERE true LIMIT 1": "syntax error",
			"INSERT INTO @.stock VALUES ('a', 1)":    "has 2 values for 3 columns",
		} {
			s.refuses(t, strings.ReplaceAll(statement, "@", name), message)
		}
	}
	s.requireEverywhere(t, stockCounts, "8x", "8x")
	for _, name := range []string{"maria", "mysql"} {
		s.servers[name].Exec("CREATE TABLE plain (n int) ENGINE = MyISAM", "CREATE VIEW shown AS SELECT * FROM plain")
		s.refuses(t, "INSERT INTO "+name+".plain VALUES (1)", "cannot roll back")
		s.refuses(t, "INSERT INTO "+name+".shown VALUES (1)", "is a view")
	}
}

func testLocks(t *testing.T, s shop) {
	for name, server := range s.servers {
		till, err := server.DB.Begin()
		require.NoError(t, err)
		_, err = till.Exec("UPDATE stock SET n = n - 1")
		require.NoError(t, err)
		written := make(chan error)
		go func() {
			_, err := s.try(t, "UPDATE "+name+".stock SET n = n + 10", false)
			written <- err
		}()
		waiting := "SELECT 1 FROM information_schema.processlist WHERE info LIKE '%FOR UPDATE'"
		if name == "pg" {
			waiting = "SELECT 1 FROM pg_locks WHERE NOT granted"
		}
		testrig.WaitFor(t, "the write waits", func() bool {
			found, _ := server.Column(waiting)
			return len(found) > 0
		})
		require.NoError(t, till.Commit())
		require.NoError(t, <-written)
	}
	s.requireEverywhere(t, stockCounts, "17x", "17x")
}

func testValues(t *testing.T, s shop) {
	const shared = "d decimal(30,2), f float8, ok boolean, day date, s varchar(20), "
	s.servers["pg"].Exec("CREATE TABLE kinds (" + shared + "at timestamptz PRIMARY KEY, raw bytea)")
	for _, name := range []string{"maria", "mysql"} {
		s.servers[name].Exec("CREATE TABLE kinds (" + shared + "at datetime(6) PRIMARY KEY, raw blob) CHARSET utf8mb4")
	}
	s.write(t, everywhere(`INSERT INTO @.kinds VALUES
		('12345678901234567890.10', 19.99, true, '2026-03-01', '緑茶''); --\', '2026-03-01T19:15:04.123456+09:00', x'00ff'),
		(0.1 + 0.2, NULL, false, NULL, 0.1 + 0.2, '2026-03-02', x'')`))
	s.write(t, everywhere("UPDATE @.kinds SET d = decimal_add(d, '0.01'), raw = raw"))
	for name := range s.servers {
		rows, _ := ask(t, s.engine, "SELECT d, f, ok, day, s, at, quote(raw) FROM "+name+".kinds ORDER BY at")
		require.Equal(t, []string{
			`12345678901234567890.11,19.99,1,2026-03-01,緑茶'); --\,2026-03-01T10:15:04.123Z,X'00FF'`,
			"0.31,,0,,0.3,2026-03-02T00:00:00.000Z,X''",
		}, rows, name)
	}
}

// testWritesAgainstLocal runs random statements on a table with a key, and on one whose rows repeat.
func testWritesAgainstLocal(t *testing.T, s shop) {
	local, err := sql.Open("sqlite", ":memory:")
	require.NoError(t, err)
	defer local.Close()
	local.SetMaxOpenConns(1)
	tables := []string{"CREATE TABLE keyed (id int PRIMARY KEY, s varchar(9), n int)", "CREATE TABLE loose (id int, s varchar(9), n int)"}
	s.execEverywhere(tables...)
	_, err = local.Exec(strings.Join(tables, ";"))
	require.NoError(t, err)

	dice := rand.New(rand.NewPCG(3, 4))
	pick := func(among ...string) string { return among[dice.IntN(len(among))] }
	text := func() string { return pick("'tea'", "'Tea'", "'tea '", "'7'", "''", "NULL") }
	condition := func() string {
		return pick("t.s = "+text(), "t.s IS "+text(), "t.n > 3", "t.n IS NULL", "t.id % 3 = 0", "t.id IN (SELECT n FROM @.keyed)")
	}
	for round := range 20 {
		table := "@." + pick("keyed", "loose")
		where := " WHERE " + condition() + pick("", " OR "+condition(), " AND "+condition())
		statement := pick(
			"UPDATE "+table+" AS t SET n = coalesce(n, 0) + 1000, s = "+text()+where,
			"UPDATE "+table+" AS t SET (s, n) = (SELECT upper(t.s), t.n IS DISTINCT FROM 2)"+where,
			"WITH c (id, m) AS (VALUES (1, 5), (4, 6), (4, 6)) UPDATE "+table+" AS t SET n = c.m FROM c WHERE c.id = t.id",
			"DELETE FROM "+table+" AS t"+where)
		if round%5 == 0 {
			statement = fmt.Sprintf(`INSERT INTO @.keyed VALUES (%d, %s, 2), (%d, %s, NULL), (%d, %s, 4);
				INSERT INTO @.loose SELECT * FROM @.keyed WHERE id >= %[1]d UNION ALL SELECT * FROM @.keyed WHERE id = %[1]d`,
				round, text(), round+1, text(), round+4, text())
		}
		_, err := local.Exec(strings.ReplaceAll(statement, "@.", ""))
		require.NoError(t, err, statement)
		s.write(t, everywhere(statement))
		for _, name := range []string{"keyed", "loose"} {
			query := "SELECT concat(id, '|', coalesce(s, 'null'), '|', coalesce(n, -1)) FROM " + name + " ORDER BY id"
			want, err := (&testrig.Database{DB: local}).Column(query)
			require.NoError(t, err)
			s.requireEverywhere(t, query, want...)
		}
	}
	// With no key, MySQL's collation would take both rows for the one.
	s.servers["mysql"].Exec("INSERT INTO loose VALUES (99, 'jam', 1), (99, 'JAM', 1)")
	s.refuses(t, "DELETE FROM mysql.loose WHERE s = 'jam'", "give the table a primary key")
}

func testRights(t *testing.T, s shop) {
	mysql := s.servers["mysql"]
	mysql.Exec("CREATE USER clerk", "GRANT SELECT, UPDATE ON test.stock TO clerk")
	limited := openShop(t, map[string]*testrig.Database{"pg": s.servers["pg"]}, config.Source{
		Name: "depot", URL: config.URL(strings.Replace(mysql.URL, "root@", "clerk@", 1)), Tables: []string{"stock"}, Writable: true,
	})
	limited.write(t, "UPDATE depot.stock SET n = n")
	limited.refuses(t, "UPDATE pg.stock SET n = 0; UPDATE depot.stock SET n = 0", "GRANT XA_RECOVER_ADMIN")
	s.requireEverywhere(t, stockCounts, "17x", "17x")
}

func testPlans(t *testing.T, s shop) {
	const bigRows = 20_000
	s.execEverywhere("CREATE TABLE big (id int PRIMARY KEY, code int, active int)", "CREATE TABLE small (id int PRIMARY KEY, code int)")
	counting := "WITH RECURSIVE c (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c WHERE n < %d) "
	s.write(t, everywhere(fmt.Sprintf(counting, bigRows)+"INSERT INTO @.big SELECT n, n, 1 FROM c")+
		everywhere(fmt.Sprintf(counting, 100)+"INSERT INTO @.small SELECT n, n FROM c"))
	check := func() {
		for _, pair := range [][2]string{{"pg", "maria"}, {"maria", "mysql"}, {"mysql", "pg"}} {
			big := pair[0] + ".big b"
			small := pair[1] + ".small s"
			for _, from := range []string{big + " JOIN " + small, small + " JOIN " + big} {
				for _, on := range []string{" USING (id)", " USING (code)", " USING (id) WHERE b.active = 1", " USING (id) LEFT JOIN events ON seq = s.id"} {
					rows, sent := ask(t, s.engine, "SELECT count(*) FROM "+from+on)
					require.Equal(t, []string{"100"}, rows)
					require.Len(t, sent, 2, from+on)
					require.Equal(t, 200, sent[0].Rows+sent[1].Rows, from+on)
					require.InEpsilon(t, bigRows, sent[1].TableRows, 0.5, from+on)
				}
			}
			_, sent := ask(t, s.engine, "SELECT count(*) FROM "+big+" JOIN events ON b.id = seq WHERE b.active = 1")
			require.Equal(t, []int64{3, 3}, []int64{int64(sent[0].Rows), sent[0].EstimatedRows})
		}
	}
	check()
	s.servers["pg"].Exec("ANALYZE")
	s.servers["maria"].Exec("ANALYZE TABLE big, small")
	s.servers["mysql"].Exec("ANALYZE TABLE big, small")
	check()
}

func testChildMemory(t *testing.T, s shop) {
	s.servers["pg"].Exec("CREATE VIEW wide AS SELECT n, repeat('x', 1 << 20) AS s FROM generate_series(1, 70) n")
	rows, _ := ask(t, s.engine, "SELECT sum(length(s)) >> 20 FROM pg.wide WHERE n <= 63")
	require.Equal(t, []string{"63"}, rows)
	_, err := s.engine.Query(t.Context(), federated.Request{SQL: "SELECT max(s) FROM pg.wide", Timeout: config.Duration{Duration: time.Minute}})
	require.ErrorContains(t, err, "more than 64 MiB")
}
