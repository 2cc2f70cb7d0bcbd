package maintenance_test

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/maintenance"
	"shelfd/store"
)

const day = 24 * time.Hour

var today = time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)

type rig struct {
	*maintenance.Service
	t *testing.T
}

func newRig(t *testing.T, archive *store.Store) rig {
	return rig{maintenance.New(maintenance.Options{
		Store: archive, Log: slog.New(slog.DiscardHandler),
		Archive: config.Archive{MaxAge: config.Duration{Duration: 10 * day}, MaxSize: config.Size{Bytes: 4_000_000}},
		Backup:  config.Backup{Every: config.Duration{Duration: day}, Keep: 2},
	}), t}
}

func (r rig) write(work func(*store.Tx) error) {
	require.NoError(r.t, r.Store.Write(r.t.Context(), work))
}

// add stores events of about a kilobyte, dated by a clock that was never set.
func (r rig) add(count int) {
	batch := make([]events.Event, count)
	for i := range batch {
		batch[i] = events.Event{Kind: events.Appeared, Tag: strings.Repeat("A", 400), Time: events.Time{Time: time.Unix(0, 0)}}
	}
	r.write(func(tx *store.Tx) error { return tx.Append(batch) })
}

// oldestAt tends the archive at a moment, and gives the oldest event left.
func (r rig) oldestAt(elapsed time.Duration, wall time.Time) int {
	now := events.Moment{Elapsed: elapsed, Wall: wall}
	require.NoError(r.t, r.Trim(r.t.Context(), now))
	oldest, err := r.Store.Oldest(r.t.Context())
	require.NoError(r.t, err)
	return int(oldest)
}

func TestAgeIsRunningTimeAcrossRestartsAndNeverTheClock(t *testing.T) {
	r := newRig(t, testrig.OpenStore(t))
	r.add(1500)
	require.Equal(t, 1, r.oldestAt(time.Hour, today))
	r.add(10)
	require.Equal(t, 1, r.oldestAt(2*time.Hour, today.AddDate(50, 0, 0)))
	require.Equal(t, 1, r.oldestAt(6*day, today.AddDate(-50, 0, 0)))

	r = newRig(t, r.Store)
	require.Equal(t, 1, r.oldestAt(4*day, today.AddDate(1, 0, 0)))
	require.Equal(t, 1501, r.oldestAt(4*day+90*time.Minute, today))
	require.Equal(t, 1510, r.oldestAt(100*day, today), "the newest event stays, so that seq goes on")
}

func TestSizeIsKeptExceptForUnsentEvents(t *testing.T) {
	r := newRig(t, testrig.OpenStore(t))
	r.write(func(tx *store.Tx) error { return tx.SetPosition("hq", 100) })
	r.add(8000)
	require.Equal(t, 101, r.oldestAt(0, today))
	require.True(t, r.Status().Oversize)

	r.write(func(tx *store.Tx) error { return tx.SetPosition("hq", 8000) })
	require.Less(t, r.oldestAt(0, today), 7000)
	require.False(t, r.Status().Oversize)
	require.LessOrEqual(t, r.Status().Usage.FileBytes, r.Archive.MaxSize.Bytes)
	require.FileExists(t, filepath.Join(r.Store.Dir(), "reserve"))
}

func TestBackupsAreMadeWhenDueAndRotated(t *testing.T) {
	r := newRig(t, testrig.OpenStore(t))
	newestAt := func(elapsed time.Duration) string {
		require.NoError(t, r.Protect(t.Context(), events.Moment{Elapsed: elapsed, Wall: today.Add(elapsed)}))
		backups := r.Store.Backups()
		require.LessOrEqual(t, len(backups), 2)
		return filepath.Base(backups[len(backups)-1].Path)
	}
	r.add(1)
	require.Equal(t, "shelfd-000001-2026-03-01.db", newestAt(time.Hour))
	r.add(1)
	require.Contains(t, newestAt(day), "000001")
	require.Contains(t, newestAt(2*day), "000002")
	require.Contains(t, newestAt(5*day), "000002", "nothing is new")
	r.add(1)
	require.Contains(t, newestAt(6*day), "000003")
}

func TestAFailedBackupShows(t *testing.T) {
	r := newRig(t, testrig.OpenStore(t))
	require.NoError(t, os.WriteFile(r.Store.BackupDir(), nil, 0o600))
	require.Error(t, r.Protect(t.Context(), events.Moment{Elapsed: time.Hour, Wall: today}))
	require.ErrorContains(t, r.Status().BackupFault, "backup.dir")
}
