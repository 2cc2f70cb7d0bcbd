package reports

import (
	"slices"
	"time"

	"shelfd/events"
)

const (
	// shortestOutage leaves out the moments for which a shopper holds the last item.
	shortestOutage = time.Minute
	// longestOutage is when a product counts as no longer sold. It also bounds
	// the harm of a clock that jumps.
	longestOutage = 30 * 24 * time.Hour
)

// stock says on how many shelves a product stands and, if on none, since when.
type stock struct {
	shelves int
	since   time.Time
}

// stocked lists the products that a count found, in order. Demo units are no stock.
func (f *fold) stocked(count *events.Event) []events.ProductKey {
	if !count.Role.ForSale() {
		return nil
	}
	var keys []events.ProductKey
	for _, line := range count.Counts {
		if key := f.named(line.Product); key != "" && line.Quantity > 0 {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

func (f *fold) recount(count *events.Event) {
	before := f.shelves.values[count.Shelf]
	after := f.stocked(count)
	if slices.Equal(before, after) {
		return
	}
	f.shelves.set(count.Shelf, after)
	for _, key := range lacking(after, before) {
		f.stock.set(key, stock{max(f.stock.values[key].shelves-1, 0), count.Time.Time})
	}
	for _, key := range lacking(before, after) {
		was, known := f.stock.values[key]
		if known && was.shelves == 0 {
			splitOutage(was.since, count.Time.Time, f.zone, func(day Day, out time.Duration) {
				f.file(byProduct, day, string(key), Figures{OutMS: out.Milliseconds()})
			})
		}
		f.stock.set(key, stock{was.shelves + 1, count.Time.Time})
	}
}

// lacking lists the wanted keys that a sorted list does not hold.
func lacking(sorted, wanted []events.ProductKey) []events.ProductKey {
	return slices.DeleteFunc(slices.Clone(wanted), func(key events.ProductKey) bool {
		_, found := slices.BinarySearch(sorted, key)
		return found
	})
}

// splitOutage calls part with each day's share of the time out of stock that counts.
func splitOutage(since, until time.Time, zone *time.Location, part func(Day, time.Duration)) {
	if until.Sub(since) >= shortestOutage {
		splitByDay(since, earlier(until, since.Add(longestOutage)), zone, part)
	}
}
