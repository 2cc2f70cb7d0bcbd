package remotedb_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/fault"
	"shelfd/internal/forward"
	"shelfd/internal/remotedb"
)

const maxRowBytes = 1 << 20

// read gives a statement's rows as text, or the code of its failure.
func read(t *testing.T, url, text string, args ...any) (rows []string, code string) {
	t.Helper()
	target, err := remotedb.Parse(url)
	require.NoError(t, err)
	reader, err := target.OpenReader(remotedb.ReadOptions{MaxRowBytes: maxRowBytes, UTC: true})
	require.NoError(t, err)
	defer reader.Close()
	_, err = reader.Each(t.Context(), text, args, func(row []any) error {
		rows = append(rows, fmt.Sprintf("%.40s", row[0]))
		return nil
	})
	if err != nil {
		return nil, target.Explain(err).Code
	}
	return rows, ""
}

func requireCode(t *testing.T, want, url, text string) {
	t.Helper()
	_, code := read(t, url, text)
	require.Equal(t, want, code, "%s: %s", url, text)
}

func TestReadingAndWritingOverTLS(t *testing.T) {
	t.Parallel()
	own := testrig.NewCertificate(t)
	other := testrig.NewCertificate(t)
	mysqlOptions := []string{"--ssl-cert=" + own.CertFile, "--ssl-key=" + own.KeyFile, "--require-secure-transport=ON"}
	for name, server := range map[string]struct {
		start   func(testing.TB, ...string) *testrig.Database
		options []string
	}{
		"postgres": {testrig.StartPostgres, []string{"ssl=on", "ssl_cert_file=" + own.CertFile, "ssl_key_file=" + own.KeyFile}},
		"mariadb":  {testrig.StartMariaDB, mysqlOptions},
		"mysql":    {testrig.StartMySQL, mysqlOptions},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			db := server.start(t, server.options...)
			db.Exec("CREATE TABLE t (n int)", "INSERT INTO t VALUES (1), (2), (3), (4)")
			byAddress, _, _ := strings.Cut(db.URL, "?")
			byName := strings.Replace(byAddress, "127.0.0.1", "localhost", 1)
			const full, authorityOnly = "?sslmode=verify-full&sslrootcert=", "?sslmode=verify-ca&sslrootcert="
			trusted := byName + full + own.CertFile

			requireCode(t, "", trusted, "SELECT 1")
			requireCode(t, "", byAddress+authorityOnly+own.CertFile, "SELECT 1")
			requireCode(t, remotedb.Untrusted, byAddress+full+own.CertFile, "SELECT 1")
			requireCode(t, remotedb.Untrusted, byName+full+other.CertFile, "SELECT 1")
			requireCode(t, remotedb.Untrusted, byAddress+authorityOnly+other.CertFile, "SELECT 1")

			requireCode(t, remotedb.Denied, trusted, "DELETE FROM t")
			requireCode(t, "", trusted, "SELECT repeat('x', 900000) FROM t")
			requireCode(t, remotedb.TooLarge, trusted, "SELECT repeat('x', 900000), repeat('y', 900000)")

			probe := func(url string) *fault.Error {
				return forward.Probe(t.Context(), config.Default(), config.Destination{Name: name, URL: config.URL(url)})
			}
			require.Nil(t, probe(trusted))
			require.ErrorContains(t, probe(byName+full+other.CertFile), "certificate")
		})
	}
}

func TestAReaderLeavesNothingOnAPoolersSession(t *testing.T) {
	t.Parallel()
	pooler := testrig.StartPgBouncer(t, testrig.StartPostgres(t, "timezone=Asia/Tokyo", "datestyle=SQL,DMY"))
	pooler.Exec("CREATE TABLE t (at timestamptz)")
	for n := range 2 {
		pooler.Exec("INSERT INTO t VALUES ('2026-03-01 09:00')")
		rows, code := read(t, pooler.URL, "SELECT at::text, at FROM t WHERE at > $1", "2026-01-01")
		require.Empty(t, code)
		require.Equal(t, "2026-03-01 00:00:00+00", rows[n])
		requireCode(t, remotedb.Denied, pooler.URL, "DELETE FROM t")
	}
	left, err := pooler.Column("SELECT DISTINCT at::text FROM t UNION ALL SELECT name FROM pg_prepared_statements")
	require.NoError(t, err)
	require.Equal(t, []string{"01/03/2026 09:00:00 JST"}, left)
}

func TestAReaderStopsWhenAskedAndGoesOn(t *testing.T) {
	t.Parallel()
	target, err := remotedb.Parse(testrig.StartPostgres(t).URL)
	require.NoError(t, err)
	reader, err := target.OpenReader(remotedb.ReadOptions{MaxRowBytes: maxRowBytes})
	require.NoError(t, err)
	defer reader.Close()
	enough := errors.New("enough")
	for range 2 {
		_, err = reader.Each(t.Context(), "SELECT generate_series(1, 1e12)", nil, func([]any) error { return enough })
		require.ErrorIs(t, err, enough)
	}
}
