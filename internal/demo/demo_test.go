package demo_test

import (
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/shelves"
)

func startDemo(t *testing.T) (a *testrig.Appliance, temporary string) {
	t.Helper()
	a, temporary = testrig.NewAppliance(t, ""), t.TempDir()
	command := exec.Command(a.Binary, "demo", "--listen", testrig.Address(a.Port))
	command.Env = append(os.Environ(), "TMPDIR="+temporary)
	a.Process = testrig.Start(t, command)
	a.Await("the demo prints its address", func() bool { return strings.Contains(a.Log(), a.URL("/kiosk")) })
	return a, temporary
}

func awaitReply(a *testrig.Appliance, path, text string) {
	a.Await(path+" says "+text, func() bool { return strings.Contains(a.Must(http.MethodGet, path, ""), text) })
}

func TestShoppersPickUpAndNothingIsLeftBehind(t *testing.T) {
	t.Parallel()
	began := time.Now()
	a, temporary := startDemo(t)
	counts := testrig.GetJSON[shelves.Counts](a, "/api/v1/todo/counts")
	require.Equal(t, 1, counts.Alert)
	require.Positive(t, counts.Missing)
	require.Positive(t, counts.Unpaid)

	var live []events.Event
	a.Await("a live pick-up", func() bool {
		time.Sleep(time.Second) // each look reads the whole history
		live = slices.DeleteFunc(a.Events(), func(e events.Event) bool { return e.Time.Before(began) })
		return slices.ContainsFunc(live, func(e events.Event) bool { return e.Kind == events.PickedUp && e.Product.Name == "Aster 5" })
	})
	for _, event := range live {
		require.NotContains(t, []events.Kind{events.Appeared, events.Moved, events.Returned}, event.Kind, "the shelves differ from the history")
	}
	counts = testrig.GetJSON[shelves.Counts](a, "/api/v1/todo/counts")
	require.Positive(t, counts.Refill)
	require.Positive(t, counts.Misplaced)

	require.Zero(t, a.Stop())
	left, err := os.ReadDir(temporary)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestEachButtonHasItsEffect(t *testing.T) {
	t.Parallel()
	b := testrig.OpenBrowser(t)
	a, _ := startDemo(t)
	b.Open(a.URL("/kiosk"))
	b.See("two weeks of history are simulated")
	awaitReply(a, "/api/v1/shelves/headphones", `"known":true`)
	b.Click("Cut the uplink")
	b.Click("Lift a phone")
	b.Await("one product", `document.querySelector('.single h1')?.innerText === 'Aster 5'`)
	b.Click("Lift another")
	b.Await("a comparison", `document.querySelector('.comparison')?.innerText.includes('Aster 5 Pro')`)
	b.Click("Put back")
	b.Await("the invitation", `document.querySelector('.attract')`)

	awaitReply(a, "/api/v1/destinations", `"state":"offline"`)
	b.Click("Dashboard")
	b.See("Shelves online") // the kiosk has the same buttons
	b.Click("Restore the uplink")
	awaitReply(a, "/api/v1/destinations", `"backlog":0`)

	b.Click("Unplug a reader")
	awaitReply(a, "/api/v1/shelves/headphones", `"known":false`)
	b.Click("Plug it in")
	awaitReply(a, "/api/v1/shelves/headphones", `"known":true`)

	status, _ := a.Request(http.MethodPost, "/demo/actions/dance", "")
	require.Equal(t, http.StatusNotFound, status)
}
