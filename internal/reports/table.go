package reports

import (
	"slices"
	"strconv"

	"shelfd/events"
)

// tableNames lists the tables of a report, by their names in JSON.
func tableNames() []string {
	return []string{"days", "hours", "hold_times", "products", "shelves", "seldom_bought", "out_of_stock", "compared", "tried"}
}

// Table returns one table as rows of text under a header, or nil for an unknown name.
func (r *Report) Table(name string) [][]string {
	figures := []string{"picked_up", "sold", "returned", "holds", "mean_hold_s"}
	product := []string{"name", "variant", "sku", "gtin"}
	switch name {
	case "days":
		return table(r.Days, DayRow.cells, []string{"day"}, figures)
	case "hours":
		return table(r.Hours, HourRow.cells, []string{"hour"}, figures)
	case "hold_times":
		return table(r.HoldTimes, HoldRow.cells, []string{"from_s", "to_s", "holds"})
	case "products":
		return table(r.Products, ProductRow.cells, product, figures)
	case "shelves":
		return table(r.Shelves, ShelfRow.cells, []string{"shelf", "name"}, figures)
	case "seldom_bought":
		return table(r.SeldomBought, ProductRow.cells, product, figures)
	case "out_of_stock":
		return table(r.OutOfStock, ProductRow.outageCells, product, []string{"hours_out", "out_now"})
	case "tried":
		return table(r.Tried, TriedRow.cells, product, []string{"tried_on", "bought"})
	case "compared":
		return table(r.Compared, PairRow.cells, prefixed("a_", product), prefixed("b_", product), []string{"visits", "a_wins", "b_wins"})
	}
	return nil
}

func table[Row DayRow | HourRow | HoldRow | ProductRow | ShelfRow | PairRow | TriedRow](rows []Row, cells func(Row) []string, header ...[]string) [][]string {
	lines := [][]string{slices.Concat(header...)}
	for _, row := range rows {
		lines = append(lines, cells(row))
	}
	return lines
}

func prefixed(prefix string, names []string) []string {
	names = slices.Clone(names)
	for i := range names {
		names[i] = prefix + names[i]
	}
	return names
}

func whole(n int64) string { return strconv.FormatInt(n, 10) }

func productCells(p events.Product) []string { return []string{p.Name, p.Variant, p.SKU, p.GTIN} }

func (f Figures) after(first ...string) []string {
	mean := ""
	if f.Holds > 0 {
		mean = strconv.FormatFloat(float64(f.HeldMS)/float64(f.Holds)/1000, 'f', 1, 64)
	}
	return append(first, whole(f.PickedUp), whole(f.Sold), whole(f.Returned), whole(f.Holds), mean)
}

func (r DayRow) cells() []string     { return r.after(r.Day.String()) }
func (r HourRow) cells() []string    { return r.after(strconv.Itoa(r.Hour)) }
func (r ShelfRow) cells() []string   { return r.after(r.Shelf, r.Name) }
func (r ProductRow) cells() []string { return r.after(productCells(r.Product)...) }

func (r ProductRow) outageCells() []string {
	hours := strconv.FormatFloat(float64(r.OutMS)/3_600_000, 'f', 2, 64)
	return append(productCells(r.Product), hours, strconv.FormatBool(r.OutNow))
}

func (r HoldRow) cells() []string {
	to := ""
	if r.ToSeconds > 0 {
		to = strconv.Itoa(r.ToSeconds)
	}
	return []string{strconv.Itoa(r.FromSeconds), to, whole(r.Holds)}
}

func (r PairRow) cells() []string {
	return append(append(productCells(r.A), productCells(r.B)...), whole(r.Visits), whole(r.AWins), whole(r.BWins))
}
