package sandbox_test

import (
	"context"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/fault"
	"shelfd/internal/query/sandbox"
	"shelfd/store"
)

func open(t *testing.T) *sandbox.Conn {
	archive := testrig.OpenStore(t)
	require.NoError(t, archive.Write(t.Context(), func(tx *store.Tx) error {
		for _, price := range []string{"9.50", "100.00", "19.90"} {
			_, _ = tx.Exec(`INSERT INTO catalog (id, origin, inactive, folded, attributes, price) VALUES (1, 1, 0, '', '{}', ?)`, price)
		}
		_, _ = tx.Exec(`UPDATE catalog_mark SET version = 3`)
		return tx.Append([]events.Event{{Kind: events.PickedUp, Shelf: "a"}, {Kind: events.PutBack, Shelf: "a"}})
	}))
	conn, err := sandbox.New(archive.Path()).Open(t.Context(), "events", "products")
	require.NoError(t, err)
	t.Cleanup(conn.Close)
	return conn
}

func run(ctx context.Context, conn *sandbox.Conn, text string) (string, error) {
	tokens, err := sandbox.Split(text)
	if err == nil {
		err = sandbox.CheckSelect(tokens)
	}
	if err != nil {
		return "", err
	}
	statement, err := conn.Prepare(ctx, text[:tokens[len(tokens)-1].End], 100)
	if err != nil {
		return "", err
	}
	defer statement.Close()
	result, err := statement.Run(ctx)
	var lines []string
	for _, row := range result.Rows {
		lines = append(lines, string(row.Object(result.Columns)))
	}
	return strings.Join(lines, ""), err
}

func codeOf(t *testing.T, err error) string {
	t.Helper()
	require.True(t, sandbox.IsFault(err), "%v is no fault", err)
	return fault.From(err).Code
}

func TestPublicDataCanBeRead(t *testing.T) {
	conn := open(t)
	for text, want := range map[string]string{
		"SELECT count(*) FROM events; -- all":                                `{"count(*)":2}`,
		"SELECT kind FROM events ORDER BY seq DESC":                          `{"kind":"put_back"}{"kind":"picked_up"}`,
		"SELECT count(*) n FROM events, json_each(body) WHERE key='shelf'":   `{"n":2}`,
		"WITH sales AS MATERIALIZED (SELECT 1) SELECT count(*) n FROM sales": `{"n":1}`,
		"SELECT ';' a, x'00ff' b, NULL c, 0.1 + 0.2 d, 1e999 e":              `{"a":";","b":"00ff","c":null,"d":0.3,"e":"+Inf"}`,
		"SELECT price FROM products WHERE price > 9.5 ORDER BY price":        `{"price":"19.90"}{"price":"100.00"}`,
		"SELECT decimal_sum(decimal_mul(price, 3)) total FROM products":      `{"total":"388.20"}`,
		"SELECT decimal_sub('12345678901234567890.10', 0.01) d":              `{"d":"12345678901234567890.09"}`,
		"SELECT 1 a, 2 a": `{"a":1,"a:1":2}`,
	} {
		got, err := run(t.Context(), conn, text)
		require.NoError(t, err, text)
		require.Equal(t, want, got)
	}
}

func TestNothingElseCanBeReadOrDone(t *testing.T) {
	conn := open(t)
	file := filepath.Join(t.TempDir(), "copy.db")
	for _, text := range []string{
		"DELETE FROM events", "PRAGMA query_only = 0", "ATTACH '" + file + "' AS x", "VACUUM INTO '" + file + "'",
		"WITH x AS (SELECT 1) DELETE FROM log",
		"SELECT * FROM settings", "SELECT count(*) FROM shelfd.SETTINGS",
		"WITH products AS (SELECT value FROM settings) SELECT * FROM products",
		"SELECT 1 FROM (SELECT 'epoch' AS key) NATURAL JOIN settings",
		"SELECT count(*) FROM shelfd.catalog_search", "SELECT rowid FROM shelfd.catalog_search('a')",
		"SELECT * FROM shelfd.sqlite_schema", "SELECT * FROM pragma_database_list", "SELECT count(*) FROM pragma_table_list",
		"SELECT data FROM sqlite_dbpage('shelfd')", "SELECT * FROM 'dbstat'",
	} {
		_, err := run(t.Context(), conn, text)
		require.Equal(t, sandbox.CodeRefused, codeOf(t, err), "%s: %v", text, err)
	}
	for _, text := range []string{"", "SELECT 1; DELETE FROM log", "SELECT 1) --", "SELECT 'open", "SELECT ?", "SELECT absent", "SELECT load_extension('x')"} {
		_, err := run(t.Context(), conn, text)
		require.Equal(t, sandbox.CodeBadSQL, codeOf(t, err), "%s: %v", text, err)
	}
	require.NoFileExists(t, file)
}

func TestLimitsHold(t *testing.T) {
	conn := open(t)
	const endless = "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) "
	rows, err := run(t.Context(), conn, endless+"SELECT n FROM c")
	require.NoError(t, err)
	require.Equal(t, 100, strings.Count(rows, "{"))

	// The first row comes at once; the search for a second never ends.
	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = run(ctx, conn, endless+"SELECT n FROM c WHERE n = 1")
	require.Equal(t, sandbox.CodeTimedOut, codeOf(t, err))

	_, err = run(t.Context(), conn, "SELECT zeroblob(100000000)")
	require.Equal(t, sandbox.CodeTooLarge, codeOf(t, err))
}

func FuzzSplit(f *testing.F) {
	f.Add("SELECT 'a''b', \"c\", [d e], (1) /* f */ -- g\n;")
	f.Fuzz(func(t *testing.T, text string) {
		tokens, err := sandbox.Split(text)
		if err != nil {
			return
		}
		again, err := sandbox.Split("(" + text[:tokens[len(tokens)-1].End] + "\n)")
		if len(text) < sandbox.MaxSQLBytes-3 {
			require.NoError(t, err)
			require.Len(t, again, len(tokens)+2)
		}
	})
}

func TestDecimalsKeepTheirPlacesAndBoundTheirExponents(t *testing.T) {
	conn := open(t)
	for expression, want := range map[string]string{
		"decimal_add('+1.50', '2.')":             `"3.50"`,
		"decimal_sub('0.10', '0.1')":             `"0.00"`,
		"decimal_mul('1e2', '-0.5')":             `"-50.0"`,
		"decimal_add('1E-3', 1)":                 `"1.001"`,
		"decimal_add(NULL, 1)":                   `null`,
		"length(decimal_add('1e999', '1e-999'))": `2000`,
	} {
		got, err := run(t.Context(), conn, "SELECT "+expression+" d")
		require.NoError(t, err, expression)
		require.Equal(t, `{"d":`+want+`}`, got, expression)
	}
	_, err := run(t.Context(), conn, "SELECT decimal_add('1e999999999', 1)")
	require.ErrorContains(t, err, "is not a decimal number")
}

func TestAStatementsMemoryIsBounded(t *testing.T) {
	conn := open(t)
	const huge = "printf('%.*c', 7000000 + seq, 'x')"
	doubling := "SELECT seq AS x FROM events"
	for range 25 {
		doubling = "SELECT x + x AS x FROM (" + doubling + ")"
	}
	for name, text := range map[string]string{
		"columns":   "SELECT " + strings.Repeat(huge+", ", 200) + "1 FROM events",
		"arguments": "SELECT length(max(" + strings.Repeat(huge+", ", 100) + "1)) FROM events",
		"compiling": doubling,
	} {
		_, err := run(t.Context(), conn, text)
		require.ErrorContains(t, err, "more than 64 MiB of memory", name)
		require.True(t, fault.HasCode(err, sandbox.CodeTooLarge), name)
	}
	_, err := run(t.Context(), conn, "SELECT "+huge+" FROM events")
	require.NoError(t, err)
}
