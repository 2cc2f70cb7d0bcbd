package events

import (
	"slices"
	"time"
)

// maxLifts is how many separate handfuls from one scale are followed. Past it the oldest goes missing.
const maxLifts = 256

// lift is a handful taken from a scale, and not yet back, sold or missing.
type lift struct {
	Quantity   int       `json:"quantity"`
	Grams      float64   `json:"grams"`
	Restocking bool      `json:"restocking,omitempty"`
	Since      time.Time `json:"since"`
	at         time.Duration
}

func (s *scale) inHand() (units int) {
	for _, l := range s.lifts {
		units += l.Quantity
	}
	return units
}

func (sh *shelf) scaleEvent(kind Kind, quantity int) Event {
	return Event{Kind: kind, Shelf: sh.ID, Quantity: quantity, Product: sh.scale.product.Product()}
}

func (d *Detector) takeUnits(sh *shelf, units int, grams float64) {
	s, e := sh.scale, sh.scaleEvent(PickedUp, units)
	e.Inferred, e.Restocking = s.unseen, d.restocking(sh)
	s.lifts = append(s.lifts, lift{Quantity: units, Grams: grams, Restocking: e.Restocking, at: d.now})
	d.setQuantity(sh, max(0, s.quantity-units))
	d.emit(e)
	if !e.Restocking {
		d.beginHandling(sh, "", s.product, units)
	}
}

// endLift closes up to limit units of one handful, and returns the event for them.
func (d *Detector) endLift(sh *shelf, i, limit int, kind Kind) Event {
	s := sh.scale
	l := &s.lifts[i]
	e := sh.scaleEvent(kind, min(limit, l.Quantity))
	e.HeldMS, e.Restocking = (d.now - l.at).Milliseconds(), l.Restocking && kind != Sold
	if !l.Restocking {
		d.endHandlings(sh, "", kind, d.now-l.at, e.Quantity)
	}
	l.Grams *= 1 - float64(e.Quantity)/float64(l.Quantity)
	if l.Quantity -= e.Quantity; l.Quantity == 0 {
		s.lifts = slices.Delete(s.lifts, i, i+1)
	}
	d.touchShelf(sh)
	return e
}

// raiseLift makes the handful that weighs as much as a step the newest, so that it is the one to end.
func (s *scale) raiseLift(step float64) {
	if i := s.liftOf(step); i >= 0 {
		l := s.lifts[i]
		s.lifts = append(slices.Delete(s.lifts, i, i+1), l)
	}
}

// returnUnits makes one event for the units that were away, newest first, and one for any that are new stock.
func (d *Detector) returnUnits(sh *shelf, units int) {
	s, back := sh.scale, sh.scaleEvent(PutBack, 0)
	d.setQuantity(sh, min(s.quantity+units, maxUnits))
	for back.Quantity < units && len(s.lifts) > 0 {
		e := d.endLift(sh, len(s.lifts)-1, units-back.Quantity, PutBack)
		back.Quantity, back.HeldMS, back.Restocking = back.Quantity+e.Quantity, e.HeldMS, e.Restocking
	}
	if found := min(units-back.Quantity, s.Missing); !d.restocking(sh) {
		s.Missing -= found
		back.Quantity += found
	}
	refill := sh.scaleEvent(PutBack, units-back.Quantity)
	refill.Restocking = true
	for _, e := range []Event{back, refill} {
		if e.Inferred = s.unseen; e.Quantity > 0 {
			d.emit(e)
		}
	}
}

func (d *Detector) expireLifts(sh *shelf) {
	s := sh.scale
	for len(s.lifts) > 0 {
		wait := d.settings.MissingAfter
		if s.unseen {
			wait += blindMissingWait
		}
		if d.now-s.lifts[0].at < wait && len(s.lifts) <= maxLifts {
			return
		}
		e := d.endLift(sh, 0, maxUnits, Missing)
		s.Missing = min(s.Missing+e.Quantity, maxUnits)
		d.emit(e)
	}
}

// sellWeighed claims units taken from scales, and returns how many of the line are left.
func (d *Detector) sellWeighed(sale string, products []ProductKey, left int) int {
	for _, sh := range d.shelfList {
		s := sh.scale
		if s == nil || s.product == "" || !slices.Contains(products, s.product) {
			continue
		}
		e := sh.scaleEvent(Sold, 0)
		for e.Quantity < left && len(s.lifts) > 0 {
			part := d.endLift(sh, 0, left-e.Quantity, Sold)
			e.Quantity, e.HeldMS = e.Quantity+part.Quantity, max(e.HeldMS, part.HeldMS)
		}
		late := min(left-e.Quantity, s.Missing)
		s.Missing -= late
		if e.Quantity, e.Sale = e.Quantity+late, sale; e.Quantity > 0 {
			left -= e.Quantity
			d.touchShelf(sh)
			d.emit(e)
		}
	}
	return left
}
