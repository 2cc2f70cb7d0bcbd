package reports

import (
	"time"

	"shelfd/events"
)

// Figures are what is counted for a day, an hour, a product or a shelf.
type Figures struct {
	PickedUp int64 `json:"picked_up"`
	// Holds counts the pick-ups that ended on a shelf, and HeldMS is their total length.
	Holds    int64 `json:"holds"`
	HeldMS   int64 `json:"held_ms"`
	Sold     int64 `json:"sold"`
	Returned int64 `json:"returned"`
	// OutMS is the time for which a product stood on no shelf.
	OutMS int64 `json:"out_of_stock_ms,omitempty"`
}

// bought is the sales that were not taken back.
func (f Figures) bought() int64 { return max(f.Sold-f.Returned, 0) }

func (f Figures) plus(more Figures) Figures {
	return Figures{
		f.PickedUp + more.PickedUp, f.Holds + more.Holds, f.HeldMS + more.HeldMS,
		f.Sold + more.Sold, f.Returned + more.Returned, f.OutMS + more.OutMS,
	}
}

// dimension is what a row of figures is keyed by.
type dimension string

const (
	byStore   dimension = "store"
	byHour    dimension = "hour"
	byProduct dimension = "product"
	byShelf   dimension = "shelf"
	byHold    dimension = "hold"
	// byTried is keyed by product. Its pick-ups are try-ons, and its sales those made from a fitting room.
	byTried dimension = "tried"
)

func dimensions() []dimension {
	return []dimension{byStore, byHour, byProduct, byShelf, byHold, byTried}
}

// holdBands are the lower ends of the bands of hold time, in seconds.
func holdBands() []int { return []int{0, 5, 10, 20, 30, 60, 120, 300} }

func holdBand(held time.Duration) int {
	band := 0
	for _, from := range holdBands() {
		if held >= time.Duration(from)*time.Second {
			band = from
		}
	}
	return band
}

// keyOf prefers the GTIN, so that a sale by SKU and a pick-up by tag meet in one row.
func keyOf(product *events.Product) events.ProductKey {
	switch {
	case product == nil:
		return ""
	case product.GTIN == "" && product.Key != "":
		return product.Key
	}
	return product.OwnKey()
}
