package app

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/store"
)

func TestTheSetUpLinkIsNeverShownToTheNetwork(t *testing.T) {
	a := openUnstarted(t)
	for peer, shown := range map[string]bool{"127.0.0.1:5000": true, "192.0.2.9:5000": false} {
		request := httptest.NewRequest(http.MethodPost, "http://localhost/api/v1/pairing", nil)
		reply := httptest.NewRecorder()
		request.RemoteAddr = peer
		a.Web.ServeHTTP(reply, request)
		require.Equal(t, http.StatusOK, reply.Code)
		require.Equal(t, shown, strings.Contains(reply.Body.String(), "/setup?code="), peer)
	}
}

func TestCommandsWorkBeforeServeAndHTTPSSignsIn(t *testing.T) {
	port := testrig.FreePort(t)
	box := testrig.NewAppliance(t, fmt.Sprintf("[web]\nhttps_listen = %q", testrig.Address(port)))
	link, picture, _ := box.Try("setup-link")
	require.Contains(t, link, "https://"+testrig.Address(port)+"/setup?code=")
	require.Contains(t, picture, "█▀▀▀▀▀█")
	password := regexp.MustCompile(`name: admin\npassword: (\S+)`).FindStringSubmatch(box.Run("admin", "reset"))[1]

	require.NotContains(t, box.Start().Log(), "/setup")
	_, complaint, status := box.Try("setup-link")
	require.Equal(t, 1, status)
	require.Contains(t, complaint, "already set up")

	certificate, err := os.ReadFile(filepath.Join(box.DataDir, selfSignedFile))
	require.NoError(t, err)
	trusted := x509.NewCertPool()
	require.True(t, trusted.AppendCertsFromPEM(certificate))
	client := &http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted, MinVersion: tls.VersionTLS12}, ForceAttemptHTTP2: true}}
	defer client.CloseIdleConnections()
	reply, err := client.Post("https://"+testrig.Address(port)+"/api/v1/session", "application/json", strings.NewReader(`{"name":"admin","password":"`+password+`"}`))
	require.NoError(t, err)
	require.NoError(t, reply.Body.Close())
	require.Equal(t, "HTTP/2.0 200 OK", reply.Proto+" "+reply.Status)
	require.Contains(t, reply.Header.Get("Set-Cookie"), "HttpOnly; Secure; SameSite=Lax")
	require.Zero(t, box.Stop())
}

func TestBrowserSetsUpPairsAndRevokes(t *testing.T) {
	const password = "a few plain words"
	phone := testrig.OpenBrowser(t)
	screen := testrig.OpenBrowser(t)
	box := testrig.NewAppliance(t, testrig.PresenceReader+"[[shelf]]\nid = \"tea\"\nname = \"Tea shelf\"\nantennas = [\"p/1\"]")
	box.Env = []string{"SHELFD_TOKEN="}
	link := regexp.MustCompile(`http\S+/setup\S+`).FindString(box.Start().Log())
	screen.Open(strings.TrimSpace(box.Run("kiosk-url")))
	screen.See("Set up this box", link)

	phone.Open(link)
	phone.Fill("Name", "<b>owner")
	phone.Fill("Password", password)
	phone.Click("Create the account")
	phone.Await("the next step", "location.pathname === '/setup/store'")
	screen.Await("the kiosk", "location.pathname === '/kiosk'")

	phone.Open(box.URL("/access"))
	phone.See("Signed in as <b>owner")
	phone.Click("Unpair Built-in screen")
	phone.Click("Remove")
	screen.See("Pair a screen")
	phone.Click("Pair a screen")
	phone.Fill("Code", screen.Eval("document.querySelector('.pairing-code').innerText"))
	phone.Fill("Name", "Door")
	phone.Click("Tea shelf")
	phone.Click("Pair")
	screen.Await("the kiosk", "location.pathname === '/kiosk'")
	require.Equal(t, "tea", screen.Eval("fetch('/api/v1/session').then((reply) => reply.json()).then((me) => me.shelves)"))

	phone.Click("Make a token")
	phone.Fill("Name", "Till")
	phone.Click("Make")
	phone.See("shelfd_")
	phone.Click("Close")
	phone.Click("Sign out")
	phone.See("Forgot your password?")
	phone.Open(box.URL("/access"))
	phone.Fill("Name", "<b>owner")
	phone.Fill("Password", "not the password")
	phone.Click("Sign in")
	phone.See("The name or password is wrong.")
	phone.Fill("Password", password)
	phone.Click("Sign in")
	phone.See("Door", "Tea shelf", "Till")
}

func TestBrowserReportsFollowTheShelves(t *testing.T) {
	browser := testrig.OpenBrowser(t)
	box := testrig.NewAppliance(t, testrig.PresenceReader)
	tag, gtin := testrig.SGTIN(1, 1)
	archive, err := store.Open(box.DataDir, store.Options{})
	require.NoError(t, err)
	_, err = archive.AddProducts(t.Context(), events.Product{GTIN: gtin, Name: "=<script>"})
	require.NoError(t, errors.Join(err, archive.Close()))
	browser.UseToken(box.Start())
	browser.Open(box.URL("/reports"))
	browser.See("Nothing happened in this period")

	shelf := testrig.NewPublisher(t, box.BrokerPort)
	shelf.Presence(1, true, tag)
	shelf.Presence(1, false, tag)
	box.Expect(events.PickedUp, 1)
	browser.Click("30 days")
	browser.See("Pick-ups by hour", "=<script>")
	require.Contains(t, box.Must(http.MethodGet, "/api/v1/reports/products.csv", ""), "'=<script>,,,"+gtin+",1,0,0,0,\r\n")
	require.Contains(t, box.Must(http.MethodGet, "/api/v1/history?limit=1&product="+gtin, ""), `"picked_up"`)
}
