package reports

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func in(role events.Role, event events.Event) events.Event {
	event.Shelf = string(role)
	event.Role = role
	return event
}

func TestTryOnsAreSetAgainstWhatWasBoughtFromTheRoom(t *testing.T) {
	s := newShop(t, "UTC", "2026-03-01T10:00:00Z")
	for _, tag := range []string{"1", "2", "3"} {
		s.log(item(events.PickedUp, tag, tea), in(events.RoleFittingRoom, item(events.Moved, tag, tea)),
			in(events.RoleFittingRoom, item(events.PickedUp, tag, tea)), in(events.RoleFittingRoom, item(events.TriedOn, tag, tea)))
	}
	bought := in(events.RoleFittingRoom, item(events.Sold, "1", tea))
	bought.ShownOn = "a"
	s.log(bought, item(events.Sold, "4", tea))

	report := s.report("", "")
	require.Equal(t, [][]string{{"name", "variant", "sku", "gtin", "tried_on", "bought"}, {"", "", "tea", "", "3", "1"}}, report.Table("tried"))
	require.Equal(t, []int64{3, 1}, []int64{report.TriedOn, report.TriedBought})
	require.Equal(t, []ShelfRow{{Shelf: "a", Name: "Aisle", Figures: Figures{PickedUp: 3, Sold: 2}}}, report.Shelves)
}

func TestABoxedSaleCountsForTheDisplay(t *testing.T) {
	s := newShop(t, "UTC", "2026-03-01T10:00:00Z")
	boxed := in(events.RoleStockroom, item(events.Sold, "box", tea))
	boxed.ShownOn = "display"
	s.log(in(events.RoleDisplay, item(events.PickedUp, "demo", tea)), in(events.RoleStockroom, item(events.PickedUp, "box", tea)), boxed)

	report := s.report("", "")
	require.EqualValues(t, 1, report.PickUpsSold)
	require.Equal(t, []ShelfRow{{Shelf: "display", Name: "display", Figures: Figures{PickedUp: 1, Sold: 1}}}, report.Shelves)
}
