package testrig

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/store"
)

// OpenStore opens a new archive, for the site "test", that closes with the test.
func OpenStore(t testing.TB) *store.Store {
	t.Helper()
	return ReopenStore(t, t.TempDir())
}

// ReopenStore is OpenStore on a given data directory.
func ReopenStore(t testing.TB, dir string) *store.Store {
	t.Helper()
	archive, err := store.Open(dir, store.Options{Site: "test"})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, archive.Close()) })
	return archive
}
