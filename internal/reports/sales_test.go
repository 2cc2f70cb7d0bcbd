package reports

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func rungUp(kind events.Kind, quantity int, at time.Time) events.Event {
	event := item(kind, "", tea)
	event.Sale = "7"
	event.Quantity = quantity
	event.Happened.Time = at
	return event
}

func TestASaleCountsOnItsOwnDayAndHour(t *testing.T) {
	s := newShop(t, "Asia/Tokyo", "2026-03-14T10:00:00Z")
	at := time.Date(2026, 2, 27, 23, 30, 0, 0, time.UTC)
	summary := rungUp(events.Sold, 10, at)
	summary.DayOnly = true
	s.log(rungUp(events.Sold, 3, at), rungUp(events.Returned, 2, at), summary)
	require.Zero(t, s.report("", "").Total)
	report := s.report("2026-02-28", "2026-02-28")
	require.Equal(t, Figures{Sold: 13, Returned: 2}, report.Total)
	require.Equal(t, Figures{Sold: 3, Returned: 2}, report.Hours[8].Figures)

	cancelled := []events.Event{rungUp(events.Returned, 3, at), rungUp(events.Sold, 2, at)}
	for i := range cancelled {
		cancelled[i].Cancels = true
	}
	s.log(cancelled...)
	report = s.report("2026-02-01", "2026-02-28")
	require.Equal(t, Figures{Sold: 10}, report.Total)
	require.Zero(t, report.Hours[8].Figures)
}

func TestGoodsOnNoShelfDoNotRaiseTheRate(t *testing.T) {
	s := newShop(t, "UTC", "2026-03-14T10:00:00Z")
	for product, sold := range map[events.ProductKey]int{tea: 8, jam: 1} {
		s.log(events.Event{Kind: events.PickedUp, Shelf: "a", Quantity: 10, Product: product.Product()},
			events.Event{Kind: events.Sold, Quantity: sold, Product: product.Product()})
	}
	s.log(events.Event{Kind: events.Sold, Quantity: 80, Product: rice.Product()})
	report := s.report("", "")
	require.EqualValues(t, 9, report.PickUpsSold)
	require.Len(t, report.SeldomBought, 1)
	require.Equal(t, jam, report.SeldomBought[0].Product.Key)
}
