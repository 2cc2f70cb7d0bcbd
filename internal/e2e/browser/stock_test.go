package browser

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/e2e/testrig"
)

const (
	withDesk    = twoShelves + "[[shelf]]\nid = \"desk\"\nname = \"Back desk\"\nrole = \"desk\"\nantennas = [\"p/3\"]\n"
	deskAntenna = 3
)

// wedge types a code as a keyboard scanner does, wherever the focus is.
func (s *shop) wedge(code string) { s.browser.Do(chromedp.KeyEvent(code + "\r")) }

func (s *shop) stockPhones() {
	_, aster := testrig.SGTIN(1, 1)
	_, birch := testrig.SGTIN(2, 1)
	s.Must(http.MethodPost, "/api/v1/catalog/import", fmt.Sprintf(
		"sku,barcode,name,price,stock\nASTER,%s,Aster 5,499.00,5\nBIRCH,%s,Birch Mini,349.00,1\nCOVER,,Cover,19.00,12\nCABLE,,Cable,9.00,40\n", aster, birch))
}

func TestACountIsTakenAndApproved(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves)
	b := s.browser
	b.Resize(390, 844)
	s.stockPhones()
	s.reader.Presence(phonesShelf, true, tagOf(1, 1), tagOf(1, 2))
	s.reader.Presence(coversShelf, true, tagOf(2, 1))
	s.Expect(events.Appeared, 3)
	b.Open(s.URL("/stock"))
	b.See("-$1,497.00", "2 untagged or uncounted products")
	b.Click("Start a count")
	b.Fill("Name", "Year end")
	b.Click("Start")
	b.See("Nothing has been scanned yet")

	s.wedge("COVER")
	s.wedge("COVRE")
	s.wedge("COVER")
	b.See("1 code names no product", "COVRE", "-$190.00")
	b.Click("Take back Cover")
	b.See("-$209.00")

	require.Zero(t, s.Stop())
	b.Fill("Quantity", "9")
	b.Fill("Barcode, SKU or tag", "COVER")
	s.wedge("")
	b.See("1 scan has not been sent yet")
	s.Start()
	b.See("-$38.00")
	s.reader = testrig.NewPublisher(t, s.BrokerPort)
	s.reader.Presence(phonesShelf, true, tagOf(1, 1), tagOf(1, 2))
	s.reader.Presence(coversShelf, true, tagOf(2, 1))

	handheld := filepath.Join(t.TempDir(), "back room.txt")
	require.NoError(t, os.WriteFile(handheld, fmt.Appendf(nil, "%s\n%s\n%s\n", tagOf(1, 2), tagOf(1, 3), tagOf(1, 4)), 0o600))
	b.Click("Add a file")
	b.Upload(handheld)
	b.See("The quantities are the shop's totals", "Skipped")
	b.Click("Add to the count")
	b.Click("Done")
	b.See("back room.txt", "-$499.00")
	b.Click("Set the total of Cable")
	b.Fill("How many are there in all?", "41")
	b.Click("Save")
	b.See("41 in all")

	b.Click("Approve")
	b.See("-3 (-$537.00)", "+1 ($9.00)")
	b.Click("Approve")
	b.See("Approved")
	b.SeeNo("Add a file")
	require.Contains(t, s.Must(http.MethodGet, "/api/v1/counts/1/csv", ""), "ASTER,Aster 5,,short,5,4,-1,499.00,-499.00,USD")
	b.Click("Stock")
	b.See("Approved counts", "Year end", "-$537.00")
}

func TestAHundredItemsAreTagged(t *testing.T) {
	t.Parallel()
	s := openShop(t, withDesk)
	b := s.browser
	b.Resize(390, 844)
	s.stockPhones()
	blank := func(n int) string { return fmt.Sprintf("E28011606000020500%06d", n) }
	tiedTo := func() map[events.ProductKey]int {
		counts := map[events.ProductKey]int{}
		for _, tie := range testrig.GetJSON[catalog.TiePage](s.Appliance, "/api/v1/ties?limit=1000").Ties {
			counts[tie.Product]++
		}
		return counts
	}
	// pass lays tags on the desk ten at a time, and takes them off once they are counted.
	pass := func(first, last int) {
		for n := first; n <= last; n += 10 {
			var tags []string
			for i := range 10 {
				tags = append(tags, blank(n+i))
			}
			s.reader.Presence(deskAntenna, true, tags...)
			b.See(fmt.Sprint(n+9, " tags tied"))
			s.reader.Presence(deskAntenna, false, tags...)
		}
	}
	s.reader.Presence(deskAntenna, true, blank(900), blank(901))
	b.Open(s.URL("/tagging"))
	b.See("2 blank tags are at the desk")
	s.wedge("COVER")
	b.See("Each new tag is tied to it")
	pass(1, 60)
	s.wedge("CABLE")
	b.See("Cable")
	pass(61, 100)
	require.Equal(t, map[events.ProductKey]int{"sku:COVER": 60, "sku:CABLE": 40}, tiedTo())

	s.Must(http.MethodPut, "/api/v1/ties/"+blank(500), `{"sku":"BIRCH"}`)
	s.reader.Presence(deskAntenna, true, blank(500))
	b.See("Already tied to Birch Mini")
	b.Eval(`[...document.querySelectorAll('.notice')].find((e) => e.innerText.includes('Birch')).querySelector('button').click()`)
	b.See("101 tags tied")
	b.Click("Undo the last")
	b.See("100 tags tied", "Already tied to Birch Mini")

	// A scanner's Enter must not press the button again, and a slip must not leave the last product chosen.
	s.wedge("CALBE")
	b.See("No product has the barcode or SKU CALBE")
	s.reader.Presence(deskAntenna, true, blank(902))
	b.See("3 blank tags are at the desk", "100 tags tied")

	b.Open(s.URL("/tagging"))
	b.Click("Undo the tags of Cable")
	b.See("60 tags tied")
	_, birch := testrig.SGTIN(2, 1)
	require.Equal(t, map[events.ProductKey]int{"sku:COVER": 60, events.ProductKey(birch): 1}, tiedTo())
	s.reader.Presence(coversShelf, true, blank(1))
	require.Equal(t, "Cover", s.Expect(events.Appeared, 1)[0].Product.Name)
}

func TestOneTagIsTiedForEachScan(t *testing.T) {
	t.Parallel()
	s := openShop(t, withDesk)
	b := s.browser
	s.stockPhones()
	s.reader.Presence(coversShelf, true, "E2000001", "E2000002")
	s.Expect(events.Appeared, 2)
	s.reader.Presence(coversShelf, false, "E2000001")
	s.reader.Presence(deskAntenna, true, "E2000001")
	b.Open(s.URL("/tagging"))
	b.Click("One tag for each scan")
	b.See("1 blank tag is at the desk")
	s.wedge("CABLE")
	b.See("1 tag tied", "Scan or type a product")
	s.reader.Presence(coversShelf, true, "E2000001")
	require.Equal(t, "Cable", s.Expect(events.PutBack, 1)[0].Product.Name)

	// Two phones want one tag, and the later is told.
	late := s.Must(http.MethodPost, "/api/v1/tagging/ties", `{"ties":[{"tag":"E2000001","to":"sku:COVER"}]}`)
	require.JSONEq(t, `{"refused":["E2000001"]}`, late)
	s.Must(http.MethodPut, "/api/v1/ties/E2000001", `{"sku":"COVER"}`)
	b.Click("Undo the last")
	b.See("Somebody has changed some of these tags")
	require.Contains(t, s.Must(http.MethodGet, "/api/v1/ties", ""), `"product":"sku:COVER"`)
}

func TestTaggingStartsAtASilentDesk(t *testing.T) {
	t.Parallel()
	s := openShop(t, withDesk)
	b := s.browser
	s.stockPhones()
	b.Open(s.URL("/tagging"))
	b.See("The desk's reader is silent")
	s.wedge("CABLE")
	b.See("Each new tag is tied to it")
	s.reader.Presence(deskAntenna, true, "E2000001")
	b.See("1 tag tied")
}
