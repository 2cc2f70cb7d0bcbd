package browser

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/e2e/testrig"
	"shelfd/store"
)

func savedFile(t *testing.T, name, content string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func listedProducts(s *shop, words string) []store.Entry {
	return testrig.GetJSON[catalog.ProductPage](s.Appliance, "/api/v1/products?q="+words).Products
}

func TestAManagerCorrectsAColumnAndImports(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves)
	b := s.browser
	file := "SKU,Barcode,Name,Price,On the label\nTEA,4901234567894,<script>Tea,1.10,2.50\nJAM,4901234567890,Jam,1.90,3.75\n"
	var more strings.Builder
	for i := range 60 {
		fmt.Fprintf(&more, "CUP-%d,,Cup %d,1.00,4.00\n", i, i)
	}
	b.Open(s.URL("/products"))
	b.See("No products yet")
	b.Click("Import a file")
	b.Upload(savedFile(t, "range.csv", file+more.String()))
	b.See("<script>Tea", "$1.10", "check digit is wrong")
	b.Choose("On the label", "Price")
	b.See("$2.50")
	require.Empty(t, listedProducts(s, ""))

	b.Click("Import products")
	b.Click("Done")
	b.See("62 products", "<script>Tea")
	require.Equal(t, "3.75", listedProducts(s, "Jam")[0].Price)
	b.Click("Next page")
	b.See("Cup 59")
	b.Fill("Name, SKU or barcode", "jam")
	b.See("$3.75")
	b.SeeNo("Cup")
	b.Click("Jam")
	b.Click("Remove")
	b.Click("Remove")
	b.See("Nothing matches", "61 products")
}

func TestAManagerNamesAnUnknownTagAndImportsItsSale(t *testing.T) {
	t.Parallel()
	const tag = "E2801160600002054CC2096F"
	s := openShop(t, twoShelves, phoneRange()...)
	b := s.browser
	b.Resize(390, 844)
	b.Open(s.URL("/products"))
	b.Click("Aster 5")
	b.Fill("Price", "450")
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8))))
	b.Upload(savedFile(t, "aster.png", picture.String()))
	b.Click("Save")
	b.See("$450.00")
	edited := listedProducts(s, "")[0]
	require.NotEmpty(t, edited.Picture)
	require.Equal(t, phoneRange()[0].Attributes, edited.Attributes)

	s.reader.Presence(coversShelf, true, tag)
	b.Click("Unknown tags")
	b.Click("Choose product")
	b.Click("A new product")
	b.Fill("Name", "Strap")
	b.Fill("SKU", "STRAP")
	b.Click("Save")
	b.See("No unknown tags")
	b.Click("Tied tags")
	b.See("Strap", tag)

	b.Click("Tie from a file")
	b.Upload(savedFile(t, "tags.csv", "Sticker,SKU\nE2801161,STRAP\n"))
	b.Choose("Tag", "Sticker")
	b.Click("Tie the tags")
	b.Click("Done")
	b.See("E2801161")

	s.reader.Presence(coversShelf, false, tag)
	s.Expect(events.PickedUp, 1)
	b.Click("Import sales")
	b.Upload(savedFile(t, "sales.csv", "Transaction ID,Thing,Qty\nT1,STRAP,1\n"))
	b.See("Some columns were not recognised")
	b.Choose("SKU", "Thing")
	b.Click("Import sales")
	require.Equal(t, tag, s.Expect(events.Sold, 1)[0].Tag)
}
