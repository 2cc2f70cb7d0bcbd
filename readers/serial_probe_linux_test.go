package readers_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers"
	"shelfd/readers/sim"
)

func pathOf(url string) string { return strings.TrimPrefix(url, "serial://") }

func TestProbeFindsEveryProfileAndChangesNothing(t *testing.T) {
	t.Parallel()
	set := serialProfiles(t, "")
	var names []string
	for _, profile := range set.All() {
		if profile.Link == profiles.LinkSerial {
			names = append(names, profile.Name)
		}
	}
	together(t, names, func(t *testing.T, name string) {
		device := plugIn(t, name)
		profile, before := serialSpec(t, name, "").Profile, device.Radio()
		done := make(chan struct{})
		defer close(done)
		if name == "mfrc522" {
			go rebootUntil(done, device) // as opening its port does to an Arduino
		}

		found, err := readers.Probe(t.Context(), pathOf(device.URL()), set)
		require.NoError(t, err)
		require.Equal(t, name, found.Profile)
		require.Equal(t, profile.Serial.Baud, found.Baud)
		if profile.Serial.Commands.Identify == "" {
			require.Empty(t, device.Received(), "a device that talks by itself is only listened to")
		} else {
			require.Equal(t, before, device.Radio())
			require.NotContains(t, string(device.Received()), "x", "an x opens an OpenScale's menu")
		}
	})
}

func TestProbeInHarderCases(t *testing.T) {
	t.Parallel()
	set := serialProfiles(t, "")
	cases := map[string]func(*testing.T){
		"another speed": func(t *testing.T) {
			device := plugIn(t, "chafon-288")
			device.SetBaud(115200)
			found, err := readers.Probe(t.Context(), pathOf(device.URL()), set)
			require.NoError(t, err)
			require.Equal(t, readers.Finding{Profile: "chafon-288", Baud: 115200, Device: "UHFReader288MP (0x20), firmware 2.36"}, found)
		},
		"left streaming": func(t *testing.T) {
			device := plugIn(t, "thingmagic")
			b := startSerial(t, userSpec(t, "extends = 'thingmagic'\n[serial.commands]\nstop = ''", device.URL()))
			b.next(events.ReadSeen)
			b.Close()
			sent := device.Received()
			found, err := readers.Overhear(t.Context(), pathOf(device.URL()), set)
			require.NoError(t, err)
			require.Equal(t, "thingmagic", found.Profile)
			require.Equal(t, sent, device.Received())
		},
		"only listening": func(t *testing.T) {
			device := plugIn(t, "m100")
			_, err := readers.Overhear(t.Context(), pathOf(device.URL()), set)
			require.ErrorContains(t, err, "silent")
			require.Empty(t, device.Received())
		},
	}
	together(t, []string{"another speed", "left streaming", "only listening"}, func(t *testing.T, name string) { cases[name](t) })
}

func rebootUntil(done <-chan struct{}, device *sim.Serial) {
	for {
		select {
		case <-done:
			return
		case <-time.After(300 * time.Millisecond):
			device.Reboot()
		}
	}
}
