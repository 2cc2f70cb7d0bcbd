package reports

import "shelfd/events"

// TriedRow sets one product's try-ons against its sales.
type TriedRow struct {
	Product events.Product `json:"product"`
	TriedOn int64          `json:"tried_on"`
	// Bought counts the items that were sold straight from a fitting room.
	Bought int64 `json:"bought"`
}

// tryOn files a try-on as a pick-up of the dimension byTried.
func (f *fold) tryOn(at occasion) {
	f.file(byTried, DayOf(at.time, f.zone), string(at.product), Figures{PickedUp: at.quantity})
}

// triedRows also gives the sums over all products, since the list may be cut short.
func triedRows(sums map[string]Figures, limit int) (rows []TriedRow, tried, bought int64) {
	rowOf := func(key string) TriedRow {
		sum := sums[key]
		return TriedRow{events.Product{Key: events.ProductKey(key)}, sum.PickedUp, min(sum.bought(), sum.PickedUp)}
	}
	for key := range sums {
		tried += rowOf(key).TriedOn
		bought += rowOf(key).Bought
	}
	rows = []TriedRow{}
	for _, key := range rank(sums, limit, func(_ string, sum Figures) int64 { return sum.PickedUp }) {
		rows = append(rows, rowOf(key))
	}
	return rows, tried, bought
}

func (r TriedRow) cells() []string {
	return append(productCells(r.Product), whole(r.TriedOn), whole(r.Bought))
}
