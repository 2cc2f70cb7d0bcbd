package importer

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"shelfd/internal/catalog"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/fault"
	"shelfd/internal/tabular"
)

// layout says what each column of a product file means. A column that it lacks is -1.
type layout struct {
	*tabular.Table
	columns tabular.Columns
	mapping tabular.Mapping

	// folded is the header as tabular.Fold gives it.
	folded []string

	// shop is the program that made the file, if it is a known one. ref, kind, parent and addition are its columns.
	shop                        shopSystem
	ref, kind, parent, addition int
	options                     []option
	// plainOptions are columns such as "Size", which stay attributes too.
	plainOptions []int
	// attributes names the columns that nothing else takes.
	attributes map[int]string

	// isbn says that ten characters are an ISBN; activeIsNegated, that "yes" means archived.
	isbn, activeIsNegated bool
	// guessed says that no header was trusted for the barcode, which was told from the codes themselves.
	guessed bool
	// settled has the fields for which the usual names no longer count.
	settled map[string]bool
	// rivalPrices are the columns among which a person has to choose the price.
	rivalPrices []int
	// warnings are on the whole file.
	warnings []upload.Note
}

// option is a pair of columns such as "Option1 Name" and "Option1 Value". With no name, the value's header is the name.
type option struct{ name, value int }

func newLayout(t *tabular.Table, mapping tabular.Mapping, storeCurrency string) (*layout, error) {
	systems, err := shopSystems()
	if err != nil {
		return nil, err
	}
	columns, err := t.Find(fields, mapping)
	if err != nil {
		return nil, err
	}
	l := &layout{
		Table: t, columns: columns, mapping: mapping, settled: map[string]bool{},
		ref: -1, kind: -1, parent: -1, addition: -1,
	}
	for _, name := range t.Header {
		l.folded = append(l.folded, tabular.Fold(name))
	}
	l.findShop(systems)
	l.findOptions()
	l.choosePrice(storeCurrency)
	l.chooseSKU()
	l.chooseStock()
	l.findBarcode()
	l.addFallbacks()
	l.chooseMeasure()
	for _, column := range l.columns[fieldGTIN] {
		l.isbn = l.isbn || strings.HasPrefix(tabular.Fold(l.Header[column]), "isbn")
	}
	for _, column := range l.columns[fieldActive] {
		l.activeIsNegated = slices.Contains([]string{"archived", "inactive", "discontinued"}, tabular.Fold(l.Header[column]))
	}
	l.nameAttributes()
	return l, nil
}

func (l *layout) chosen(field string) bool {
	_, ok := l.mapping[field]
	return ok
}

func (l *layout) free(column int) bool {
	return column >= 0 && l.columns.FieldOf(column) == "" &&
		column != l.ref && column != l.kind && column != l.parent && column != l.addition &&
		!slices.ContainsFunc(l.options, func(o option) bool { return column == o.name || column == o.value })
}

// release takes a column from the field that got it by its name alone.
func (l *layout) release(column int) {
	if field := l.columns.FieldOf(column); field != "" && !l.chosen(field) {
		l.columns[field] = slices.DeleteFunc(l.columns[field], func(c int) bool { return c == column })
	}
}

// share is the percentage of a column's first values that pass a test.
func (l *layout) share(column int, passes func(string) bool) int {
	values := l.Values(column)
	passed := 0
	for _, value := range values {
		if passes(value) {
			passed++
		}
	}
	return 100 * passed / max(1, len(values))
}

func (l *layout) findOptions() {
	pairs := slices.Clone(l.shop.Options)
	for n := 1; n <= 6; n++ {
		for _, spelling := range [][2]string{
			{"option%d name", "option%d value"}, {"option name %d", "option value %d"}, {"attribute %d name", "attribute %d values"},
			{"attribute %d name", "attribute %d value"}, {"variant option %d name", "variant option %d value"},
		} {
			pairs = append(pairs, [2]string{fmt.Sprintf(spelling[0], n), fmt.Sprintf(spelling[1], n)})
		}
	}
	for _, pair := range pairs {
		if value := l.named(pair[1]); l.free(value) {
			l.options = append(l.options, option{l.named(pair[0]), value})
		}
	}
	// Where a program has columns for options, any other only describes the product.
	if len(l.options) > 0 && l.shop.name != "" || len(l.shop.Kinds.Variant) > 0 {
		return
	}
	for _, column := range slices.Sorted(slices.Values(slices.Concat(l.Fitting(variantColumns)...))) {
		if l.free(column) {
			l.plainOptions = append(l.plainOptions, column)
		}
	}
}

func isBarcode(cell string) bool {
	_, err := catalog.ParseBarcode(cell, false)
	return err == nil
}

// findBarcode looks at the codes themselves when no header promises barcodes.
func (l *layout) findBarcode() {
	if l.chosen(fieldGTIN) || l.columns.Has(fieldGTIN) {
		return
	}
	for _, column := range l.columns[fieldSKU] {
		if l.share(column, isBarcode) > 50 {
			l.columns[fieldGTIN] = []int{column}
			l.guessed = true
			return
		}
	}
	for column := range l.Header {
		// One or two numbers could pass by chance.
		if l.shop.name == "" && l.free(column) && len(l.Values(column)) >= 3 && l.share(column, isBarcode) >= 80 {
			l.columns[fieldGTIN] = []int{column}
			l.guessed = true
			return
		}
	}
}

var (
	translatedName = regexp.MustCompile(`(?i)^(product_name|name|title)[_-][a-z]{2}$`)
	moreBarcodes   = regexp.MustCompile(`(?i)^(gtin|ean|upc|jan|isbn|barcode)[ _-]?(8|12|13|14|code)?$`)
	variantPicture = regexp.MustCompile(`(?i)^variant image( url)?$`)
)

// addFallbacks adds the columns that stand in where a row's first choice is empty.
func (l *layout) addFallbacks() {
	for column, name := range l.Header {
		switch {
		case !l.free(column):
		case translatedName.MatchString(name) && !l.chosen(fieldName):
			l.columns[fieldName] = append(l.columns[fieldName], column)
		case moreBarcodes.MatchString(name) && !l.chosen(fieldGTIN):
			l.columns[fieldGTIN] = append(l.columns[fieldGTIN], column)
		case variantPicture.MatchString(name) && !l.chosen(fieldPicture):
			l.columns[fieldPicture] = append([]int{column}, l.columns[fieldPicture]...)
		}
	}
}

func (l *layout) nameAttributes() {
	l.attributes = map[int]string{}
	taken := map[string]bool{}
	for column, header := range l.Header {
		field := l.columns.FieldOf(column)
		isHandle := field == fieldStyle && l.shop.VariantsFollow
		if l.free(column) || slices.Contains(alsoAttributes, field) && !isHandle {
			name := attributeName(header)
			if taken[name] {
				name = fmt.Sprintf("%s %d", name, column+1)
			}
			l.attributes[column] = name
			taken[name] = true
		}
	}
}

func attributeName(header string) string { return clip(strings.ToLower(oneLine(header)), 200) }

// checkColumns refuses a file whose products cannot be told.
func (l *layout) checkColumns() error {
	named := l.columns.Has(fieldName)
	coded := l.columns.Has(fieldGTIN) || l.columns.Has(fieldSKU)
	unread := len(l.attributes) > 0
	mayHideName := slices.ContainsFunc(slices.Collect(maps.Keys(l.attributes)), l.free)
	switch {
	case !named && (!coded || mayHideName && !l.chosen(fieldName)):
		return l.NeedsColumns("the product's name", fieldName)
	case l.rivalPrices != nil:
		return l.askForPrice()
	case !coded && !l.columns.Has(fieldPrice) && l.shop.name == "" && unread && len(l.mapping) == 0:
		return l.NeedsColumns("a barcode, a SKU or a price", fieldSKU)
	}
	return nil
}

func (l *layout) askForPrice() error {
	var names []string
	for _, column := range l.rivalPrices {
		names = append(names, l.Header[column])
	}
	err := fault.New(fault.Unusable, "needs_columns", "Several columns could be the price: %.60q.", names)
	err.Choices = names
	return err.WithFix(`Say which one shoppers pay here, as in --map "price=%.60s".`, names[0])
}
