package sqlheap_test

import (
	"database/sql"
	"testing"

	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"shelfd/internal/plumbing/sqlheap"
)

func TestALimitHoldsForOneConnectionUntilItIsLifted(t *testing.T) {
	db, err := sql.Open("sqlite", ":memory:")
	require.NoError(t, err)
	defer db.Close()
	conn, err := db.Conn(t.Context())
	require.NoError(t, err)
	defer conn.Close()
	heap, err := sqlheap.Of(conn)
	require.NoError(t, err)

	const large, small = "SELECT length(randomblob(2e6))", "SELECT length(randomblob(6e5))"
	lift := heap.Limit(1 << 20)
	_, err = conn.ExecContext(t.Context(), large)
	require.ErrorContains(t, err, "out of memory")
	_, err = db.Exec(large)
	require.NoError(t, err, "another connection")
	for range 5 {
		_, err = conn.ExecContext(t.Context(), small)
		require.NoError(t, err, "what is freed may be taken again")
	}
	lift()
	_, err = conn.ExecContext(t.Context(), large)
	require.NoError(t, err)
}
