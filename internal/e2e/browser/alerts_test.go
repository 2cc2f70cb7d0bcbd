package browser

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

func TestAManagerSwitchesAnExampleOnAndWritesAnAlert(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves+`
[[query]]
name = "from-the-file"
sql = "ISTREAM(SELECT shelf FROM events [ROWS 10] WHERE kind = 'missing')"
`, phoneRange()...)
	b := s.browser
	b.Open(s.URL("/alerts"))
	b.See("From the file", "In the config file")
	b.Click("Costly item lifted")
	b.Await("the example to run", "document.body.innerText.split('Watching').length === 3")
	s.reader.Presence(phonesShelf, true, tagOf(1, 1))
	s.reader.Presence(phonesShelf, false, tagOf(1, 1))
	require.Equal(t, "costly-item", s.Expect(events.Alert, 1)[0].Query)
	b.See("1 alert,")
	b.Click("Costly item lifted")
	b.SeeNo("1 alert,")
	require.NotContains(t, s.Must(http.MethodGet, "/api/v1/queries", ""), "costly-item")

	b.Click("Write an alert")
	b.See("looks only at what changes")
	b.Fill("Rule", "ISTREAM(SELECT shelf FROM events [ROWS 10] ORDER BY seq LIMIT 1)")
	b.See("goes through its whole window")
	b.Fill("Rule", "ISTREAM(SELECT tag FROM reads [ROWS 10])")
	b.Click("Try on past events")
	b.See("Reads are not stored")
	b.Fill("Rule", "ISTREAM(SELECT shelve FROM events [ROWS 10])")
	b.Click("Try on past events")
	b.See("There is no column called shelve")
	b.Fill("Rule", "ISTREAM(SELECT shelf FROM events [ROWS 10] WHERE kind = 'picked_up')")
	b.Click("Try on past events")
	b.See("would have raised 1 alert", "Phones")
	b.Fill("Name", "from the file")
	b.Click("Save")
	b.See("This is set in the config file")
	b.Fill("Name", "any pick-up")
	b.Click("Save")
	b.Click("Remove Any pick up")
	b.Click("Remove")
	b.SeeNo("Any pick up")
	require.Len(t, testrig.GetJSON[struct{ Queries []struct{} }](s.Appliance, "/api/v1/queries").Queries, 1)
}

func TestAManagerResumesAStoppedAlert(t *testing.T) {
	t.Parallel()
	// A tag is not JSON, so the rule fails at the first item.
	s := openShop(t, twoShelves+`
[[query]]
name = "fragile"
sql = "ISTREAM(SELECT json(tag) FROM events [RANGE 1 SECOND] WHERE kind = 'appeared')"
`)
	b := s.browser
	b.Open(s.URL("/alerts"))
	b.See("Watching")
	s.reader.Presence(phonesShelf, true, tagOf(1, 1))
	b.See("Stopped", "The SQL has a mistake")
	b.Click("Resume")
	b.See("Watching")
}
