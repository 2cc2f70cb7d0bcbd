package reports

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func TestAReportByStyleSumsItsSizes(t *testing.T) {
	s := newShop(t, "UTC", "2026-03-14T12:00:00Z")
	_, err := s.store.AddProducts(t.Context(),
		events.Product{SKU: "T41", Name: "Trail", Variant: "41", Style: "trail"},
		events.Product{SKU: "T42", Name: "Trail", Variant: "42", Style: "trail"},
		events.Product{SKU: "WAX", Name: "Wax", Variant: "Clear"})
	require.NoError(t, err)
	s.log(item(events.PickedUp, "a", "sku:T41"), item(events.PickedUp, "b", "sku:T41"), item(events.PickedUp, "c", "sku:WAX"),
		item(events.Sold, "", "sku:T42"), item(events.TriedOn, "a", "sku:T41"), item(events.TriedOn, "d", "sku:T42"))

	report, err := s.Grouped(t.Context(), s.report("", "").Period, MaxRows, ByStyle)
	require.NoError(t, err)
	require.Equal(t, [][]string{{"Trail", "", "", "", "2", "1", "0", "0", ""}, {"Wax", "Clear", "WAX", "", "1", "0", "0", "0", ""}}, report.Table("products")[1:])
	require.Equal(t, [][]string{{"Trail", "", "", "", "2", "0"}}, report.Table("tried")[1:])
	require.EqualValues(t, 1, report.PickUpsSold, "one size was lifted, and another bought")
	require.Len(t, s.report("", "").Products, 3)
}
