package stock

import (
	"context"
	"maps"
	"slices"
	"time"

	"shelfd/events"
	"shelfd/internal/shelves"
)

// tally gathers what is known of one product.
type tally struct {
	product *Product
	book    *figure
	// soldSinceBook is net of refunds.
	soldSinceBook int64
	// beyond is how many the last count found out of the readers' reach.
	beyond int64

	// What the fixed readers know. tracked says that they have some of it, if only as missing.
	seen, unsure, missing, onDisplay, inReach int64
	tracked, weighed, unmeasured              bool

	// byHand is what people counted and the readers do not have, last at countedAt. If isTotal, it is all there is.
	byHand    int64
	isTotal   bool
	countedAt time.Time
	// soldSinceCounted is net of refunds. Of those, soldItems were tags that are no longer counted anyway.
	soldSinceCounted, soldItems int64
}

// comparison is the making of one sheet.
type comparison struct {
	readers  bool
	products map[events.ProductKey]*Product
	tallies  map[events.ProductKey]*tally
	// nameless takes the items of no known product.
	nameless tally
}

// compare sets the book against the fixed readers, if asked to, and against what people counted.
func (s *Service) compare(ctx context.Context, readers bool, batches []batchContents) (sheet, error) {
	s.comparing.Lock()
	defer s.comparing.Unlock()
	now := time.Now()
	figures, err := s.figures(ctx)
	if err != nil {
		return sheet{}, err
	}
	holdings, unknown := s.shelves.Holdings()
	var soldItems []events.Item
	if len(batches) > 0 {
		if soldItems, err = s.archive.ItemsSoldSince(ctx, batches[0].time); err != nil {
			return sheet{}, err
		}
	}
	tags := s.locateTags(batches, soldItems, holdings)
	sold, err := s.sales.SoldSince(ctx, earliestUse(now, figures, batches))
	if err != nil {
		return sheet{}, err
	}

	keys := keysIn(figures, holdings, batches, soldItems, tags)
	for _, line := range sold {
		keys = append(keys, line.Product)
	}
	if err := s.products.learn(ctx, keys); err != nil {
		return sheet{}, err
	}
	c := &comparison{readers: readers, products: s.products.known, tallies: map[events.ProductKey]*tally{}}
	c.addFigures(figures)
	c.addHoldings(holdings, tags)
	c.addTags(tags)
	c.addQuantities(batches)
	for _, line := range sold {
		c.of(line.Product).addSale(int64(line.Quantity), line.Time)
	}
	for _, item := range soldItems {
		_, scanned := tags.times[item.Tag]
		if t := c.of(item.Product); (readers || scanned) && !item.Since.Before(t.countedAt) {
			t.soldItems++
		}
	}
	if !readers {
		unknown = nil
	}
	return c.sheet(now, unknown, s.archive.Currency()), nil
}

// earliestUse is the time before which no sale can matter.
func earliestUse(now time.Time, figures []figure, batches []batchContents) time.Time {
	latest := make(map[events.ProductKey]time.Time, len(figures))
	for _, f := range figures {
		if f.at.After(latest[f.product]) {
			latest[f.product] = f.at
		}
	}
	times := slices.AppendSeq([]time.Time{now}, maps.Values(latest))
	if len(batches) > 0 {
		times = append(times, batches[0].time)
	}
	return slices.MinFunc(times, time.Time.Compare)
}

func keysIn(
	figures []figure, holdings []shelves.Holding, batches []batchContents, items []events.Item, tags scannedTags,
) []events.ProductKey {
	keys := slices.Collect(maps.Keys(tags.products))
	for _, f := range figures {
		keys = append(keys, f.product)
	}
	for _, h := range holdings {
		keys = append(keys, h.Product)
	}
	for _, batch := range batches {
		keys = slices.AppendSeq(keys, maps.Keys(batch.Quantities))
	}
	for _, item := range items {
		keys = append(keys, item.Product)
	}
	return keys
}

// of gives the tally of the product that a key finds.
func (c *comparison) of(key events.ProductKey) *tally {
	product := c.products[key]
	if product == nil {
		return &c.nameless
	}
	if c.tallies[product.Key] == nil {
		c.tallies[product.Key] = &tally{product: product}
	}
	return c.tallies[product.Key]
}

func (c *comparison) addFigures(figures []figure) {
	for i, f := range figures {
		t := c.of(f.product)
		t.beyond = max(t.beyond, f.beyond)
		if t.book == nil || f.at.After(t.book.at) {
			t.book = &figures[i]
		}
	}
}

func (c *comparison) addHoldings(holdings []shelves.Holding, tags scannedTags) {
	for _, h := range holdings {
		t := c.of(h.Product)
		if !h.Role.ForSale() {
			t.onDisplay += int64(h.Resting + h.Held)
			continue
		}
		t.inReach += int64(h.Resting + h.Held + h.Away)
		var scanned scannedAt
		if !h.Weighed {
			scanned = tags.places[place{h.Shelf, h.Product}]
		}
		if !c.readers {
			t.byHand += int64(scanned.resting + scanned.held + scanned.away)
			continue
		}
		// Which of a shelf's items are the unconfirmed ones is not known, so the scanned may all be among the others.
		seen := max(h.Resting-h.Unconfirmed, scanned.resting) + h.Held + scanned.away
		t.seen += int64(seen)
		t.unsure += int64(max(0, h.Resting+h.Held+h.Away-seen))
		t.missing += int64(max(0, h.Missing-scanned.lost))
		t.tracked = true
		t.weighed = t.weighed || h.Weighed
		t.unmeasured = t.unmeasured || h.Unmeasured
	}
}

func (c *comparison) addTags(tags scannedTags) {
	for key, scanned := range tags.products {
		t := c.of(key)
		t.byHand += int64(scanned.elsewhere)
		t.touch(scanned.last)
	}
}

// addQuantities comes after the tags, since a total replaces them all.
func (c *comparison) addQuantities(batches []batchContents) {
	for _, batch := range batches {
		for key, quantity := range batch.Quantities {
			t := c.of(key)
			if batch.totals {
				t.isTotal = true
				t.byHand = 0
				t.countedAt = batch.time
			}
			t.byHand += quantity
			// Sales since a total come off it, whatever is found later.
			if !t.isTotal {
				t.touch(batch.time)
			}
		}
	}
}

func (t *tally) touch(at time.Time) {
	if at.After(t.countedAt) {
		t.countedAt = at
	}
}

func (t *tally) wasCounted() bool { return !t.countedAt.IsZero() }

func (t *tally) addSale(quantity int64, at time.Time) {
	if t.book != nil && at.After(t.book.at) {
		t.soldSinceBook += quantity
	}
	if t.wasCounted() && at.After(t.countedAt) {
		t.soldSinceCounted += quantity
	}
}

// counted is how many are there now. What people counted moves with later sales, as the book does.
func (t *tally) counted() int64 {
	if t.isTotal {
		return max(0, t.byHand-t.soldSinceCounted)
	}
	sold := t.soldSinceCounted
	switch {
	case t.weighed:
		// A sale may have come off the scale, and must not be taken twice.
		sold = 0
	case t.tracked || t.soldItems > 0:
		sold = max(0, sold-t.soldItems)
	}
	return t.seen + max(0, t.byHand-sold)
}

// line gives the product's line, or false if there is nothing to say. blind says that some place cannot be seen.
func (t *tally) line(blind bool) (Line, bool) {
	line := Line{Product: *t.product, Seen: t.seen, Unsure: t.unsure, Missing: t.missing, OnDisplay: t.onDisplay, inReach: t.inReach}
	var book int64
	if t.book != nil {
		book = t.book.quantity - t.soldSinceBook
		line.Book = &book
	}
	counted := t.counted()
	// Until somebody has looked, the rest may be in a place that cannot be seen, or where the last count found some.
	mayBeElsewhere := (blind || t.beyond > 0) && counted < book && !t.wasCounted()
	switch {
	case !t.wasCounted() && book == 0 && counted+t.unsure == 0 && !t.unmeasured:
		return line, false
	case !t.wasCounted() && !t.tracked:
		line.Status = Uncounted
	case !t.isTotal && (t.unsure > 0 || t.unmeasured || mayBeElsewhere):
		line.Status = Unsure
	default:
		line.settle(counted)
	}
	if t.isTotal {
		line.Unsure = 0
	}
	return line, true
}

func (c *comparison) sheet(now time.Time, unknown []shelves.ShelfName, currency string) sheet {
	result := sheet{time: now, lines: make([]Line, 0, len(c.tallies))}
	for _, t := range c.tallies {
		if line, worthSaying := t.line(len(unknown) > 0); worthSaying {
			result.lines = append(result.lines, line)
		}
	}
	result.Summary = Summary{
		Currency:       currency,
		UnknownShelves: append([]shelves.ShelfName{}, unknown...),
		Nameless:       c.nameless.seen + c.nameless.unsure + c.nameless.byHand,
	}
	result.sum()
	return result
}
