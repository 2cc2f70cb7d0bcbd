package browser

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/e2e/testrig"
)

func TestAManagerMakesAnActionThatALiftSetsOff(t *testing.T) {
	t.Parallel()
	var last atomic.Value
	lamp := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "right" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		body, _ := io.ReadAll(r.Body)
		last.Store(string(body))
	}))
	t.Cleanup(lamp.Close)
	s := openShop(t, twoShelves, phoneRange()...)
	b := s.browser
	b.Open(s.URL("/actions"))
	b.Click("Add an action")
	b.Fill("Name", "lamp")
	b.Choose("Send by", "HTTP request")
	b.Fill("Address", lamp.URL)
	b.Click("Save")
	b.See("Tick at least one thing under When")
	b.Click("Something happens to an item")
	b.Click("Picked up")
	b.Fill("Headers", "X-Key: wrong")
	b.Click("Send a test")
	b.See("It refuses the sign-in")
	b.Fill("Headers", "X-Key: right")
	b.Click("Send a test")
	b.See("The test was sent", "Test: Sample product was picked up")
	b.Click("Save")
	b.See("Nothing sent yet")

	// The header does not follow the action to another server, but outlasts an edit.
	b.Click("Edit lamp")
	b.Fill("Address", "http://"+testrig.Address(testrig.FreePort(t)))
	b.Click("Save")
	b.See("A saved header was meant for the old address")
	b.Fill("Address", lamp.URL)
	b.Fill("Message", "on:{{.product.name")
	b.Click("Save")
	b.See("A value in braces has a mistake")
	b.Fill("Message", "on:{{.product.name}}")
	b.Click("Save")
	b.SeeNo("Grouping, quiet hours")

	s.reader.Presence(phonesShelf, true, tagOf(1, 1))
	s.reader.Presence(phonesShelf, false, tagOf(1, 1))
	b.See("Working", "Sent\n1")
	require.Equal(t, "on:"+phoneRange()[0].Name, last.Load())
	b.Click("Switch off")
	b.See("Switched off")
}

func TestAPastedTopicBecomesAPhoneNotification(t *testing.T) {
	t.Parallel()
	server := testrig.StartNtfy(t)
	s := openShop(t, twoShelves)
	b := s.browser
	b.Open(s.URL("/actions"))
	b.Click("Set up: Alerts on a phone")
	b.Fill("Address", "http://"+server+"/shop")
	b.Click("Send a test")
	b.See("The test was sent", "Test: Alert at Phones")
	b.Click("Save")
	b.See("ntfy://"+server+"/shop", "No alert is switched on")
}

func TestADailySummaryIsSetUpByEmailAndKeepsItsPassword(t *testing.T) {
	t.Parallel()
	server, api := testrig.StartMailpit(t, "shop@shop.example:p/ss@word?")
	s := openShop(t, twoShelves)
	b := s.browser
	b.Open(s.URL("/actions"))
	b.Click("Set up: A daily summary")
	b.Fill("To", "boss@shop.example")
	b.Fill("From", "box@shop.example")
	b.Fill("Mail server and port", server)
	b.Fill("User name", "shop@shop.example")
	b.Fill("Password", "p/ss@word?")
	b.Click("Save")
	b.See("Every day at 20:00")
	require.NotContains(t, s.Must(http.MethodGet, "/api/v1/settings", ""), "word")

	b.Click("Edit summary")
	b.Fill("To", "owner+shop@shop.example")
	b.Click("Save")
	b.See("to=owner")
	b.Click("Send a test")
	b.See("The test was sent", "Summary of")
	reply, err := http.Get("http://" + api + "/api/v1/message/latest/raw")
	require.NoError(t, err)
	defer reply.Body.Close()
	var mail strings.Builder
	_, err = io.Copy(&mail, reply.Body)
	require.NoError(t, err)
	require.Contains(t, mail.String(), "To: owner+shop@shop.example")
	require.Contains(t, mail.String(), "Picked up: 0. Sold: 0.")
}
