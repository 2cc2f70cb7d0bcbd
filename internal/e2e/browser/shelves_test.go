package browser

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/store"
)

const twoShelves = testrig.PresenceReader + `
[[shelf]]
id = "phones"
name = "Phones"
antennas = ["p/1"]
[[shelf]]
id = "covers"
name = "Covers"
antennas = ["p/2"]
`

// The antennas of twoShelves.
const phonesShelf, coversShelf = 1, 2

// shop is an appliance with two shelves, their reader, and a browser that is signed in.
type shop struct {
	*testrig.Appliance
	reader  *testrig.Publisher
	browser *testrig.Browser
}

// openShop lists the products, of which the nth has the tags tagOf(n, …).
func openShop(t *testing.T, config string, products ...events.Product) *shop {
	s := &shop{browser: testrig.OpenBrowser(t), Appliance: testrig.NewAppliance(t, config)}
	archive, err := store.Open(s.DataDir, store.Options{})
	require.NoError(t, err)
	for i := range products {
		_, products[i].GTIN = testrig.SGTIN(i+1, 1)
	}
	_, err = archive.AddProducts(t.Context(), products...)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	s.Start()
	s.reader = testrig.NewPublisher(t, s.BrokerPort)
	s.browser.UseToken(s.Appliance)
	return s
}

func tagOf(product, serial int) string {
	tag, _ := testrig.SGTIN(product, serial)
	return tag
}

func phoneRange() []events.Product {
	return []events.Product{
		{Name: "Aster 5", Category: "Phones", Price: "499.00", Attributes: map[string]string{"colour": "Blue", "storage": "128 GB", "cost": "311.11"}},
		{Name: "Birch Mini", Category: "Phones", Price: "349.00", Attributes: map[string]string{"colour": "Green", "storage": "128 GB"}},
		{Name: "Cover for Aster 5", Category: "Covers", Price: "19.00"},
	}
}

func TestStaffPlanAShelfAndRefillIt(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves, phoneRange()...)
	b := s.browser
	b.Resize(390, 844)
	s.reader.Presence(phonesShelf, true, tagOf(1, 1), tagOf(1, 2))
	b.Open(s.URL("/"))
	b.See("2 items")
	b.Click("Phones")
	b.Click("Make a plan")
	b.Click("Use what is on the shelf now")
	b.Fill("Add a product", "birch")
	b.Click("Birch Mini")
	b.Click("Save")
	b.See("Plan saved")

	b.Open(s.URL("/todo"))
	b.See("Birch Mini", "Run out")
	s.reader.Presence(phonesShelf, false, tagOf(1, 1))
	s.Must(http.MethodPost, "/api/v1/sales", fmt.Sprintf(`{"id":"r1","lines":[{"tag":%q,"quantity":1}]}`, tagOf(1, 1)))
	b.See("1 of 2 left")

	b.Click("Restock")
	b.Click("Start restocking")
	b.See("Restocking: All shelves")
	s.reader.Presence(phonesShelf, true, tagOf(1, 3))
	s.reader.Presence(coversShelf, true, tagOf(2, 1))
	b.See("Belongs on Phones")
	s.reader.Presence(coversShelf, false, tagOf(2, 1))
	s.reader.Presence(phonesShelf, true, tagOf(2, 1))
	b.See("All done")
	require.True(t, s.Expect(events.Moved, 1)[0].Restocking)
	b.Click("Finish")
	b.SeeNo("Restocking:")
}

func TestTheKioskCarriesOnAcrossARestart(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves, phoneRange()...)
	b := s.browser
	s.reader.Presence(phonesShelf, true, tagOf(1, 1), tagOf(2, 1))
	s.reader.Presence(coversShelf, true, tagOf(3, 1))
	b.Open(s.URL("/kiosk?shelf=phones"))
	b.See("Pick something up", "Birch Mini")
	b.Eval("window.firstLoad = true")
	s.reader.Presence(phonesShelf, false, tagOf(1, 1))
	b.See("128 GB", "$499.00", "You may also like", "Cover for Aster 5")
	require.NotContains(t, b.Text(), "311.11")

	s.Kill()
	b.See("Pick something up")
	require.NotContains(t, b.Text(), "Aster")
	s.Start()
	s.reader = testrig.NewPublisher(t, s.BrokerPort)
	s.reader.Presence(phonesShelf, false, tagOf(2, 1))
	b.See("Side by side", "Lowest price")
	require.Equal(t, "Blue,Green", b.Eval("[...document.querySelectorAll('.differs td')].map((cell) => cell.innerText)"))
	require.Equal(t, "true", b.Eval("window.firstLoad"))

	// A page from an earlier release differs in nothing but its build.
	s.Stop()
	b.Eval("document.documentElement.dataset.build = 'earlier'")
	s.Start()
	b.Await("a reload", "!window.firstLoad")
	b.See("Pick something up")

	// After a power cut, the browser may be up before the appliance.
	b.Await("the service worker", "(await navigator.serviceWorker.ready).active")
	s.Kill()
	b.Open(s.URL("/kiosk"))
	require.Empty(t, b.Text())
	s.Start()
	b.See("Pick something up")
}

func TestAProductNamedScriptStaysText(t *testing.T) {
	t.Parallel()
	const name = `<script>window.ran = true</script><img src=x onerror="window.ran = true">`
	product := events.Product{Name: name, Brand: name, Description: name, Attributes: map[string]string{"colour": name}}
	s := openShop(t, twoShelves, product)
	s.reader.Presence(phonesShelf, true, tagOf(1, 1))
	s.reader.Presence(phonesShelf, false, tagOf(1, 1))
	_, gtin := testrig.SGTIN(1, 1)
	s.Must(http.MethodPut, "/api/v1/shelves/phones/plan", fmt.Sprintf(`{"lines":[{"product":%q,"quantity":2}]}`, gtin))
	for _, path := range []string{"/", "/?shelf=phones", "/todo", "/find?q=script", "/kiosk"} {
		s.browser.Open(s.URL(path))
		s.browser.See(name)
		require.Equal(t, "false", s.browser.Eval("Boolean(window.ran || document.querySelector('body script:not([src]), img[src=x]'))"), path)
	}
}

func TestAShelfWithoutItsReaderIsUnknownAndStaffCanFindItsItems(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves, phoneRange()...)
	b := s.browser
	s.reader.Presence(phonesShelf, true, tagOf(1, 1))
	s.reader.Presence(phonesShelf, false, tagOf(1, 1))
	s.reader.Presence(coversShelf, true, tagOf(1, 1))
	_, gtin := testrig.SGTIN(1, 1)
	b.Open(s.URL("/find"))
	b.Fill("Name, SKU or barcode", gtin[2:])
	b.See("Aster 5", "Last seen", "Phones → Covers")

	b.Open(s.URL("/"))
	b.See("1 item")
	s.Kill()
	b.See("shelfd cannot be reached")
	s.Start()
	b.See("Unknown", "0 / 2")
	b.SeeNo("shelfd cannot be reached")
	require.NotContains(t, b.Text(), "Nothing on this shelf")
	b.Choose("Language", "日本語")
	b.See("不明")
}
