package devices_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/readers"
	"shelfd/readers/sim"
)

func tagsOf(found []events.Event) (tags []string) {
	for _, event := range found {
		tags = append(tags, event.Tag)
	}
	return tags
}

func awaitFault(shop *testrig.Appliance, reader int, code string) {
	shop.Await("the fault is "+code, func() bool {
		fault := readersOf(shop)[reader].Fault
		return fault != nil && fault.Code == code
	})
}

func awaitUp(shop *testrig.Appliance) {
	shop.Await("the reader is up", func() bool { return readersOf(shop)[0].State == events.StateUp })
}

func awaitWarning(shop *testrig.Appliance, words string, shown bool) {
	shop.Await(fmt.Sprint(words, " is shown: ", shown), func() bool {
		return slices.ContainsFunc(readersOf(shop)[0].Warnings, func(w readers.Fault) bool { return w.Message == words }) == shown
	})
}

func TestANexmosphereTableIsRightAfterEachOutage(t *testing.T) {
	t.Parallel()
	table, err := sim.NewSerial("nexmosphere", filepath.Join(t.TempDir(), "port"))
	require.NoError(t, err)
	t.Cleanup(table.Unplug)
	phone, watch, camera := sim.SerialTag{ID: "004"}, sim.SerialTag{ID: "007", Antenna: 2}, sim.SerialTag{Antenna: 3}
	table.SetTags(phone, watch, camera)
	table.Reboot()
	shop := testrig.Serve(t, fmt.Sprintf("[[reader]]\nname = 'table'\nprofile = 'nexmosphere'\nurl = %q\n", table.URL()))
	require.ElementsMatch(t, []string{"XR004", "XR007", "table-X003"}, tagsOf(shop.Expect(events.Appeared, 3)))

	table.Inject([]byte("X004A[3]\r\nX004A[0]\r\n")) // a button
	table.SetTags(phone, watch)
	shop.Expect(events.PickedUp, 1)
	table.SetTags(phone, watch, camera)
	require.Equal(t, "table-X003", shop.Expect(events.PutBack, 1)[0].Tag)

	table.SetAntenna(1, false)
	awaitWarning(shop, "Antenna 1 is disconnected.", true)
	table.SetAntenna(1, true)
	awaitWarning(shop, "Antenna 1 is disconnected.", false)
	table.SetFrozen(true)
	awaitFault(shop, 0, "silent")
	table.Unplug()
	table.SetFrozen(false)
	require.NoError(t, table.Plug())
	awaitUp(shop)
	require.Len(t, shop.Events(events.PickedUp), 1, "no outage lifts anything")

	shop.Kill()
	table.SetTags(watch)
	table.Reboot()
	shop.Start()
	gone := shop.Expect(events.PickedUp, 3)[1:]
	require.ElementsMatch(t, []string{"XR004", "table-X003"}, tagsOf(gone))
	require.True(t, gone[0].Unseen && gone[1].Unseen, "what left meanwhile is no shopper's lift")
	require.Len(t, shop.Events(events.Appeared), 3)
}

func TestAScannerThatTypesIsFoundAndOutlastsUnplugging(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "usb-1-event-kbd")
	shop := testrig.Serve(t, fmt.Sprintf("auto_probe = true\nserial_ports = []\nkeyboards = [%q]", filepath.Join(filepath.Dir(path), "*-kbd")))
	listed := func() []readers.Port {
		return testrig.GetJSON[struct{ Keyboards []readers.Port }](shop, "/api/v1/ports").Keyboards
	}
	scan := func(text string) {
		awaitUp(shop)
		require.NoError(t, os.WriteFile(path, sim.Keystrokes(text), 0o600))
	}
	require.Empty(t, listed())
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	require.Equal(t, []readers.Port{{Path: path, URL: "input://" + path}}, listed())
	require.Empty(t, readersOf(shop), "it may be a person's keyboard")

	add := func(name, path string) {
		shop.Must(http.MethodPost, "/api/v1/readers", fmt.Sprintf(`{"name":%q,"profile":"keyboard","url":"input://%s"}`, name, path))
	}
	add("desk", path)
	require.Equal(t, "desk", listed()[0].Reader)
	scan("0006572982\n")
	shop.Expect(events.Scanned, 1)

	require.NoError(t, os.Remove(path))
	awaitFault(shop, 0, "keyboard_missing")
	require.NoError(t, syscall.Mkfifo(path, 0o600))
	scan("No-Enter")
	shop.Expect(events.Scanned, 2)

	shop.Kill()
	shop.Start()
	scan("4901234567894\n")
	scans := shop.Expect(events.Scanned, 3)
	require.Equal(t, []string{"0006572982", "No-Enter", "4901234567894"}, tagsOf(scans))
	require.Equal(t, "04901234567894", scans[2].Product.GTIN)

	add("second", path)
	awaitFault(shop, 1, "keyboard_busy")
	add("wrong", shop.Config)
	awaitFault(shop, 2, "keyboard_unusable")
}

func TestZigbeeContactsOnTheStoresBrokerAreProducts(t *testing.T) {
	t.Parallel()
	broker := testrig.StartMosquitto(t, "")
	bridge := testrig.NewPublisher(t, broker.Port)
	shop := testrig.Serve(t, fmt.Sprintf("[[reader]]\nname = 'z'\nprofile = 'zigbee2mqtt'\nurl = %q\n", broker.URL()))
	shop.Await("the bridge is heard", func() bool {
		bridge.Send("zigbee2mqtt/bridge/state", `{"state":"online"}`)
		return readersOf(shop)[0].State == events.StateUp
	})
	shop.Must(http.MethodPut, "/api/v1/ties/jar", `{"gtin":"4901234567894"}`)
	bridge.Send("zigbee2mqtt/jar", `{"battery":90,"contact":true}`)
	bridge.Send("zigbee2mqtt/jar", `{"battery":89,"contact":true}`)
	require.Equal(t, "04901234567894", shop.Expect(events.Appeared, 1)[0].Product.GTIN)
	bridge.Send("zigbee2mqtt/vase/availability", `{"state":"offline"}`)
	awaitWarning(shop, "The device reports: A sensor is offline: vase", true)

	shop.Kill()
	bridge.Send("zigbee2mqtt/jar", `{"battery":89,"contact":false}`)
	shop.Start()
	require.Equal(t, "jar", shop.Expect(events.PickedUp, 1)[0].Tag)
	bridge.Send("zigbee2mqtt/bridge/state", `{"state":"offline"}`)
	awaitFault(shop, 0, "link_lost")
}

func TestASwitchStandsForItsReadersTagAndCanBeInverted(t *testing.T) {
	t.Parallel()
	shop := testrig.Serve(t, "[[reader]]\nname = 's'\nprofile = 'generic-switch'\ntag = '04:a1:b2:c3'\ninvert = true\n")
	device := testrig.NewPublisher(t, shop.BrokerPort)
	device.Send("readers/s/input/0", "0")
	require.Equal(t, "04A1B2C3", shop.Expect(events.Appeared, 1)[0].Tag)
	device.Send("readers/s/input/0", "1")
	shop.Expect(events.PickedUp, 1)

	_, reply := shop.Request(http.MethodPost, "/api/v1/readers", `{"name":"z","profile":"zigbee2mqtt","tag":"jar"}`)
	require.Contains(t, reply, `"reason":"tag_needs_topic"`)
}
