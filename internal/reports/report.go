package reports

import (
	"cmp"
	"slices"
	"strconv"

	"shelfd/events"
)

// oftenHandled is the fewest pick-ups from which a lack of sales means something.
const oftenHandled = 5

// Report is everything that is known of a period. Lists are ranked, best first.
type Report struct {
	Period
	TimeZone string `json:"time_zone"`
	Today    Day    `json:"today"`
	// Behind is the number of events that are not counted yet.
	Behind int64 `json:"behind"`

	Total Figures `json:"total"`
	// PickUpsSold is the part of the pick-ups that was bought. It leaves out goods that no shelf saw lifted.
	PickUpsSold int64 `json:"pick_ups_sold"`
	// TriedOn and TriedBought sum Tried over all products.
	TriedOn     int64 `json:"tried_on"`
	TriedBought int64 `json:"tried_bought"`

	Days         []DayRow     `json:"days"`
	Hours        []HourRow    `json:"hours"`
	HoldTimes    []HoldRow    `json:"hold_times"`
	Products     []ProductRow `json:"products"`
	Shelves      []ShelfRow   `json:"shelves"`
	SeldomBought []ProductRow `json:"seldom_bought"`
	OutOfStock   []ProductRow `json:"out_of_stock"`
	Compared     []PairRow    `json:"compared"`
	Tried        []TriedRow   `json:"tried"`
}

// DayRow is one day's totals.
type DayRow struct {
	Day Day `json:"day"`
	Figures
}

// HourRow sums one hour of the store's clock over the period.
type HourRow struct {
	Hour int `json:"hour"`
	Figures
}

// HoldRow counts the holds of one band. The last band has no ToSeconds.
type HoldRow struct {
	FromSeconds int   `json:"from_s"`
	ToSeconds   int   `json:"to_s,omitempty"`
	Holds       int64 `json:"holds"`
}

// ProductRow is one product's totals. Items of no known product share a row with an empty Product.
type ProductRow struct {
	Product events.Product `json:"product"`
	Figures
	// OutNow says that the product stands on no shelf now.
	OutNow bool `json:"out_now,omitempty"`
}

// ShelfRow is one shelf's totals.
type ShelfRow struct {
	Shelf string `json:"shelf"`
	Name  string `json:"name"`
	Figures
}

// PairRow says how often two products were handled in one visit. A has at least B's wins.
type PairRow struct {
	A      events.Product `json:"a"`
	B      events.Product `json:"b"`
	Visits int64          `json:"visits"`
	AWins  int64          `json:"a_wins"`
	BWins  int64          `json:"b_wins"`
}

func hourRows(sums map[string]Figures) []HourRow {
	rows := make([]HourRow, 24)
	for hour := range rows {
		rows[hour] = HourRow{hour, sums[strconv.Itoa(hour)]}
	}
	return rows
}

func holdRows(sums map[string]Figures) []HoldRow {
	var rows []HoldRow
	for i, from := range holdBands() {
		if i > 0 {
			rows[i-1].ToSeconds = from
		}
		rows = append(rows, HoldRow{FromSeconds: from, Holds: sums[strconv.Itoa(from)].Holds})
	}
	return rows
}

// rank returns the keys with the highest scores, leaving out those with none.
func rank(sums map[string]Figures, limit int, score func(key string, sum Figures) int64) []string {
	type scored struct {
		key   string
		score int64
	}
	var all []scored
	for key, sum := range sums {
		if points := score(key, sum); points > 0 {
			all = append(all, scored{key, points})
		}
	}
	slices.SortFunc(all, func(a, b scored) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.key, b.key)) })
	keys := make([]string, min(len(all), limit))
	for i := range keys {
		keys[i] = all[i].key
	}
	return keys
}

// byPickUps ranks by pick-ups, and keeps what was only sold or returned at the end.
func byPickUps(_ string, sum Figures) int64 {
	const weight = 1 << 24
	return sum.PickedUp*weight + min(sum.Sold+sum.Returned, weight-1)
}

func byTimeOut(_ string, sum Figures) int64 { return sum.OutMS }

// pickUpsSold counts each product's sales up to its pick-ups, since a till also sells what stands on no shelf.
func pickUpsSold(products map[string]Figures) (sold int64) {
	for _, sum := range products {
		sold += min(sum.bought(), sum.PickedUp)
	}
	return sold
}

// byLostSales ranks the products that sell at under half of the store's rate, or not at all.
func byLostSales(pickUps, sold int64) func(string, Figures) int64 {
	return func(key string, sum Figures) int64 {
		poor := sum.bought() == 0 || 2*sum.bought()*pickUps < sold*sum.PickedUp
		if key == "" || sum.PickedUp < oftenHandled || !poor {
			return 0
		}
		return sum.PickedUp - sum.bought()
	}
}
