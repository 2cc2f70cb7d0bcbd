package browser

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/charmap"

	"shelfd/internal/e2e/testrig"
)

func startImport(t *testing.T, s *shop, text string) {
	s.browser.Open(s.URL("/products"))
	s.browser.Click("Import a file")
	s.browser.Upload(savedFile(t, "range.csv", text))
}

func finishImport(b *testrig.Browser) {
	b.Click("Import products")
	b.See("The products are imported")
}

func TestAManagerImportsNextWeeksFile(t *testing.T) {
	t.Parallel()
	const header = "SKU,Name,Price,On the label\n"
	s := openShop(t, twoShelves)
	b := s.browser
	b.Resize(390, 844)
	startImport(t, s, header+"TEA,GRN TEA 100G,1,4.50\nJAM,Jam,1,3.00\nMUG,Mug,1,8.00\nPAN,Pan,1,80.00\n")
	b.Choose("On the label", "Price")
	b.See("$4.50")
	finishImport(b)
	b.Click("Done")
	b.Click("GRN TEA 100G")
	b.Fill("Name", "Green tea")
	b.Click("No longer sold")
	b.Click("Save")
	b.See("Green tea")
	b.Click("Jam")
	b.Fill("Price", "2.75")
	b.Click("Save")
	b.See("$2.75")
	require.Zero(t, s.Stop())
	s.Start()

	nextWeek := header + "TEA,GRN TEA 100G,1,4.50\nJAM,Jam,1,3.25\nMUG,Mug,1,9.00\nPOT,Teapot,1,24.00\n"
	startImport(t, s, nextWeek)
	b.See("to the last file with these columns", "$8.00 → $9.00", "New products", "Teapot", "Not in this file", "Pan",
		"Edits by hand that the file replaces", "Price, by hand: $2.75", "In the file: $3.25")
	b.Click("Edits by hand that stay")
	b.See("Name, by hand: Green tea", "In the file: GRN TEA 100G")
	b.Choose("Where both a person and the file changed something", "Keep the edit by hand")
	b.See("though the file changed too")
	b.SeeNo("$2.75 → $3.25")
	require.Equal(t, "8.00", listedProducts(s, "mug")[0].Price)
	finishImport(b)
	require.Equal(t, "9.00", listedProducts(s, "mug")[0].Price)
	require.Equal(t, "2.75", listedProducts(s, "jam")[0].Price)
	require.True(t, listedProducts(s, "green")[0].Inactive)

	said := s.Run("catalog", "import", "--dry-run", savedFile(t, "later.csv", header+"JAM,Jam,1,3.50\nMUG,Mug,1,9.50\n"))
	require.Contains(t, said, "Jam (JAM): price is 2.75 by hand, and 3.50 in the file")
	require.Contains(t, said, "Mug (MUG): price 9.00 → 9.50")
	require.Contains(t, said, "Not in the file (2):\n  Pan (PAN)")
}

func TestAManagerAnswersWhatAFileLeavesOpen(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves)
	b := s.browser
	russian, err := charmap.Windows1251.NewEncoder().String("Артикул;Наименование;Цена\nЧ-1;Чай;4,50\n")
	require.NoError(t, err)
	startImport(t, s, russian)
	b.See("was read as windows-1252", "Àðòèêóë")
	b.Choose("Text encoding", "Cyrillic (Windows-1251)")
	b.See("Чай", "$4.50")
	finishImport(b)
	require.Contains(t, s.Run("catalog", "import", savedFile(t, "next.csv", russian)), "Encoding: Windows-1251, which gives: Артикул")

	startImport(t, s, "SKU,Name,Price,Sale price,Sale starts\nЧ-1,Чай,4.50,4.00,03/04/2999\n")
	b.Choose("Dates are written", "dmy")
	b.See("None → $4.00 from Apr 3, 2999")

	startImport(t, s, "SKU,Name,Price North,Price South\nЧ-1,Чай,5,6\n")
	b.See("Which price do shoppers pay here?")
	b.Choose("Price South", "Price")
	b.See("$4.50 → $6.00")

	startImport(t, s, "SKU,Price\nX-1,2\n")
	b.See("No column holds the products' names")
}

func TestASaleEndsOnTheKioskByItself(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves)
	tag, gtin := testrig.SGTIN(1, 1)
	importSale := func(starts, ends time.Time) {
		s.Must("POST", "/api/v1/catalog/import", fmt.Sprintf("Barcode,Name,Price,Sale price,Sale starts,Sale ends\n%s,Coffee,9.50,7.25,%s,%s\n",
			gtin, starts.Format(time.RFC3339), ends.Format(time.RFC3339)))
	}
	yesterday := time.Now().AddDate(0, 0, -1)
	soon := func() time.Time { return time.Now().Add(2 * time.Second) }
	importSale(soon(), yesterday.AddDate(0, 0, 2))
	s.reader.Presence(phonesShelf, true, tag)
	s.reader.Presence(phonesShelf, false, tag)
	kiosk := s.browser
	kiosk.Open(s.URL("/kiosk"))
	kiosk.See("$7.25", "$9.50")
	importSale(yesterday, soon())
	kiosk.SeeNo("$7.25")
	kiosk.See("$9.50")
}
