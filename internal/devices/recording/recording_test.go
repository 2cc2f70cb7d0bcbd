package recording

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/readers"
)

func TestARecorderThatFallsBehindCountsWhatItLoses(t *testing.T) {
	recorder, piece := NewRecorder(), make([]byte, 1<<20)
	for range 20 {
		recorder.See(readers.Traffic{Bytes: piece})
	}
	entries := recorder.take()
	require.Len(t, entries, 9)
	require.Equal(t, 12, entries[8].Lost)
}

func TestEachTopicHasItsFileAndATagIsNoFormula(t *testing.T) {
	name := filepath.Join(t.TempDir(), "r")
	files, err := Create(name, true)
	require.NoError(t, err)
	require.NoError(t, files.Write(
		Entry{Topic: "a", Bytes: []byte("{\r\n\"tag\": \"=1\"}\n")},
		Entry{Millis: 5, Reads: []Read{{Tag: "=1"}}},
		Entry{Topic: "b", Bytes: []byte("online")},
	))
	require.NoError(t, files.Close())
	for ending, want := range map[string]string{
		".txt": "{ \"tag\": \"=1\"}\n", ".2.txt": "online\n", ".csv": "t_ms,tag,antenna,rssi_dbm,phase_rad\n5,'=1,1,,\n",
	} {
		text, err := os.ReadFile(name + ending)
		require.NoError(t, err)
		require.Equal(t, want, string(text))
	}
}
