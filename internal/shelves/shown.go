package shelves

import (
	"context"
	"slices"
	"time"

	"shelfd/events"
)

// shownRest is short, because a player's video waits for it.
const shownRest = 5 * time.Millisecond

// Shown is a product that a kiosk shows, and the shelf that it came from.
type Shown struct {
	Product events.Product
	Shelf   string
}

// WatchShown tells what a kiosk of some shelves would show, oldest first: at once, and then whenever the lifts
// change. latest is the time of the newest lift. It returns when ctx ends or the catalogue cannot be read.
func (s *Service) WatchShown(ctx context.Context, audience Audience, tell func(held []Shown, latest time.Time)) error {
	var told []lift
	first := true
	return s.feed(ctx, pace{rest: shownRest}, func(bool) (bool, error) {
		lifts := latestOfEachProduct(s.model.lifts(audience))
		if !first && slices.Equal(lifts, told) {
			return false, nil
		}
		shown, err := s.compared(ctx, lifts)
		if err != nil {
			return false, err
		}
		first = false
		told = lifts
		held := make([]Shown, len(shown))
		for i, each := range shown {
			held[i] = Shown{Product: *each.product.Summary(), Shelf: each.shelf}
		}
		var latest time.Time
		if len(lifts) > 0 {
			latest = lifts[0].since
		}
		tell(held, latest)
		return true, nil
	})
}
