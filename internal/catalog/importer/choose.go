package importer

import (
	"regexp"
	"slices"
	"strings"

	"shelfd/internal/catalog/notation"
	"shelfd/internal/tabular"
)

var (
	qualifiedPrice = regexp.MustCompile(`(?i)^(price|preis|prix|precio|preço|prezzo|prijs|цена|価格)[ _:,]+\S`)
	notRetail      = regexp.MustCompile(`(?i)\b(per|type|unit|group|band|level|range|code|point|date|cost|wholesale|trade|dealer|` +
		`supplier|purchase|buy|old|was|achat|compra|coste?o?|mayorista|acquisto|ingrosso|fornitore|forn|ek|einkauf)\b|закуп|опт|поставщ|стар|себест|原価|仕入|卸`)
	withCents = regexp.MustCompile(`^\D{0,4}[\d ,.]*\d[.,]\d\d\D{0,4}$`)
	withTax   = regexp.MustCompile(`(?i)\b(incl?|inkl|included|including|inclus[ao]?|incluidos?|ttc|brutto|gross|ivato|con iva|with (tax|vat))\b|税込|с ндс`)
)

func fieldNamed(name string) tabular.Field {
	return fields[slices.IndexFunc(fields, func(field tabular.Field) bool { return field.Name == name })]
}

// open says that neither a person nor the shop's layout has decided on a field.
func (l *layout) open(field string) bool { return !l.chosen(field) && !l.settled[field] }

func (l *layout) says(pattern *regexp.Regexp, column int) bool {
	return pattern.MatchString(strings.ReplaceAll(l.Header[column], "_", " "))
}

// disagree says that some row has different values in these columns.
func (l *layout) disagree(columns []int) bool {
	return slices.ContainsFunc(l.Sample, func(row tabular.Row) bool {
		values := map[string]bool{}
		for _, column := range columns {
			values[row.Cell(column)] = true
		}
		delete(values, "")
		return len(values) > 1
	})
}

// doubt records that a field could be any of some columns. With no price to go on with, the import has to ask.
func (l *layout) doubt(field string, columns []int, hasDefault bool) {
	l.settled[field] = true
	switch {
	case field == fieldPrice && !hasDefault:
		l.rivalPrices = columns
	case field == fieldPrice:
		l.warnings = append(l.warnings, noteLocalPrices)
	case field == fieldStock:
		l.warnings = append(l.warnings, noteLocalStock)
	}
}

// keep narrows groups of columns to those that pass a test, unless none does.
func keep(groups [][]int, passes func(column int) bool) [][]int {
	var kept [][]int
	for _, group := range groups {
		group = slices.DeleteFunc(slices.Clone(group), func(column int) bool { return !passes(column) })
		if len(group) > 0 {
			kept = append(kept, group)
		}
	}
	if kept == nil {
		return groups
	}
	return kept
}

// candidates gives the columns that have one of a field's names, and that no other field has taken.
func (l *layout) candidates(field string) (groups [][]int) {
	for _, group := range l.Fitting(fieldNamed(field)) {
		group = slices.DeleteFunc(group, func(column int) bool { return !l.free(column) && l.columns.FieldOf(column) != field })
		if len(group) > 0 {
			groups = append(groups, group)
		}
	}
	return groups
}

func isAmount(cell string) bool {
	n, ok := notation.ParsePrice(cell)
	return ok && !n.Decimal().IsZero()
}

// choosePrice looks, among several prices, for the one that a shopper pays.
func (l *layout) choosePrice(storeCurrency string) {
	if !l.open(fieldPrice) {
		return
	}
	groups := l.candidates(fieldPrice)
	listed := slices.Concat(groups...)
	var qualified []int
	for column := range l.Header {
		if l.free(column) && l.says(qualifiedPrice, column) && !l.says(notRetail, column) && !slices.Contains(listed, column) {
			qualified = append(qualified, column)
		}
	}
	if qualified != nil {
		groups = append(groups, qualified)
	}
	if groups == nil {
		return
	}
	surest := groups[0][0]
	groups = keep(groups, func(column int) bool {
		return !strings.ContainsAny(l.Header[column], "([") || !l.says(notRetail, column)
	})
	groups = keep(groups, func(column int) bool { return slices.ContainsFunc(l.Values(column), isAmount) })
	groups = keep(groups, func(column int) bool { return l.says(withTax, column) })
	best := keep(groups[:1], func(column int) bool { return currencyIn(l.Header[column]) == storeCurrency })[0]
	switch {
	case l.disagree(best):
		delete(l.columns, fieldPrice)
		l.doubt(fieldPrice, best, false)
	case len(l.Values(surest)) == 0:
		// It may be filled further down.
		l.columns[fieldPrice] = slices.Compact([]int{surest, best[0]})
	default:
		l.columns[fieldPrice] = best[:1]
	}
}

// isRepetitive says that a column names groups of rows rather than each row.
func (l *layout) isRepetitive(column int) bool {
	values := l.Values(column)
	distinct := slices.Compact(slices.Sorted(slices.Values(values)))
	return 3*len(distinct) <= 2*len(values)
}

// chooseSKU passes over a column such as "Reference" if it does not tell the products apart and another does.
func (l *layout) chooseSKU() {
	if !l.open(fieldSKU) || !l.columns.Has(fieldSKU) {
		return
	}
	first := l.columns[fieldSKU][0]
	if strings.Contains(l.folded[first], "sku") || len(l.Values(first)) == 0 || !l.isRepetitive(first) {
		return
	}
	l.columns[fieldSKU] = keep(l.candidates(fieldSKU), func(column int) bool { return !l.isRepetitive(column) })[0][:1]
}

// chooseStock gives up a column such as "Quantity" that holds "1 l", or "In stock" that holds "yes".
func (l *layout) chooseStock() {
	if !l.open(fieldStock) {
		return
	}
	delete(l.columns, fieldStock)
	for _, column := range slices.Concat(l.candidates(fieldStock)...) {
		if l.share(column, isCount) > 50 && !strings.HasSuffix(l.Header[column], "?") {
			l.columns[fieldStock] = []int{column}
			return
		}
	}
}

// chooseMeasure finds a column such as "Volume" in which the rows that share a name differ.
func (l *layout) chooseMeasure() {
	if l.columns.Has(fieldVariant) || l.options != nil || l.plainOptions != nil {
		return
	}
	for _, column := range slices.Concat(l.Fitting(measureColumns)...) {
		if l.free(column) && l.tellsNamesakesApart(column) {
			l.plainOptions = []int{column}
			return
		}
	}
}

func (l *layout) tellsNamesakesApart(column int) bool {
	first := map[string]string{}
	var alike, apart int
	for _, row := range l.Sample {
		name := l.columns.Get(row, fieldName)
		earlier, seen := first[name]
		switch {
		case name == "":
		case !seen:
			first[name] = row.Cell(column)
		case earlier == row.Cell(column):
			alike++
		default:
			apart++
		}
	}
	// A few namesakes in a long list are chance, and no reason to rename all the others.
	return apart > alike && 10*apart >= len(l.Sample)
}

// mayHidePrice says that no column is the price, though an unread one is filled with amounts that have cents.
func (l *layout) mayHidePrice() bool {
	for column := range l.attributes {
		if !l.says(notRetail, column) && l.share(column, withCents.MatchString) > 80 {
			return l.open(fieldPrice) && !l.columns.Has(fieldPrice) && !l.columns.Has(fieldSalePrice)
		}
	}
	return false
}

func isCount(cell string) bool {
	_, withPoint := notation.ParseCount(cell, '.')
	_, withComma := notation.ParseCount(cell, ',')
	return withPoint || withComma
}

// hasOnlySalePrice says that the file's one price is called "Sale price", which some use for the price of selling.
func (l *layout) hasOnlySalePrice() bool {
	return l.open(fieldPrice) && l.open(fieldSalePrice) && !l.columns.Has(fieldPrice) &&
		slices.Contains(l.columns[fieldSalePrice], l.named("sale price")) &&
		!l.columns.Has(fieldSaleStarts) && !l.columns.Has(fieldSaleEnds) && !l.columns.Has(fieldOnSale)
}
