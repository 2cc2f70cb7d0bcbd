package forward

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/forward/queue"
	"shelfd/internal/forward/spill"
	"shelfd/store"
)

const spilledEvents = 6000

// spilling is a shop whose receiver has been down for long enough to fill two disks.
type spilling struct {
	*shop
	*spill.Pool
	hq   *receiver
	dirs []string
}

func newSpilling(t *testing.T, kinds ...events.Kind) *spilling {
	s := &spilling{hq: newReceiver(t, "hq"), dirs: []string{t.TempDir(), t.TempDir()}}
	s.hq.destination.Kinds = kinds
	s.hq.answerWith(http.StatusServiceUnavailable)
	s.open(t, t.TempDir())
	for range spilledEvents / 200 {
		s.add(150, events.PickedUp)
		s.add(50, events.PutBack)
	}
	s.await("hq", in(queue.Offline))
	s.stop()
	s.start()
	s.look()
	for _, disk := range s.Disks() {
		require.Greater(t, disk.Events, int64(spilledEvents/4), disk.Dir)
	}
	return s
}

func (s *spilling) open(t testing.TB, dir string) {
	s.shop = openShop(t, dir, "test", s.hq.destination).start()
	file := config.Default()
	file.Archive.MaxSize.Bytes = 1_000_000
	file.Archive.SpillDirs = s.dirs
	s.Pool = s.NewPool(file)
}

func (s *spilling) restart() {
	s.close()
	s.open(s.t, s.store.Dir())
}

// look has retention go first, as the pool waits for it to.
func (s *spilling) look() {
	_, err := s.store.Prune(s.t.Context(), s.store.Head())
	require.NoError(s.t, err)
	require.NoError(s.t, s.Look(s.t.Context()))
}

func (s *spilling) files(disk int) []string {
	files, err := filepath.Glob(filepath.Join(s.dirs[disk], "*", "*.gz"))
	require.NoError(s.t, err)
	return files
}

// unplug leaves an empty mount point, and gives the function that plugs the disk in again.
func (s *spilling) unplug(disk int) (plugIn func()) {
	folder := filepath.Dir(s.files(disk)[0])
	away := filepath.Join(s.t.TempDir(), "away")
	require.NoError(s.t, os.Rename(folder, away))
	return func() { require.NoError(s.t, os.Rename(away, folder)) }
}

func waitsForADisk(s Status) bool { return s.Error != nil && s.Error.Code == spill.CodeUnreadable }

func TestSpilledEventsArriveInOrderAndTheirFilesGo(t *testing.T) {
	s := newSpilling(t, events.PutBack)
	usage, err := s.store.Usage(t.Context())
	require.NoError(t, err)
	require.Less(t, usage.UsedBytes, int64(1_000_000))
	s.restart()
	require.EqualValues(t, spilledEvents/4, s.status("hq").Backlog)

	s.hq.answerWith(http.StatusOK)
	for i, event := range s.hq.requireWhole(t, spilledEvents/4) {
		require.EqualValues(t, 200*(i/50)+151+i%50, event.Seq)
		require.Equal(t, "Phone", event.Product.Name)
	}
	testrig.WaitFor(t, "the files go", func() bool {
		s.look()
		return len(s.files(0))+len(s.files(1)) == 0
	})
}

func TestAGoneDiskIsNamedAndWaitedFor(t *testing.T) {
	s := newSpilling(t)
	plugIn := s.unplug(0)
	s.restart()
	s.add(1000, events.PickedUp)
	s.look()
	require.Contains(t, s.Warnings(t.Context())[0].Message, s.dirs[0])
	left, err := os.ReadDir(s.dirs[0])
	require.NoError(t, err)
	require.Empty(t, left, "nothing is written to an empty mount point")

	s.hq.answerWith(http.StatusOK)
	require.Contains(t, s.await("hq", waitsForADisk).Error.Message, s.dirs[0])
	plugIn()
	s.hq.requireWhole(t, spilledEvents+1000)
	s.look()
	require.Empty(t, s.Warnings(t.Context()))
}

// requireGapsForTheRest gives how many events gaps stood for.
func (s *spilling) requireGapsForTheRest() (lost int64) {
	s.await("hq", caughtUp)
	got, _ := s.hq.all()
	next := int64(1)
	for _, event := range got {
		if event.Kind == events.Gap {
			require.Equal(s.t, "disk_given_up", event.Reason)
			require.Equal(s.t, next, event.First)
			lost += event.Last - event.First + 1
		} else {
			require.Equal(s.t, next, event.Seq)
		}
		require.EqualValues(s.t, event.Seq, event.Delivery, "no number changes")
		next = event.Seq + 1
	}
	require.EqualValues(s.t, spilledEvents+1, next)
	require.Equal(s.t, lost, s.status("hq").Dropped)
	return lost
}

func TestADiskThatIsGivenUpLeavesGapsAndTheOthersEventsArrive(t *testing.T) {
	for disk := range 2 {
		s := newSpilling(t)
		held := s.Disks()[disk].Events
		s.unplug(disk)
		require.NoError(t, s.GiveUp(t.Context(), s.dirs[disk]))
		s.restart()
		s.look()
		require.Equal(t, spill.Abandoned, s.Disks()[disk].State)
		require.Empty(t, s.Warnings(t.Context()))
		s.hq.answerWith(http.StatusOK)
		require.Equal(t, held, s.requireGapsForTheRest())
	}
}

func TestOnlyADamagedFileIsGivenUp(t *testing.T) {
	s := newSpilling(t)
	spoilt := s.files(0)[1]
	content, err := os.ReadFile(spoilt)
	require.NoError(t, err)
	content[len(content)/2] ^= 1
	require.NoError(t, os.WriteFile(spoilt, content, 0o600))
	s.hq.answerWith(http.StatusOK)
	s.await("hq", waitsForADisk)
	s.look()
	require.Equal(t, spill.Damaged, s.Disks()[0].State)
	require.NoError(t, s.GiveUp(t.Context(), s.dirs[0]))
	require.InDelta(t, 250, s.requireGapsForTheRest(), 240)
}

func TestAStaleIndexIsRebuiltFromTheFiles(t *testing.T) {
	s := newSpilling(t)
	s.stop()
	for _, file := range s.files(0) {
		require.NoError(t, os.Rename(file, filepath.Join(filepath.Dir(s.files(1)[0]), filepath.Base(file))))
	}
	require.NoError(t, s.store.Write(t.Context(), func(tx *store.Tx) error {
		_, err := tx.Exec(`DELETE FROM spill_segments WHERE last % 3 = 0 OR first = 1`)
		return err
	}))
	s.look()
	s.restart()
	s.hq.answerWith(http.StatusOK)
	s.hq.requireWhole(t, spilledEvents)
}
