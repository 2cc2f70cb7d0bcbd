package sales

import (
	"slices"
	"time"

	"shelfd/events"
)

// version is what a receipt stands for until a later one replaces it. A cancelled receipt has no lines.
type version struct {
	id string
	// number starts at 1. A receipt that archive format 1 took has 0.
	number int
	// imported is the import that brought it, or zero.
	imported int64
	learnt   time.Time
	moment
	lines []events.SaleLine
	// partial says that some of its rows were skipped, which a later import may be able to read.
	partial bool
	// cancelled tells a cancellation from a receipt whose lines were all left out. It is not stored.
	cancelled bool
}

// moment is the till's own time for a receipt. It is zero if the till gave none.
type moment struct {
	time time.Time
	// dayOnly says that the till gave no hour. The time is then the day's last second.
	dayOnly bool
}

// counted is the time under which reports have the version.
func (v version) counted() time.Time {
	if v.time.IsZero() || v.time.After(v.learnt) {
		return v.learnt
	}
	return v.time
}

// goods is what makes two lines the same but for their quantity.
type goods struct {
	tag     string
	product events.ProductKey
}

func goodsOf(line events.SaleLine) goods {
	if line.Tag != "" || len(line.Products) == 0 {
		return goods{tag: line.Tag}
	}
	return goods{product: line.Products[0]}
}

func quantities(lines []events.SaleLine) map[goods]int {
	sums := map[goods]int{}
	for _, line := range lines {
		sums[goodsOf(line)] += line.Quantity
	}
	return sums
}

// excess lists what lines have beyond other, sold or refunded.
func excess(lines, other []events.SaleLine) []events.SaleLine {
	own := quantities(lines)
	others := quantities(other)
	var beyond []events.SaleLine
	for _, line := range lines {
		key := goodsOf(line)
		if own[key] > 0 {
			line.Quantity = max(own[key]-max(others[key], 0), 0)
		} else {
			line.Quantity = min(own[key]-min(others[key], 0), 0)
		}
		delete(own, key)
		if line.Quantity != 0 {
			beyond = append(beyond, line)
		}
	}
	return beyond
}

// difference is what the detector must hear for a receipt to go from one version to another.
func difference(before, after version) []events.Sale {
	added := events.Sale{ID: after.id, Time: after.time, DayOnly: after.dayOnly, Lines: after.lines}
	if after.time.IsZero() && !before.learnt.IsZero() {
		added.Time = after.learnt
	}
	if len(before.lines) > 0 {
		added.Lines = excess(after.lines, before.lines)
	}
	removed := events.Sale{ID: before.id, Time: before.counted(), DayOnly: before.dayOnly, Cancels: true}
	for _, line := range excess(before.lines, after.lines) {
		removed.Lines = append(removed.Lines, reversed(line))
	}
	return slices.DeleteFunc([]events.Sale{removed, added}, func(sale events.Sale) bool { return len(sale.Lines) == 0 })
}

// covers says that lines hold all of other.
func covers(lines, other []events.SaleLine) bool { return len(excess(other, lines)) == 0 }

func sameLines(a, b []events.SaleLine) bool { return covers(a, b) && covers(b, a) }

// aligned gives each line first the key that stored has for its product, since the catalogue may have changed between.
func aligned(lines, stored []events.SaleLine) []events.SaleLine {
	storedKeys := map[events.ProductKey]bool{}
	for _, line := range stored {
		storedKeys[goodsOf(line).product] = true
	}
	lines = slices.Clone(lines)
	for i, line := range lines {
		if at := slices.IndexFunc(line.Products, func(key events.ProductKey) bool { return storedKeys[key] }); at > 0 {
			lines[i].Products = slices.Concat(line.Products[at:], line.Products[:at])
		}
	}
	return lines
}
