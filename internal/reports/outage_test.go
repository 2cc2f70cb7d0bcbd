package reports

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func TestWhatWasFoundAfterAnOutageIsNoInterest(t *testing.T) {
	s := newShop(t, "UTC", "2026-03-14T10:00:00Z")
	gone := item(events.PickedUp, "A", tea)
	gone.Unseen = true
	back := item(events.PutBack, "B", tea)
	back.Unseen = true
	back.HeldMS = 3_600_000
	s.log(gone, item(events.PickedUp, "B", tea), back)
	require.Equal(t, Figures{PickedUp: 1}, s.report("", "").Total)
}

func TestAProductThatSellsFourTimesInFiveIsNotSeldomBought(t *testing.T) {
	s := newShop(t, "UTC", "2026-03-14T10:00:00Z")
	for i := range 10 {
		s.log(item(events.PickedUp, "", tea), item(events.PickedUp, "", jam))
		if i < 8 {
			s.log(item(events.Sold, "", tea))
		}
		for range 9 {
			s.log(item(events.Sold, "", jam), item(events.Sold, "", rice))
		}
	}
	require.Empty(t, s.report("", "").SeldomBought)
}
