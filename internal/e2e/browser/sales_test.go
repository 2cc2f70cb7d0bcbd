package browser

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

func awaitSold(t *testing.T, s *shop, day string, want int64) {
	t.Helper()
	type report struct{ Total struct{ Sold int64 } }
	require.Eventually(t, func() bool {
		return testrig.GetJSON[report](s.Appliance, "/api/v1/reports?from="+day+"&to="+day).Total.Sold == want
	}, 30*time.Second, 50*time.Millisecond, "%d sold on %s", want, day)
}

func TestAManagerImportsSalesAndUndoesTheImport(t *testing.T) {
	t.Parallel()
	s := openShop(t, twoShelves, events.Product{Name: "Tea", SKU: "TEA"})
	b := s.browser
	b.Resize(390, 844)
	b.Open(s.URL("/products"))
	b.Click("Import sales")
	b.Upload(savedFile(t, "may.csv", "Date,Receipt,SKU,Quantity\n03/05/2025 09:05,1,TEA,2\n03/05/2025 09:30,2,TEA,1\n"))
	b.See("can be read in two ways")
	b.Choose("Dates are written", "dmy")
	b.See("Sales of May 3, 2025")
	b.Click("Import sales")
	b.See("The sales are imported", "2 receipts")
	awaitSold(t, s, "2025-05-03", 3)

	b.Click("Import another file")
	b.Upload(savedFile(t, "later.csv", "Date,Receipt,SKU,Quantity,Status\n2025-05-03 09:05,1,TEA,2,Voided\n"))
	b.See("Cancelled")
	b.Click("Import sales")
	b.See("The sales are imported", "1 receipt\n")
	awaitSold(t, s, "2025-05-03", 1)

	b.Open(s.URL("/products"))
	b.Click("Import sales")
	b.Click("Undo later.csv")
	b.Click("Undo the import")
	b.See("later.csv is undone")
	awaitSold(t, s, "2025-05-03", 3)
	require.Contains(t, s.Run("sales", "undo", "1"), "Import 1 is undone")
	awaitSold(t, s, "2025-05-03", 0)
	require.Regexp(t, `may.csv +2025-05-03 +2 +undone`, s.Run("sales", "imports"))

	b.Upload(savedFile(t, "items.csv", "Item,Qty\nTea,4\n"))
	b.Fill("Day of the sales", "2025-05-04")
	b.See("Sales of May 4, 2025")
	b.Click("Import sales")
	awaitSold(t, s, "2025-05-04", 4)
}
