package events

import (
	"cmp"
	"errors"
	"maps"
	"slices"
)

// Why SetCount refuses a count.
var (
	ErrShelfUnseen  = errors.New("the shelf cannot be seen")
	ErrNoItemWeight = errors.New("the scale does not know what one item weighs")
	ErrCountTooHigh = errors.New("the count is more than the shelf has heard of")
	ErrCountTooLow  = errors.New("the count is less than the shelf has heard")
)

// doubtItems notes that an on-change reader may have missed a change. It will not say so, and may not repeat itself.
func (d *Detector) doubtItems(ant *antenna) {
	for _, it := range ant.shelf.items {
		if it.home == ant && it.onChange {
			it.setDoubted(true)
		}
	}
}

func (it *item) setDoubted(doubted bool) {
	it.countDoubt(-1)
	it.doubted = doubted
	it.countDoubt(1)
}

func (it *item) countDoubt(change int) {
	if !it.doubted || it.stage != onShelf {
		return
	}
	doubts := it.shelf.doubts
	doubts[it.product] += change
	if doubts[it.product] == 0 {
		delete(doubts, it.product)
	}
}

// unwatched reports whether the item could have left without its shelf noticing at the time.
func (it *item) unwatched() bool {
	e := it.evidence()
	return e.broken != nil || it.last < e.resumed
}

// afterOutage reports whether the load may have changed long ago.
func (s *scale) afterOutage() bool { return s.unseen && !s.briefly }

func (s *scale) unconfirmed() bool { return s.itemGrams > 0 && (s.Doubted || s.afterOutage()) }

// unconfirmed counts, by product, the stock that nothing has confirmed since an outage.
func (sh *shelf) unconfirmed() map[ProductKey]int {
	weighed := sh.scale != nil && sh.scale.unconfirmed()
	if len(sh.doubts) == 0 && !weighed {
		return nil
	}
	doubts := maps.Clone(sh.doubts)
	if weighed {
		doubts[sh.scale.product] += sh.scale.quantity
	}
	return doubts
}

// sameDoubts reports whether unconfirmed would still give doubts. It allocates nothing.
func (sh *shelf) sameDoubts(doubts map[ProductKey]int) bool {
	s := sh.scale
	if s == nil || !s.unconfirmed() {
		return maps.Equal(sh.doubts, doubts)
	}
	quantity, listed := doubts[s.product]
	return listed && quantity == sh.doubts[s.product]+s.quantity
}

// SetCount takes a person's count of one product on a shelf, which the shelf may know by several keys.
// Unconfirmed stock beyond the count is found gone, and the rest is confirmed. A scale takes a new zero.
func (d *Detector) SetCount(now Moment, shelf string, products []ProductKey, quantity int) error {
	d.setClock(now)
	sh := d.shelves[shelf]
	if sh == nil || !sh.known() || sh.trial != nil {
		return ErrShelfUnseen
	}
	if sh.scale != nil && len(sh.scale.platforms) > 0 && slices.Contains(products, sh.scale.product) {
		return d.setWeighedCount(sh, quantity)
	}
	var doubted []*item
	gone := -quantity
	for _, it := range sh.items {
		if slices.Contains(products, it.product) {
			gone++
			if it.doubted {
				doubted = append(doubted, it)
			}
		}
	}
	switch {
	case gone < 0:
		return ErrCountTooHigh
	case gone > len(doubted):
		return ErrCountTooLow
	}
	slices.SortFunc(doubted, func(a, b *item) int { return cmp.Or(cmp.Compare(a.last, b.last), cmp.Compare(a.tag, b.tag)) })
	for _, it := range doubted[:gone] {
		d.pickUp(it, d.now, never, true)
	}
	for _, it := range doubted[gone:] {
		it.setDoubted(false)
	}
	return nil
}

func (d *Detector) setWeighedCount(sh *shelf, quantity int) error {
	s := sh.scale
	switch {
	case !s.HasBase || s.afterOutage():
		return ErrShelfUnseen
	case quantity < 0:
		return ErrCountTooLow
	case quantity > maxUnits:
		return ErrCountTooHigh
	case quantity > 0 && s.itemGrams == 0:
		return ErrNoItemWeight
	}
	if gone := s.quantity - quantity; gone > 0 && s.Doubted {
		d.takeUnits(sh, lift{Quantity: gone, Grams: float64(gone) * s.itemGrams, Unseen: true})
	}
	s.Base += s.odd
	s.odd = 0
	s.Tare = s.Base - float64(quantity)*s.itemGrams
	s.Doubted = false
	d.setQuantity(sh, quantity)
	return nil
}
