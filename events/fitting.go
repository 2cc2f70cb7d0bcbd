package events

import "time"

// tryOverAfter is how long a fitting room that repeats its tags has not read an item before the try-on is over.
const tryOverAfter = 3 * time.Second

// try is an item's stay in a fitting room. It lasts until another shelf has the item.
type try struct {
	since time.Duration
	// origin is the shelf that it was brought from, or nil.
	origin *shelf
	// counted says that it has had its TriedOn, or deserves none.
	counted bool
	// abandoned says that it has lain there for long enough to be put away.
	abandoned bool
}

// origin is the shelf that an item of a fitting room was brought from, or nil.
func (it *item) origin() *shelf {
	if it.try == nil {
		return nil
	}
	return it.try.origin
}

// followTry ends and begins try-ons for an item that is about to be shelved where it has been since at.
func (d *Detector) followTry(it *item, to *shelf, at time.Duration, byStaff bool) {
	if it.try != nil && it.stage == inHand && to == it.shelf {
		return
	}
	d.endTry(it)
	origin := it.origin()
	if it.stage != candidate && it.shelf.Role != RoleFittingRoom {
		origin = it.shelf
	}
	it.try = nil
	if to.Role == RoleFittingRoom {
		it.try = &try{since: at, origin: origin, counted: byStaff}
	}
}

// tryOverAt is when an item in hand is sure to have left its fitting room.
func (it *item) tryOverAt() time.Duration {
	if it.onChange {
		return it.since
	}
	return max(it.trip.trustAt, it.since, it.last+tryOverAfter)
}

func (it *item) beingTried() bool { return it.try != nil && !it.try.counted }

// endTry tells of the try-on of an item that is off its shelf, if that is still to be done.
func (d *Detector) endTry(it *item) {
	if !it.beingTried() {
		return
	}
	it.try.counted = true
	d.touch(it)
	e := it.event(TriedOn)
	e.HeldMS = max(1, (d.now - d.held(it) - it.try.since).Milliseconds())
	e.Inferred = it.trip.unseen
	e.Unseen = it.trip.unseen
	if origin := it.origin(); origin != nil {
		e.From = origin.ID
	}
	d.emit(e)
}

func (d *Detector) advanceFittingRoom(room *shelf) {
	for _, it := range room.items {
		if !it.try.abandoned && d.now-it.try.since >= d.settings.MissingAfter {
			it.try.abandoned = true
			d.touch(it)
		}
	}
}
