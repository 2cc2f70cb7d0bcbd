package hotplug_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/devices/hotplug"
	"shelfd/internal/e2e/testrig"
	"shelfd/readers/sim"
)

func watching(dir string) string {
	return fmt.Sprintf("serial_ports = [%q]\n", filepath.Join(dir, "ttyUSB*"))
}

func plugIn(t *testing.T, profile, path string) *sim.Serial {
	device, err := sim.NewSerial(profile, path)
	require.NoError(t, err)
	t.Cleanup(device.Unplug)
	return device
}

func ports(shop *testrig.Appliance) []hotplug.Port {
	return testrig.GetJSON[hotplug.PortList](shop, "/api/v1/ports").Ports
}

func TestEachUHFFamilyGoesFromPluggedInToAppeared(t *testing.T) {
	t.Parallel()
	dev := t.TempDir()
	shop := testrig.Serve(t, "auto_probe = true\n"+watching(dev))
	want := map[string]string{}
	for i, profile := range []string{"m100", "r200", "chafon-18", "chafon-288", "chafon-cf", "r2000", "thingmagic", "m100"} {
		tag := fmt.Sprintf("3034257BF7194E40000000%02X", i)
		plugIn(t, profile, filepath.Join(dev, fmt.Sprint("ttyUSB", i))).SetTags(sim.SerialTag{ID: tag})
		want[tag] = profile
	}
	for _, event := range shop.Expect(events.Appeared, len(want)) {
		require.Regexp(t, "^"+want[event.Tag]+"(-2)?/1$", event.Shelf)
	}

	require.Zero(t, shop.Stop())
	shop.Start()
	for _, port := range ports(shop) {
		require.Equal(t, hotplug.InUse, port.State, "an adopted reader is kept across a restart")
	}
	shop.Must(http.MethodDelete, "/api/v1/settings/readers/r200", "")
	require.Equal(t, hotplug.Unknown, ports(shop)[1].State, "a deleted reader is not adopted again")
}

func TestWithoutAutoProbePortsAreOnlyListenedTo(t *testing.T) {
	t.Parallel()
	dev := t.TempDir()
	uhf := plugIn(t, "r2000", filepath.Join(dev, "ttyUSB0"))
	plugIn(t, "openscale", filepath.Join(dev, "ttyUSB1"))
	shop := testrig.Serve(t, watching(dev))

	var list []hotplug.Port
	shop.Await("both ports have been listened to", func() bool {
		list = ports(shop)
		return list[0].State != hotplug.Checking && list[1].State != hotplug.Checking
	})
	require.Equal(t, hotplug.Unknown, list[0].State)
	require.Nil(t, list[0].Fault)
	require.Empty(t, uhf.Received())
	require.Equal(t, "openscale", list[1].Profile)

	require.Regexp(t, `ttyUSB0 +r2000 +115200.*\n.*ttyUSB1 +openscale +9600`, shop.Run("probe"))
	require.Equal(t, "r2000", ports(shop)[0].Profile)
	require.NotContains(t, shop.Must(http.MethodGet, "/api/v1/readers", ""), "r2000")

	status, _ := shop.Request(http.MethodPost, "/api/v1/probe", `{}`)
	require.Equal(t, http.StatusBadRequest, status)
	uhf.Unplug()
	require.Len(t, ports(shop), 1)
}

func TestProbeTakesItsTurnOnThePortOfAReaderWithTheWrongProfile(t *testing.T) {
	t.Parallel()
	device := plugIn(t, "r200", filepath.Join(t.TempDir(), "port"))
	shop := testrig.Serve(t, fmt.Sprintf("[[reader]]\nname = 'wrong'\nprofile = 'r2000'\nurl = %q", device.URL()))
	shop.Await("the reader is silent", func() bool { return strings.Contains(shop.Must(http.MethodGet, "/api/v1/readers", ""), `"silent"`) })

	var port hotplug.Port
	require.NoError(t, json.Unmarshal([]byte(shop.Run("probe", "--json", device.URL())), &port))
	require.Equal(t, "r200", port.Profile)
	require.Equal(t, "wrong", port.Reader)
}

func TestProbeWithNoServe(t *testing.T) {
	t.Parallel()
	dev := t.TempDir()
	shop := testrig.NewAppliance(t, watching(dev))
	_, stderr, status := shop.Try("probe")
	require.Equal(t, 1, status)
	require.Contains(t, stderr, "no serial port matches")
	_, stderr, status = shop.Try("probe", filepath.Join(dev, "ttyUSB9"))
	require.Equal(t, 1, status)
	require.Contains(t, stderr, "is missing")

	plugIn(t, "em4100", filepath.Join(dev, "ttyUSB0")).SetTags(sim.SerialTag{ID: "01C8F00800"})
	stdout, stderr, status := shop.Try("probe")
	require.Zero(t, status)
	require.Contains(t, stdout, "em4100")
	require.Contains(t, stderr, `profile = "em4100"`)
	require.NoDirExists(t, shop.DataDir)
}

func TestAnUnpluggedReaderMakesNoPickUpAndALiftStillCounts(t *testing.T) {
	t.Parallel()
	device := plugIn(t, "m100", filepath.Join(t.TempDir(), "port"))
	device.SetTags(sim.SerialTag{ID: "3034257BF7194E4000001A85"})
	shop := testrig.Serve(t, fmt.Sprintf("[[reader]]\nname = 'usb'\nprofile = 'm100'\nregion = 'us'\nurl = %q", device.URL()))
	shop.Expect(events.Appeared, 1)
	ups := len(shop.Events(events.ReaderUp))

	device.Unplug()
	shop.Expect(events.ReaderDown, 1)
	require.NoError(t, device.Plug())
	shop.Expect(events.ReaderUp, ups+1)
	shop.Await("it has read for a while", func() bool { return device.Radio().Rounds > 30 })
	require.Empty(t, shop.Events(events.PickedUp))

	device.SetTags()
	shop.Expect(events.PickedUp, 1)
	require.Zero(t, shop.Stop())
	require.False(t, device.Radio().Streaming, "the radio is stopped on exit")
}
