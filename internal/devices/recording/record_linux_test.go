package recording_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/readers/sim"
)

const tag = "3034257BF7194E4000001A85"

func readerWithATag(t *testing.T) (*sim.Serial, string) {
	device, err := sim.NewSerial("m100", filepath.Join(t.TempDir(), "port"))
	require.NoError(t, err)
	t.Cleanup(device.Unplug)
	device.SetTags(sim.SerialTag{ID: tag, RSSI: -61})
	return device, fmt.Sprintf("[[reader]]\nname = 'usb'\nprofile = 'm100'\nurl = %q\n", device.URL())
}

func TestARecordingMadeWhileServingDecodesAndReplays(t *testing.T) {
	t.Parallel()
	_, table := readerWithATag(t)
	shop := testrig.Serve(t, table)
	out := filepath.Join(t.TempDir(), "shelf")
	require.Contains(t, shop.Run("record", "usb", "--for", "4s", "--out", out), "shelfd replay "+out+".csv")
	require.Contains(t, shop.Run("decode", "--profile", "m100", out+".bin"), `"tag":"`+tag+`"`)
	require.Contains(t, shop.Run("replay", out+".csv"), `"appeared"`)
	shop.Expect(events.Appeared, 1)

	_, stderr, status := shop.Try("record", "usb", "--out", out)
	require.Equal(t, 1, status)
	require.Contains(t, stderr, "exists")
	_, stderr, status = shop.Try("record", "nobody")
	require.Equal(t, 2, status)
	require.Contains(t, stderr, `["usb"]`)
}

func TestRecordingWithNoServe(t *testing.T) {
	t.Parallel()
	device, table := readerWithATag(t)
	shop := testrig.NewAppliance(t, table)
	for _, source := range [][]string{{"usb"}, {"--profile", "m100", "--region", "eu", device.URL()}} {
		out := filepath.Join(t.TempDir(), "shelf")
		shop.Run(append([]string{"record", "--for", "3s", "--out", out}, source...)...)
		trace, err := os.ReadFile(out + ".csv")
		require.NoError(t, err)
		require.Regexp(t, `^t_ms,tag,antenna,rssi_dbm,phase_rad,.*\n\d+,`+tag+`,1,-61,,,,\n`, string(trace))
		require.False(t, device.Radio().Streaming)
	}
}

func TestRecordedMessagesDecode(t *testing.T) {
	t.Parallel()
	shop := testrig.Serve(t, testrig.PresenceReader)
	out := filepath.Join(t.TempDir(), "door")
	publisher := testrig.NewPublisher(t, shop.BrokerPort)
	printed := make(chan string)
	go func() {
		stdout, _, _ := shop.Try("record", "p", "--for", "2s", "--out", out)
		printed <- stdout
	}()
	for {
		select {
		case <-time.After(20 * time.Millisecond):
			publisher.Presence(1, true, tag)
		case stdout := <-printed:
			require.Contains(t, stdout, "shelfd decode --profile generic-presence --topic readers/p/")
			require.Contains(t, shop.Run("decode", "--profile", "generic-presence", out+".txt"), tag)
			require.NoFileExists(t, out+".csv", "a trace holds only repeated reads")
			return
		}
	}
}
