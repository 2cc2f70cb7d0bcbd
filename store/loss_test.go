package store

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// crashed gives a copy of an open archive's directory, which is what kill -9 leaves.
func crashed(t *testing.T, s *Store) (dir string) {
	t.Helper()
	dir = t.TempDir()
	require.NoError(t, os.CopyFS(dir, os.DirFS(s.Dir())))
	return dir
}

func twentyCommits(t *testing.T) *Store {
	t.Helper()
	dir := t.TempDir()
	require.NoError(t, openAt(t, dir).Close())
	s := openAt(t, dir)
	for n := range 20 {
		require.NoError(t, s.Write(t.Context(), appendTags(fmt.Sprint(n))))
	}
	return s
}

func editFile(t *testing.T, path string, edit func([]byte) []byte) {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, edit(content), 0o600))
}

func TestADamagedWALIsALossAndStartsAnEpoch(t *testing.T) {
	before := twentyCommits(t)
	for name, damage := range map[string]func([]byte) []byte{
		"header":      func(wal []byte) []byte { wal[17] ^= 0xff; return wal },
		"middle":      func(wal []byte) []byte { wal[len(wal)/2] ^= 0xff; return wal },
		"last commit": func(wal []byte) []byte { wal[len(wal)-1] ^= 0xff; return wal },
		"cut short":   func(wal []byte) []byte { return wal[:len(wal)/3] },
	} {
		t.Run(name, func(t *testing.T) {
			dir := crashed(t, before)
			editFile(t, filepath.Join(dir, "shelfd.db-wal"), damage)
			after := openAt(t, dir)
			loss, lost := after.LastLoss()
			require.True(t, lost)
			require.Equal(t, 20-after.Head(), loss.Events())
			require.NotEqual(t, before.Epoch(), after.Epoch())
			require.Equal(t, after.Epoch(), after.Lineage())

			again := openAt(t, crashed(t, after))
			remembered, _ := again.LastLoss()
			require.Equal(t, loss, remembered)
			require.Equal(t, after.Epoch(), again.Epoch())
		})
	}
}

func TestOnlyAPowerCutStartsAnEpochWithoutALoss(t *testing.T) {
	before := twentyCommits(t)
	require.Equal(t, before.Epoch(), openAt(t, crashed(t, before)).Epoch())

	for _, left := range [][]byte{testimony{Head: 3, Boot: bootID{'x'}}.encode(), []byte("torn")} {
		dir := crashed(t, before)
		editFile(t, filepath.Join(dir, "shelfd.db-head"), func([]byte) []byte { return left })
		after := openAt(t, dir)
		_, lost := after.LastLoss()
		require.False(t, lost)
		require.NotEqual(t, before.Epoch(), after.Epoch())
		require.Equal(t, before.Lineage(), after.Lineage())
	}

	require.NoError(t, before.Close())
	said, err := readTestimony(before.Path() + witnessSuffix)
	require.NoError(t, err)
	require.Equal(t, testimony{Head: 20}, said, "a clean stop holds in any later boot")
}

func TestARestoreOrAFreshStartIsNoLoss(t *testing.T) {
	s := twentyCommits(t)
	backup := filepath.Join(t.TempDir(), "backup.db")
	require.NoError(t, s.Backup(t.Context(), backup))
	require.NoError(t, s.Write(t.Context(), appendTags("later")))
	require.NoError(t, s.Close())

	_, err := Restore(t.Context(), s.Dir(), backup)
	require.NoError(t, err)
	restored := openAt(t, s.Dir())
	_, lost := restored.LastLoss()
	require.False(t, lost)
	require.NotEqual(t, s.Lineage(), restored.Lineage())
	require.NoError(t, restored.Close())

	require.NoError(t, os.Remove(s.Path()))
	_, lost = openAt(t, s.Dir()).LastLoss()
	require.False(t, lost)
}
