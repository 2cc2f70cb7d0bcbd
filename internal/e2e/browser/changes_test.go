package browser

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/e2e/testrig"
)

func TestAReaderIsRenamedAndItsShelfLetsGoOfItWhenItIsRemoved(t *testing.T) {
	t.Parallel()
	b, box := openReaders(t)
	box.Must(http.MethodPut, "/api/v1/settings/readers/p", `{"name":"p","profile":"generic-presence"}`)
	box.Must(http.MethodPut, "/api/v1/settings/shelves/tea", `{"id":"tea","name":"Tea","antennas":["p/1"]}`)
	b.Click("Edit p")
	b.Fill("Name", "By the door")
	b.Click("Save")
	b.See("By the door · Antenna 1")
	testrig.NewPublisher(t, box.BrokerPort).Presence(1, true, tagOf(1, 1))
	require.Equal(t, "tea", box.Expect("appeared", 1)[0].Shelf, "the device needs no new settings")

	b.Click("Remove By the door")
	b.Click("Remove")
	b.See("No antenna")
	b.SeeNo("Antenna 1")
}

func TestRemovingAShelfSaysWhatGoesAndNoEditorBringsItBack(t *testing.T) {
	t.Parallel()
	b, box := openReaders(t)
	box.Must(http.MethodPut, "/api/v1/settings/readers/bin", `{"name":"bin","profile":"generic-weight"}`)
	box.Must(http.MethodPut, "/api/v1/settings/shelves/jam", `{"id":"jam","name":"Jam","antennas":["bin/1"],"item_grams":250,"product":"JAM"}`)
	scale := testrig.NewPublisher(t, box.BrokerPort)
	box.Await("the jars are counted", func() bool {
		scale.Send("readers/bin/data", `{"grams":1000}`)
		return strings.Contains(box.Must(http.MethodGet, "/api/v1/shelves", ""), `"quantity":4`)
	})
	box.Must(http.MethodPost, "/api/v1/kiosk-url", `{"shelves":["jam"]}`)
	b.Click("Remove Jam")
	b.See("Its scale's 4 items leave the stock.", "These screens show only this shelf")
	b.Click("Cancel")

	b.Click("Edit Jam")
	box.Must(http.MethodDelete, "/api/v1/settings/shelves/jam", "")
	b.Click("Save")
	b.See("Somebody has removed it meanwhile.")
	require.NotContains(t, box.Must(http.MethodGet, "/api/v1/settings", ""), `"jam"`)
}

func TestBackClosesASheetAndAsksBeforeItDropsAnEdit(t *testing.T) {
	t.Parallel()
	b, box := openReaders(t)
	b.Resize(390, 844)
	b.Open(box.URL("/todo"))
	b.Open(box.URL("/readers"))
	b.Click("Add a reader")
	b.See("Model")
	b.Eval("history.back()")
	b.Await("the untouched sheet closes", "!document.querySelector('dialog')")

	startAdding(b, "generic-json", "aisle")
	b.Eval("history.back()")
	b.See("Discard your changes?")
	b.Eval("history.back()")
	b.SeeNo("Discard your changes?")
	require.Equal(t, "aisle", b.Eval("document.querySelector('[name=name]').value"))
	b.Eval("history.back()")
	b.Click("Discard")
	b.Await("the sheet closes", "!document.querySelector('dialog') && location.pathname === '/readers'")
	b.Eval("history.back()")
	b.Await("one more Back leaves the page", "location.pathname === '/todo'")
}

func TestSigningInOnAShoppersScreenLeavesOnlyADisplay(t *testing.T) {
	t.Parallel()
	b := testrig.OpenBrowser(t)
	box := testrig.Serve(t, "")
	const password = "a long password"
	for name, role := range map[string]string{"boss": "administrator", "clerk": "staff", "window": "display"} {
		box.Must(http.MethodPost, "/api/v1/accounts", `{"name":"`+name+`","role":"`+role+`","password":"`+password+`"}`)
	}
	signIn := func(name string) {
		b.Fill("Name", name)
		b.Fill("Password", password)
		b.Click("Sign in")
	}
	const onKiosk = "location.pathname === '/kiosk'"
	b.Open(box.URL("/signin"))
	signIn("window")
	b.Await("the kiosk opens", onKiosk)
	b.Open(box.URL("/access"))
	b.Click("Sign out")
	b.Await("nobody is signed in", "(await fetch('/api/v1/session')).status === 401")

	b.Open(box.URL("/kiosk"))
	b.Click("Sign in instead")
	signIn("clerk")
	b.See("A staff account cannot be used on a shoppers' screen.")
	signIn("boss")
	b.Await("the kiosk opens", onKiosk)
	require.Equal(t, "403", b.Eval("(await fetch('/api/v1/settings')).status"))
	require.Contains(t, box.Must(http.MethodGet, "/api/v1/screens", ""), `"name":"Kiosk"`)
}
