package store

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return content
}

// scramble overwrites some pages near the end of a closed archive.
func scramble(content []byte) []byte {
	content = bytes.Clone(content)
	copy(content[len(content)-5*4096:], bytes.Repeat([]byte{0xA5}, 3*4096))
	return content
}

func filledArchive(t *testing.T) *Store {
	t.Helper()
	s := openAt(t, t.TempDir())
	require.NoError(t, s.Write(t.Context(), appendTags(slices.Repeat([]string{strings.Repeat("A", 96)}, 500)...)))
	return s
}

func TestRestoreKeepsTheOldDataAndStartsANewEpoch(t *testing.T) {
	s := openAt(t, t.TempDir())
	backup := filepath.Join(t.TempDir(), "backup.db")
	require.NoError(t, s.Write(t.Context(), appendTags("A")))
	require.NoError(t, s.Backup(t.Context(), backup))
	require.NoError(t, s.Write(t.Context(), appendTags("after the backup")))
	_, err := Restore(t.Context(), s.Dir(), backup)
	require.ErrorIs(t, err, ErrLocked)
	require.NoError(t, s.Close())

	kept, err := Restore(t.Context(), s.Dir(), backup)
	require.NoError(t, err)
	restored := openAt(t, s.Dir())
	require.NoError(t, restored.Write(t.Context(), appendTags("B")))
	records, err := restored.After(t.Context(), 0, 10)
	require.NoError(t, err)
	require.NotEqual(t, s.Epoch(), restored.Epoch())
	require.Equal(t, []string{s.Epoch() + "-1", restored.Epoch() + "-2"}, []string{records[0].ID, records[1].ID})
	require.Equal(t, []string{"A", "after the backup"}, storedTags(t, openAt(t, kept)))
}

func TestABadBackupChangesNothing(t *testing.T) {
	s := filledArchive(t)
	backup := filepath.Join(t.TempDir(), "backup.db")
	require.NoError(t, s.Backup(t.Context(), backup))
	require.ErrorContains(t, s.Backup(t.Context(), s.Path()), "own files")
	require.NoError(t, s.Close())
	foreign := filepath.Join(t.TempDir(), "foreign.db")
	require.NoError(t, execOn(foreign, "CREATE TABLE t (x)"))
	good := readFile(t, backup)
	before := readFile(t, s.Path())

	for _, content := range [][]byte{nil, []byte("gtin,name\n"), good[:len(good)/2], scramble(good), readFile(t, foreign)} {
		require.NoError(t, os.WriteFile(backup, content, 0o600))
		_, err := Restore(t.Context(), s.Dir(), backup)
		require.ErrorContains(t, err, "damaged or is not a shelfd backup")
		require.Equal(t, before, readFile(t, s.Path()))
	}
}

func TestADamagedArchiveIsNamedAndLeftAlone(t *testing.T) {
	s := filledArchive(t)
	require.NoError(t, s.Rotate(t.Context(), time.Now(), 1))
	require.NoError(t, s.Close())
	good := readFile(t, s.Path())
	backup := s.Backups()[0].Path

	for _, content := range [][]byte{{}, bytes.Repeat([]byte("junk"), 2000), good[:len(good)/2], scramble(good)} {
		require.NoError(t, os.WriteFile(s.Path(), content, 0o600))
		_, err := Open(s.Dir(), Options{})
		require.ErrorIs(t, err, ErrDamaged)
		require.ErrorContains(t, err, "shelfd restore "+backup)
		require.Equal(t, content, readFile(t, s.Path()))
	}
	_, err := Restore(t.Context(), s.Dir(), backup)
	require.NoError(t, err)
	require.Len(t, storedTags(t, openAt(t, s.Dir())), 500)
}

func TestDamageFoundWhileServingStopsWrites(t *testing.T) {
	s := filledArchive(t)
	require.NoError(t, s.writer.exec("PRAGMA wal_checkpoint(TRUNCATE)"))
	require.NoError(t, os.WriteFile(s.Path(), scramble(readFile(t, s.Path())), 0o600))
	require.ErrorIs(t, s.Verify(t.Context()), ErrDamaged)
	require.ErrorIs(t, s.Write(t.Context(), appendTags("B")), ErrDamaged)
}

func TestRotationGoesByNumberNotByDate(t *testing.T) {
	s := openAt(t, t.TempDir())
	for _, year := range []int{2030, 2029, 1970} {
		require.NoError(t, s.Rotate(t.Context(), time.Date(year, 1, 2, 0, 0, 0, 0, time.UTC), 2))
	}
	backups := s.Backups()
	require.Len(t, backups, 2)
	require.Equal(t, "shelfd-000003-1970-01-02.db", filepath.Base(backups[1].Path))
}

func TestAMigrationTakesABackupFirstAndIsAllOrNothing(t *testing.T) {
	s := filledArchive(t)
	require.NoError(t, s.Close())
	_, err := open(s.Dir(), Options{}, append(migrations(), "DELETE FROM log; SELECT broken;"))
	require.ErrorContains(t, err, "broken")
	s = openAt(t, s.Dir())
	require.Len(t, storedTags(t, s), 500)
	require.NoError(t, s.Close())

	migrated, err := open(s.Dir(), Options{}, append(migrations(), "ALTER TABLE log ADD COLUMN more TEXT;"))
	require.NoError(t, err)
	require.NoError(t, migrated.Close())
	backups, err := filepath.Glob(filepath.Join(s.Dir(), "before-format-*.db"))
	require.NoError(t, err)
	require.Len(t, backups, 1)
	_, err = Restore(t.Context(), s.Dir(), backups[0])
	require.NoError(t, err)
	require.Len(t, storedTags(t, openAt(t, s.Dir())), 500)
}
