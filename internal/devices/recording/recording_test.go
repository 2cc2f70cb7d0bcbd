package recording

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/cli/replay"
	"shelfd/readers"
)

func TestARecorderThatFallsBehindCountsWhatItLoses(t *testing.T) {
	recorder := NewRecorder()
	piece := make([]byte, 1<<20)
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
		".txt": "{ \"tag\": \"=1\"}\n", ".2.txt": "online\n",
		".csv": "t_ms,tag,antenna,rssi_dbm,phase_rad,freq_mhz,channel,device_ms\n5,'=1,1,,,,,\n",
	} {
		text, err := os.ReadFile(name + ending)
		require.NoError(t, err)
		require.Equal(t, want, string(text))
	}
}

func TestATraceKeepsPhaseCarrierAndTheDevicesTime(t *testing.T) {
	const deviceTime = 1747497793944189 * time.Microsecond
	recorder := NewRecorder()
	recorder.See(readers.Traffic{Reads: []events.Read{{
		Kind: events.ReadSeen, Tag: "AA01", Antenna: 2,
		Phase: 1.5, HasPhase: true, FreqMHz: 902.75, Channel: 7, DeviceTime: deviceTime,
	}}})
	files, err := Create(filepath.Join(t.TempDir(), "r"), false)
	require.NoError(t, err)
	require.NoError(t, files.Write(recorder.take()...))
	require.NoError(t, files.Close())

	text, err := os.ReadFile(files.Trace)
	require.NoError(t, err)
	trace, err := replay.ReadTrace(io.NewSectionReader(bytes.NewReader(text), 0, int64(len(text))))
	require.NoError(t, err)
	require.Equal(t, []replay.Sighting{{
		At: trace[0].At, Tag: "AA01", Antenna: 2,
		Phase: 1.5, HasPhase: true, FreqMHz: 902.75, Channel: 7, DeviceTime: deviceTime,
	}}, trace)
}
