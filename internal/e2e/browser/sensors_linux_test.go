package browser

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/readers/sim"
)

func TestAScannerAndAnInvitedDeviceAreFoundAndAdded(t *testing.T) {
	t.Parallel()
	b := testrig.OpenBrowser(t)
	scanner := filepath.Join(t.TempDir(), "usb-1-event-kbd")
	box := testrig.NewAppliance(t, fmt.Sprintf("keyboards = [%q]", scanner))
	settings, err := os.ReadFile(box.Config)
	require.NoError(t, err)
	open := strings.Replace(string(settings), `broker.listen = "127.0.0.1`, `broker.listen = "`, 1)
	require.NoError(t, os.WriteFile(box.Config, []byte(open), 0o600))
	b.UseToken(box.Start())
	b.Open(box.URL("/readers"))

	require.NoError(t, syscall.Mkfifo(scanner, 0o600))
	b.Click("Add " + scanner)
	b.Click("Add it as a reader")
	b.See("Working")
	require.NoError(t, os.WriteFile(scanner, sim.Keystrokes("0006572982\n"), 0o600))
	box.Expect(events.Scanned, 1)

	b.Click("Let new devices in for five minutes")
	b.See("5 more minutes")
	testrig.NewPublisher(t, box.BrokerPort).Send("door/tag", "74-10-37-94")
	b.Click("Add door/#")
	b.See("The password is shown only this once.", "Download the file")
}

func TestASwitchIsInvertedAndSetBack(t *testing.T) {
	t.Parallel()
	b, box := openReaders(t)
	const invert = "The switch is off or open while the product is there"
	inverted := func() bool {
		return strings.Contains(box.Must(http.MethodGet, "/api/v1/settings", ""), `"invert":true`)
	}
	startAdding(b, "generic-switch", "ring")
	b.Click(invert)
	b.Click("Add")
	b.Click("Done")
	require.True(t, inverted())
	b.Click("Edit ring")
	b.Click(invert)
	b.Click("Save")
	box.Await("it is saved", func() bool { return !inverted() })
}
