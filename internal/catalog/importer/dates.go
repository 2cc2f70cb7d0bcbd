package importer

import (
	"regexp"
	"slices"
	"time"

	"shelfd/internal/catalog"
	"shelfd/internal/catalog/notation"
	"shelfd/internal/fault"
	"shelfd/internal/tabular"
	"shelfd/store"
)

// period is two dates in one cell, as Google Merchant and people write them.
var period = regexp.MustCompile(`^(\d{4}-\d\d-\d\d[^/]*?) ?/ ?(\d{4}-.*)$|^(.+?)(?: - | to | ?[–~〜～] ?)(.+)$`)

// dateReader reads when sale prices start and end, and works out whether the file's 01/02 is in February.
type dateReader struct {
	*layout
	zone *time.Location
	now  time.Time
	// order is empty while it is not known.
	order    notation.DateOrder
	searched bool
}

// readSaleTerms gives a sale price its dates, or drops one that is switched off.
func (r *rowReader) readSaleTerms(c *candidate, row tabular.Row) error {
	flag := r.columns.Get(row, fieldOnSale)
	on, isFlag := yesOrNo(flag)
	if isFlag && !on || flag == "" && r.blankMeansOff {
		c.SalePrice = ""
		c.stated.sale = true
	}
	if c.SalePrice == "" {
		return nil
	}
	sale, ok, err := r.dates.read(row)
	if ok {
		sale.Price = c.SalePrice
	} else {
		starts, ends := r.dates.cells(row)
		r.report.Warnings.Add(noteBadDate, row.Line, starts+" – "+ends)
	}
	catalog.SetSale(&c.Entry, sale)
	return err
}

// onlyTicksSales says that the column which switches sales on has ticks, and nothing where they are off.
func (l *layout) onlyTicksSales() bool {
	return slices.ContainsFunc(l.Sample, func(row tabular.Row) bool {
		on, _ := yesOrNo(l.columns.Get(row, fieldOnSale))
		return on
	})
}

func (d *dateReader) cells(row tabular.Row) (starts, ends string) {
	starts = d.columns.Get(row, fieldSaleStarts)
	if both := period.FindStringSubmatch(starts); both != nil {
		return both[1] + both[3], both[2] + both[4]
	}
	return starts, d.columns.Get(row, fieldSaleEnds)
}

func (d *dateReader) read(row tabular.Row) (store.TimedSale, bool, error) {
	dayFirst, dayFits := d.readAs(notation.DayFirst, row)
	monthFirst, monthFits := d.readAs(notation.MonthFirst, row)
	if dayFits == monthFits && dayFirst == monthFirst {
		return dayFirst, dayFits, nil
	}
	if d.order == "" && !d.searched {
		d.order = d.searchForOrder()
		d.searched = true
	}
	switch {
	case d.order == notation.DayFirst, d.order == "" && !monthFits:
		return dayFirst, dayFits, nil
	case d.order == notation.MonthFirst, !dayFits:
		return monthFirst, monthFits, nil
	case d.fromNow(dayFirst) == d.fromNow(monthFirst):
		return dayFirst, true, nil
	}
	starts, ends := d.cells(row)
	return store.TimedSale{}, false, fault.New(fault.Unusable, "ambiguous_date",
		"The sale's dates on line %d (%.30q to %.30q) can be read in two ways, and no other date shows which.", row.Line, starts, ends).
		WithFix("Say which comes first: --date-order dmy for the day, or --date-order mdy for the month.")
}

// fromNow leaves out what is past, which no longer matters.
func (d *dateReader) fromNow(sale store.TimedSale) store.TimedSale {
	if sale.Starts.Before(d.now) {
		sale.Starts = d.now
	}
	if !sale.Ends.IsZero() && sale.Ends.Before(d.now) {
		sale.Ends = d.now
	}
	return sale
}

func (d *dateReader) readAs(order notation.DateOrder, row tabular.Row) (store.TimedSale, bool) {
	first, last := d.cells(row)
	starts, startFits := d.date(first, order)
	ends, endFits := d.date(last, order)
	// A sale lasts through its last day, and through the last minute if it ends at 23:59.
	switch hour, minute, second := ends.Time.Clock(); {
	case ends.WholeDay, !ends.Time.IsZero() && hour+minute+second == 0 && ends.Time.Location() == d.zone:
		ends.Time = ends.Time.AddDate(0, 0, 1)
	case hour == 23 && minute == 59 && (second == 0 || second == 59):
		ends.Time = ends.Time.Truncate(time.Minute).Add(time.Minute)
	}
	if !startFits || !endFits || !ends.Time.IsZero() && !starts.Time.Before(ends.Time) {
		return store.TimedSale{}, false
	}
	return store.TimedSale{Starts: starts.Time.UTC(), Ends: ends.Time.UTC()}, true
}

func (d *dateReader) date(cell string, order notation.DateOrder) (notation.Date, bool) {
	if meansNone(cell) || noDate.MatchString(cell) {
		return notation.Date{}, true
	}
	date, ok := notation.ParseDate(cell, order, d.zone)
	// JSON has no year beyond 9999.
	if ok && date.Time.Year() > 9000 {
		return notation.Date{}, true
	}
	return date, ok
}

// noDate is how databases write none.
var noDate = regexp.MustCompile(`^[-0/: ]+$`)

// searchForOrder looks for a date such as 25/11/2026.
func (d *dateReader) searchForOrder() notation.DateOrder {
	// An error only ends the search: the reading proper will meet it too.
	for row := range d.Rows() {
		starts, ends := d.cells(row)
		for _, cell := range []string{starts, ends} {
			_, dayFits := d.date(cell, notation.DayFirst)
			_, monthFits := d.date(cell, notation.MonthFirst)
			if dayFits && !monthFits {
				return notation.DayFirst
			}
			if monthFits && !dayFits {
				return notation.MonthFirst
			}
		}
	}
	return ""
}
