package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"shelfd/internal/catalog"
	"shelfd/internal/tabular"
)

// layout says what each column of a product file means. A column that it lacks is -1.
type layout struct {
	*tabular.Table
	columns tabular.Columns
	mapping tabular.Mapping

	// shop is the program that made the file, where that changes how rows are read.
	shop string
	// ref holds the shop's own id: Shopify's handle, Square's token or WooCommerce's ID.
	ref int
	// kind and parent are WooCommerce's.
	kind, parent int
	options      []option
	// attributes names the columns that nothing else takes.
	attributes map[int]string

	// isbn says that ten characters are an ISBN; activeIsNegated, that "yes" means archived.
	isbn, activeIsNegated bool
	// guessed says that no header was trusted for the barcode, which was told from the codes themselves.
	guessed bool
}

// option is a pair of columns such as "Option1 Name" and "Option1 Value".
type option struct{ name, value int }

const (
	shopify     = "shopify"
	square      = "square"
	wooCommerce = "woocommerce"
)

func newLayout(t *tabular.Table, columns tabular.Columns, mapping tabular.Mapping) *layout {
	l := &layout{Table: t, columns: columns, mapping: mapping, ref: -1, kind: -1, parent: -1}
	l.findOptions()
	l.findShop()
	l.findBarcode()
	l.addFallbacks()
	for _, column := range l.columns[fieldGTIN] {
		l.isbn = l.isbn || strings.HasPrefix(tabular.Fold(l.Header[column]), "isbn")
	}
	for _, column := range l.columns[fieldActive] {
		l.activeIsNegated = slices.Contains([]string{"archived", "inactive", "discontinued"}, tabular.Fold(l.Header[column]))
	}
	l.nameAttributes()
	return l
}

func (l *layout) named(names ...string) int {
	for _, name := range names {
		if column := l.Column(name); column >= 0 {
			return column
		}
	}
	return -1
}

func (l *layout) chosen(field string) bool {
	_, ok := l.mapping[field]
	return ok
}

func (l *layout) free(column int) bool {
	return column >= 0 && column != l.ref && column != l.kind && column != l.parent && l.columns.FieldOf(column) == "" &&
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
	for n := 1; n <= 6; n++ {
		for _, spelling := range [][2]string{
			{"option%d name", "option%d value"}, {"option name %d", "option value %d"}, {"attribute %d name", "attribute %d values"},
		} {
			if value := l.named(fmt.Sprintf(spelling[1], n)); l.free(value) {
				l.options = append(l.options, option{l.named(fmt.Sprintf(spelling[0], n)), value})
			}
		}
	}
}

func (l *layout) findShop() {
	if token := l.named("token", "トークン"); token >= 0 && l.named("variation name", "バリエーション名") >= 0 {
		l.shop = square
		l.ref = token
		return
	}
	if handle := l.named("handle", "url handle"); handle >= 0 && (len(l.options) > 0 || l.named("variant price", "variant sku", "url handle") >= 0) {
		l.shop = shopify
		l.ref = handle
		// What is not published online may still be sold in the store.
		l.release(l.named("published"))
		// A shop's own "Type" is shorter than Shopify's taxonomy, which becomes the fallback.
		if own := l.named("type"); l.free(own) && !l.chosen(fieldCategory) {
			l.columns[fieldCategory] = append([]int{own}, l.columns[fieldCategory]...)
		}
		return
	}
	// WooCommerce translates its headers, but not the values of its Type.
	for column := range l.Header {
		if l.share(column, isWooKind) > 50 && slices.ContainsFunc(l.Values(column), isWooSellable) {
			l.shop, l.kind, l.ref = wooCommerce, column, l.named("id")
			l.parent = l.named("parent", "übergeordnetes produkt", "superior", "ascendente", "genitore", "hoofd", "родительский", "親")
			l.release(l.kind)
			l.release(l.ref)
			return
		}
	}
}

func hasKind(cell string, kinds ...string) bool {
	return slices.ContainsFunc(strings.Split(strings.ToLower(cell), ","), func(kind string) bool {
		return slices.Contains(kinds, strings.TrimSpace(kind))
	})
}

func isWooSellable(cell string) bool { return hasKind(cell, "simple", "variation") }

func isWooParent(cell string) bool {
	return hasKind(cell, "variable", "grouped", "external", "configurable", "variable-subscription")
}

func isWooKind(cell string) bool { return isWooSellable(cell) || isWooParent(cell) }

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
		if l.shop == "" && l.free(column) && len(l.Values(column)) >= 3 && l.share(column, isBarcode) >= 80 {
			l.columns[fieldGTIN] = []int{column}
			l.guessed = true
			return
		}
	}
}

var (
	translatedName = regexp.MustCompile(`(?i)^(product_name|name|title)[_-][a-z]{2}$`)
	qualifiedPrice = regexp.MustCompile(`(?i)^(price|preis|prix|precio|価格)[ _](\S.*)$`)
	notAPlace      = regexp.MustCompile(`(?i)\b(per|type|unit|group|band|level|list|range|code|point|date|cost|achat|compra|coste?o?)\b`)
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
		case qualifiedPrice.MatchString(name) && !notAPlace.MatchString(strings.ReplaceAll(name, "_", " ")) && !l.chosen(fieldPrice):
			// Square has a price for each location.
			if l.shop == square || !l.columns.Has(fieldPrice) {
				l.columns[fieldPrice] = append(l.columns[fieldPrice], column)
			}
		}
	}
}

func (l *layout) nameAttributes() {
	l.attributes = map[int]string{}
	taken := map[string]bool{}
	for column, header := range l.Header {
		if name := attributeName(header); l.free(column) {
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
	switch {
	case !named && (!coded || unread && !l.chosen(fieldName)):
		return l.NeedsColumns("the product's name", fieldName)
	case !coded && !l.columns.Has(fieldPrice) && l.shop == "" && unread && len(l.mapping) == 0:
		return l.NeedsColumns("a barcode, a SKU or a price", fieldSKU)
	}
	return nil
}
