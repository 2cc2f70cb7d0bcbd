package browser

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
)

func TestStaffClearAlertsAndMissingItemsByKeyboard(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves+`
[detector]
missing_after = "1s"
[[query]]
name = "lifted_phone"
sql = "ISTREAM(SELECT shelf FROM events [ROWS 100] WHERE kind = 'picked_up')"
`, phoneRange()...)
	b := s.browser
	s.reader.Presence(phonesShelf, true, tagOf(1, 1))
	b.Open(s.URL("/"))
	b.See("1 item")
	b.Eval("document.querySelector('[data-shelf=phones] button').focus()")
	s.reader.Presence(phonesShelf, false, tagOf(1, 1))
	b.See("0 items")
	// The card was drawn again, and must have kept the keyboard's place.
	b.Do(chromedp.KeyEvent(kb.Enter))
	b.See("Make a plan")
	b.Do(chromedp.KeyEvent(kb.Escape))
	b.SeeNo("Make a plan")

	b.Open(s.URL("/todo"))
	b.See("Lifted phone", "Shelf Phones", "Aster 5")
	b.Click("Acknowledge")
	b.Click("Dismiss")
	b.See("Nothing to do yet")
}

func TestADisplayShowsOnlyItsOwnShelves(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves, phoneRange()...)
	b := s.browser
	var display struct{ Token string }
	reply := s.Must(http.MethodPost, "/api/v1/tokens", `{"name":"covers","role":"display","shelves":["covers"]}`)
	require.NoError(t, json.Unmarshal([]byte(reply), &display))
	b.Eval(fmt.Sprintf("document.cookie = 'shelfd_session=%s; Path=/'", display.Token))

	s.reader.Presence(phonesShelf, true, tagOf(2, 1), tagOf(2, 2))
	s.reader.Presence(coversShelf, true, tagOf(3, 1))
	s.reader.Presence(phonesShelf, false, tagOf(2, 1))
	s.reader.Presence(coversShelf, false, tagOf(3, 1))
	b.Open(s.URL("/kiosk?shelf=phones,covers"))
	b.See("Cover for Aster 5", "Pick up another")
	require.NotContains(t, b.Text(), "Birch")
	require.Equal(t, "403", b.Eval("(await fetch('/api/v1/shelves')).status"))
}
