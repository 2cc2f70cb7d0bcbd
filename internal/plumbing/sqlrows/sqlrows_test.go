package sqlrows_test

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"shelfd/internal/plumbing/sqlrows"
)

func TestABatchOfAnyLengthIsWrittenInOrder(t *testing.T) {
	db, err := sql.Open("sqlite", ":memory:")
	require.NoError(t, err)
	defer db.Close()
	db.SetMaxOpenConns(1)
	for _, length := range []int64{0, 1, 8, 49, 50, 117} {
		_, err := db.Exec(`DROP TABLE IF EXISTS t; CREATE TABLE t (n, nonzero CHECK (nonzero IS nullif(n, 0)))`)
		require.NoError(t, err)
		var want, got []int64
		batch := sqlrows.NewBatch(`INSERT INTO t VALUES ROWS`)
		for n := range length {
			batch.Add(n, sqlrows.OrNull(n))
			want = append(want, n)
		}
		require.NoError(t, batch.Exec(db))

		scan := func(rows *sql.Rows) error {
			got = append(got, 0)
			return rows.Scan(&got[len(got)-1])
		}
		query := `SELECT n FROM t WHERE n` + sqlrows.InList + ` ORDER BY rowid`
		require.NoError(t, sqlrows.Each(t.Context(), db, query, scan, sqlrows.JSONList(want)))
		require.Equal(t, want, got)
	}
}
