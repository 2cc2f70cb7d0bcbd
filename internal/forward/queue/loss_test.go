package queue

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

// lose does work, then goes on from a copy of the archive whose WAL lacks all that work stored.
func (r *rig) lose(work func()) {
	wal, err := os.Stat(r.store.Path() + "-wal")
	require.NoError(r.t, err)
	work()
	dir := r.t.TempDir()
	require.NoError(r.t, os.CopyFS(dir, os.DirFS(r.store.Dir())))
	require.NoError(r.t, os.Truncate(filepath.Join(dir, wal.Name()), wal.Size()))
	r.store = testrig.ReopenStore(r.t, dir)
}

func TestTheNumbersOfLostEventsStaySpent(t *testing.T) {
	r := newRig(t, Options{MaxBacklog: 100})
	r.add(2, events.Sold)
	r.lose(func() {
		r.add(3, events.Sold)
		require.Len(t, r.drain(), 5)
	})
	r.add(1, events.Sold)
	r.crash()
	r.crash()
	all := []string{"1:1", "2:2", "6:gap 3-5", "7:3"}
	require.Equal(t, all, describe(t, r.drain()))
	require.Zero(t, r.totals().Backlog)

	require.NoError(t, r.Rewind(t.Context(), 1))
	require.Equal(t, all[1:], describe(t, r.drain()))

	require.NoError(t, r.store.MarkAge(t.Context(), time.Hour))
	r.options.Name = "added later"
	r.crash()
	require.Equal(t, []string{"1:1", "2:2", "3:3"}, describe(t, r.drain()))
}

func TestAnOverflowKeepsTheGapOfALoss(t *testing.T) {
	r := newRig(t, Options{MaxBacklog: 10})
	r.add(1, events.Sold)
	r.lose(func() { r.add(2, events.Sold) })
	r.crash()
	r.add(20, events.Sold)
	r.trim()
	require.Equal(t, []string{"1:1", "4:gap 2-3", "5:gap 2-16", "6:17"}, describe(t, r.drain())[:4])
}
