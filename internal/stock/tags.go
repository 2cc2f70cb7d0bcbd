package stock

import (
	"maps"
	"slices"
	"time"

	"shelfd/events"
	"shelfd/internal/shelves"
)

// scannedTags sorts a count's tags by what the shelves know of them, so that none is counted twice.
type scannedTags struct {
	// times has when each was last scanned.
	times    map[string]time.Time
	places   map[place]scannedAt
	products map[events.ProductKey]scannedOf
}

type place struct {
	shelf   string
	product events.ProductKey
}

// scannedAt counts the scanned tags among the items of one holding.
type scannedAt struct{ resting, held, away, lost int }

// scannedOf is one product's scanned tags.
type scannedOf struct {
	// elsewhere counts those that no shelf has.
	elsewhere int
	last      time.Time
}

func (s *Service) locateTags(batches []batchContents, soldItems []events.Item, holdings []shelves.Holding) scannedTags {
	tags := scannedTags{times: lastScans(batches), places: map[place]scannedAt{}, products: map[events.ProductKey]scannedOf{}}
	soldAt := make(map[string]time.Time, len(soldItems))
	for _, item := range soldItems {
		soldAt[item.Tag] = item.Since
	}
	notForSale := map[string]bool{}
	for _, h := range holdings {
		notForSale[h.Shelf] = !h.Role.ForSale()
	}
	s.shelves.Locate(slices.Collect(maps.Keys(tags.times)), func(tag string, at shelves.TagStanding) {
		switch {
		case at.Standing == shelves.Untracked:
			at.Product = s.archive.TagProduct(tag)
			tags.add(tag, at, soldAt[tag])
		case !notForSale[at.Shelf]:
			tags.add(tag, at, at.LostAt)
		}
	})
	return tags
}

func lastScans(batches []batchContents) map[string]time.Time {
	times := map[string]time.Time{}
	for _, batch := range batches {
		for _, tag := range batch.Tags {
			times[tag] = batch.time
		}
	}
	return times
}

// add counts a tag. One that was sold or went missing at goneAt counts only if it has been scanned since.
func (t scannedTags) add(tag string, at shelves.TagStanding, goneAt time.Time) {
	scanned := t.times[tag]
	product := t.products[at.Product]
	here := t.places[place{at.Shelf, at.Product}]
	switch {
	case at.Standing == shelves.Resting:
		here.resting++
	case at.Standing == shelves.InHand:
		here.held++
	case at.Standing == shelves.Away:
		here.away++
	case goneAt.Before(scanned):
		here.lost++
		product.elsewhere++
	}
	if scanned.After(product.last) {
		product.last = scanned
	}
	t.products[at.Product] = product
	t.places[place{at.Shelf, at.Product}] = here
}
