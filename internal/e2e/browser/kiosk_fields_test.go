package browser

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/e2e/testrig"
)

func TestAManagerChoosesWhatShoppersSee(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves)
	tag, gtin := testrig.SGTIN(1, 1)
	s.Must("POST", "/api/v1/catalog/import", "Barcode,Name,Price,Vendor,Markup type,Volume discount,Material,Roast\n"+
		gtin+",Coffee,9.50,Northside Wholesale,Keystone,12 percent,Arabica,Dark\n")
	s.reader.Presence(phonesShelf, true, tag)
	s.reader.Presence(phonesShelf, false, tag)
	kiosk := testrig.OpenBrowser(t)
	kiosk.UseToken(s.Appliance)
	kiosk.Open(s.URL("/kiosk"))
	kiosk.See("Coffee", "Arabica")
	require.NotRegexp(t, "(?i)Northside|Keystone|percent|Dark", kiosk.Text())

	b := s.browser
	b.Open(s.URL("/products"))
	b.Click("On the kiosk")
	b.See("Northside Wholesale", "may name your suppliers", "Markup type", "Keystone")
	b.Click("Roast")
	b.Click("Material")
	b.Click("Brand")
	kiosk.See("Dark", "NORTHSIDE WHOLESALE")
	kiosk.SeeNo("Arabica")
}
