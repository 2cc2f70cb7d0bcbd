package spill

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/store"
)

// fullArchive gives a pool whose archive holds 2,000 unsent events too many.
func fullArchive(t *testing.T, dirs ...string) *Pool {
	archive, err := store.Open(t.TempDir(), store.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, archive.Close()) })
	require.NoError(t, archive.Write(t.Context(), func(tx *store.Tx) error {
		_ = tx.SetPosition("queue", 0)
		_ = tx.SetPosition("reports", 1500)
		return tx.Append(make([]events.Event, 2000))
	}))
	return New(Options{Log: NewLog(archive), Dirs: dirs, MaxSize: 200_000, Followers: "queue", Logger: slog.New(slog.DiscardHandler)})
}

func TestAnUnmountedOrAbsentDiskIsNeverWrittenTo(t *testing.T) {
	unmounted, good := t.TempDir(), t.TempDir()
	p := fullArchive(t, unmounted, filepath.Join(unmounted, "absent"), good)
	p.mounts = func() mounts { return mounts{wanted: []string{unmounted}} }
	require.NoError(t, p.Look(t.Context()))
	written, err := os.ReadDir(unmounted)
	require.NoError(t, err)
	require.Empty(t, written)
	require.Len(t, p.Warnings(t.Context()), 2)
	require.InDelta(t, 1450, p.Disks()[2].Events, 50, "events that the reports still need stay")

	p.mounts = func() mounts { return mounts{wanted: []string{unmounted}, present: []string{unmounted}} }
	require.NoError(t, p.Look(t.Context()))
	require.Equal(t, Ready, p.Disks()[0].State)
}

func FuzzDecode(f *testing.F) {
	whole := []store.Record{{Seq: 7, Body: json.RawMessage(`{"name":"\u003c緑>"}`)}, {Seq: 8, Body: json.RawMessage(`{}`)}}
	file, err := encode(whole)
	require.NoError(f, err)
	records, err := decode(bytes.NewReader(file), stretch{7, 8})
	require.NoError(f, err)
	require.Equal(f, whole, records)
	f.Add(file)
	f.Add(file[:len(file)-1])
	f.Fuzz(func(t *testing.T, file []byte) {
		if records, err := decode(bytes.NewReader(file), stretch{7, 8}); err == nil {
			require.Len(t, records, 2)
		}
	})
}
