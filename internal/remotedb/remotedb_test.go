package remotedb_test

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/internal/e2e/testrig"
	"shelfd/internal/remotedb"
)

func TestBadURLsAreExplainedWithoutTheirPassword(t *testing.T) {
	for raw, want := range map[string]string{
		"oracle://u:s3cret@db/x":                     "starts with postgres://",
		"postgres://u:s3cret%zz@db/x":                "percent-encode",
		"postgres://u:12/s3cret@db/x":                "percent-encode",
		"postgres://u:s3cret@db/x?sslmode=sometimes": "sslmode",
		"mysql://u:s3cret@db":                        "names no database",
		"mysql://u:s3cret@db/x?tls=verify-ca":        "add sslrootcert",
		"mysql://u:s3cret@/x":                        "names no host",
		"mysql://u:s3cret@db/x?allowAllFiles=true":   "unknown",
		"mysql://u@db/x?password=s3cret&tls=maybe":   "tls must be",
	} {
		_, err := remotedb.Parse(raw)
		require.ErrorContains(t, err, want, raw)
		require.NotContains(t, err.Error(), "s3cret")
	}
}

func TestBind(t *testing.T) {
	for _, c := range []struct {
		dialect    remotedb.Dialect
		text, want string
		names      []string
	}{
		{remotedb.Postgres, "SELECT a::text WHERE b = :gtin OR c = :GTIN;", "SELECT a::text WHERE b = $1 OR c = $2", []string{"gtin", "gtin"}},
		{remotedb.Postgres, `SELECT ':a', ":b", $x$ :c $x$, E'\' :d', '\', :sku -- :e`, `SELECT ':a', ":b", $x$ :c $x$, E'\' :d', '\', $1 -- :e`, []string{"sku"}},
		{remotedb.MySQL, "SELECT `:a`, '\\' :b', /* :c */ :gtin # :d", "SELECT `:a`, '\\' :b', /* :c */ ? # :d", []string{"gtin"}},
	} {
		bound, err := c.dialect.Bind(c.text)
		require.NoError(t, err)
		require.Equal(t, remotedb.Statement{Text: c.want, Names: c.names}, bound)
	}
	_, err := remotedb.MySQL.Bind("SELECT 1; DELETE FROM t")
	require.ErrorContains(t, err, "more than one statement")
	_, err = remotedb.Postgres.Bind("SELECT 'open")
	require.ErrorContains(t, err, "never closed")
}

func FuzzBind(f *testing.F) {
	f.Add(`SELECT ':a', $x$ :c $x$, E'\'', :sku /* x */;`)
	f.Fuzz(func(t *testing.T, text string) {
		for _, dialect := range []remotedb.Dialect{remotedb.Postgres, remotedb.MySQL} {
			if bound, err := dialect.Bind(text); err == nil {
				require.LessOrEqual(t, len(bound.Names), strings.Count(text, ":"))
			}
		}
	})
}

func TestServersFailAlike(t *testing.T) {
	for name, start := range map[string]func(testing.TB, ...string) *testrig.Database{
		"postgres": testrig.StartPostgres, "mariadb": testrig.StartMariaDB,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := start(t)
			server.Exec("CREATE TABLE t (n int PRIMARY KEY)", "INSERT INTO t VALUES (1)")
			codeOf := func(url, statement string) string {
				target, err := remotedb.Parse(url)
				require.NoError(t, err)
				db, err := target.Open(remotedb.Options{})
				require.NoError(t, err)
				defer db.Close()
				_, err = db.Exec(statement)
				require.Error(t, err)
				fault := target.Explain(err)
				require.NotContains(t, fault.Message, "s3cret")
				return fault.Code
			}
			require.Equal(t, remotedb.NoTable, codeOf(server.URL, "SELECT * FROM absent"))
			require.Equal(t, remotedb.BadSQL, codeOf(server.URL, "SELECT absent FROM t"))
			require.Equal(t, remotedb.Duplicate, codeOf(server.URL, "INSERT INTO t VALUES (1)"))
			require.Equal(t, remotedb.BadLogin, codeOf(strings.Replace(server.URL, "@", "x:s3cret@", 1), "SELECT 1"))

			expired, cancel := context.WithDeadline(t.Context(), time.Time{})
			defer cancel()
			require.Equal(t, remotedb.TimedOut, remotedb.Classify(server.DB.PingContext(expired)))

			server.Kill()
			require.Equal(t, remotedb.Unreachable, codeOf(server.URL, "SELECT 1"))
			server.Restart()
			kept, err := server.Column("SELECT n FROM t")
			require.NoError(t, err)
			require.Equal(t, []string{"1"}, kept)
		})
	}
}
