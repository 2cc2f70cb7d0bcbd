package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"shelfd/internal/catalog"
	"shelfd/internal/catalog/notation"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/tabular"
	"shelfd/store"
)

// maxFamilies bounds the products remembered for the sake of their variants, which follow them closely.
const maxFamilies = 1000

// rowReader turns rows into products, and notes what is wrong with them.
type rowReader struct {
	*layout
	prices *priceReader
	report *Report
	// families holds the rows from which variants inherit, and older those of the turn before.
	families, older map[string]tabular.Row
}

// candidate is a product as one row gives it.
type candidate struct {
	store.Entry
	line int
}

var totalRow = regexp.MustCompile(`(?i)^((grand |sub)?totals?|sum|summe|gesamt|合計|総計|小計|итого):?$`)

// read gives false for a row that is no product.
func (r *rowReader) read(row tabular.Row) (candidate, bool, error) {
	if r.Overflows(row) {
		return r.skip(upload.Overflow, row)
	}
	if r.isRemark(row) {
		return r.skip(noteRemark, row)
	}
	family, hasFamily := r.family(row)
	if r.shop == wooCommerce && isWooParent(row.Cell(r.kind)) {
		return r.skip(noteParent, row)
	}
	if r.shop == shopify && r.isPictureRow(row) && (hasFamily || r.columns.Has(fieldPrice) || r.columns.Get(row, fieldName) == "") {
		return r.skip(notePictureRow, row)
	}
	c := candidate{line: row.Line}
	r.readTexts(&c, row, family)
	code := r.readCodes(&c, row)
	if c.GTIN+c.SKU+c.Name == "" {
		return r.skip(noteNameless, row)
	}
	r.readAttributes(&c, row, family)
	if code != "" && c.GTIN == "" && code != c.SKU {
		c.Attributes["barcode"] = clip(code, catalog.MaxAttribute)
	}
	if slices.ContainsFunc(row.Cells, func(cell string) bool { return strings.Contains(cell, "\uFFFD") }) {
		r.report.Warnings.Add(noteGarbled, row.Line, c.Name)
	}
	err := r.prices.read(&c.Product, row)
	c.Origin = c.identity()
	return c, true, err
}

func (r *rowReader) skip(why upload.Note, row tabular.Row) (candidate, bool, error) {
	r.report.Skipped.Add(why, row.Line, cmp.Or(r.columns.Get(row, fieldName), firstCell(row)))
	return candidate{}, false, nil
}

func firstCell(row tabular.Row) string { return cmp.Or(row.Cells...) }

// isRemark knows a total, and a sentence that stands alone between or under the products.
func (r *rowReader) isRemark(row tabular.Row) bool {
	first := firstCell(row)
	name := r.columns.Get(row, fieldName)
	codes := r.columns.Get(row, fieldSKU) + r.columns.Get(row, fieldGTIN)
	if len(first) < 20 && totalRow.MatchString(first) && (codes == "" || codes == first) && (name == "" || name == first) {
		return true
	}
	if row.Filled() > 1 || len(r.Header) == 1 || isBarcode(first) {
		return false
	}
	if name != "" {
		return r.Format != "xlsx" && len(row.Cells) == 1 && len(r.Header) > 2
	}
	return strings.ContainsAny(first, " :：`") || tabular.Fold(first) == ""
}

// family remembers a row that has variants, or finds the one that a variant belongs to.
func (r *rowReader) family(row tabular.Row) (tabular.Row, bool) {
	var key string
	switch {
	case r.shop == shopify:
		key = row.Cell(r.ref)
	case r.shop == wooCommerce && isWooParent(row.Cell(r.kind)):
		r.remember("id:"+row.Cell(r.ref), row)
		r.remember(r.columns.Get(row, fieldSKU), row)
	case r.shop == wooCommerce:
		key = row.Cell(r.parent)
	}
	family, ok := r.families[key]
	if !ok {
		family, ok = r.older[key]
	}
	if r.shop == shopify && r.columns.Get(family, fieldName) == "" && r.columns.Get(row, fieldName) != "" {
		r.remember(key, row)
	}
	return family, ok
}

func (r *rowReader) remember(key string, row tabular.Row) {
	if r.families == nil || len(r.families) == maxFamilies {
		r.older = r.families
		r.families = map[string]tabular.Row{}
	}
	if key != "" {
		kept := tabular.Row{Cells: make([]string, len(row.Cells))}
		for i, cell := range row.Cells {
			kept.Cells[i] = strings.Clone(clip(cell, 2*catalog.MaxDescription))
		}
		r.families[key] = kept
	}
}

func (r *rowReader) isPictureRow(row tabular.Row) bool {
	return r.columns.Get(row, fieldSKU)+r.columns.Get(row, fieldGTIN)+r.columns.Get(row, fieldPrice) == "" &&
		!slices.ContainsFunc(r.options, func(o option) bool { return row.Cell(o.value) != "" })
}

func (r *rowReader) readTexts(c *candidate, row, family tabular.Row) {
	get := func(field string) string { return cmp.Or(r.columns.Get(row, field), r.columns.Get(family, field)) }
	short := func(text string) string {
		text = oneLine(text)
		if len(text) > catalog.MaxText {
			r.report.Warnings.Add(noteShortened, row.Line, text)
		}
		return clip(text, catalog.MaxText)
	}
	c.Name = short(get(fieldName))
	c.Variant = short(r.variant(row))
	c.Brand = short(get(fieldBrand))
	c.Category = short(get(fieldCategory))
	c.Description = clip(plainText(get(fieldDescription)), catalog.MaxDescription)
	c.PictureURL = firstAddress(get(fieldPicture))
	c.Inactive = r.isInactive(get(fieldActive))
	if ref := row.Cell(r.ref); ref != "" {
		c.ShopRef = clip(r.shop+":"+ref, catalog.MaxText)
		if r.shop == shopify {
			c.ShopRef += "/" + c.Variant
		}
	}
}

func (r *rowReader) variant(row tabular.Row) string {
	var parts []string
	for _, column := range r.columns[fieldVariant] {
		parts = append(parts, row.Cell(column))
	}
	// A simple WooCommerce product's attributes only describe it.
	if cmp.Or(parts...) == "" && !r.chosen(fieldVariant) && !hasKind(row.Cell(r.kind), "simple") {
		for _, o := range r.options {
			parts = append(parts, row.Cell(o.value))
		}
		for column := range r.Header {
			if r.shop == "" && isVariantAttribute(r.attributes[column]) {
				parts = append(parts, row.Cell(column))
			}
		}
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" || part == "Default Title" }), " / ")
}

func isVariantAttribute(name string) bool {
	switch name {
	case "size", "color", "colour", "サイズ", "カラー", "色", "größe", "farbe", "taille", "couleur", "talla":
		return true
	}
	return false
}

func (r *rowReader) isInactive(cell string) bool {
	switch strings.ToLower(strings.TrimPrefix(cell, "'")) {
	case "draft", "archived", "inactive", "discontinued", "disabled", "deleted":
		return true
	case "0", "-1", "false", "no", "n", "falsch", "faux":
		return !r.activeIsNegated
	case "1", "true", "yes", "y", "wahr", "vrai":
		return r.activeIsNegated
	}
	return false
}

// readCodes fills in the SKU and GTIN, and gives the barcode as it was written.
func (r *rowReader) readCodes(c *candidate, row tabular.Row) string {
	skuCell := r.columns.Get(row, fieldSKU)
	cell := r.columns.Get(row, fieldGTIN)
	sku, destroyed := notation.Code(skuCell)
	c.SKU = clip(sku, catalog.MaxText)
	if destroyed && skuCell != cell {
		r.report.Warnings.Add(noteDestroyedSKU, row.Line, skuCell)
	}
	if cell == "" {
		// Bookshops and Japanese tills keep some barcodes among their SKUs.
		if len(sku) >= catalog.MinBarcodeInSKU && !r.chosen(fieldGTIN) {
			inSKU, _ := catalog.ParseBarcode(sku, false)
			c.GTIN = inSKU.GTIN
		}
		return ""
	}
	barcode, err := catalog.ParseBarcode(cell, r.isbn)
	c.GTIN = barcode.GTIN
	c.OtherGTIN = barcode.OtherGTIN
	if note, ok := r.barcodeNote(barcode, err); ok {
		r.report.Warnings.Add(note, row.Line, cell)
	}
	// A till still rings the product up by a code that is no GTIN.
	if err != nil && !r.columns.Has(fieldSKU) && strings.ContainsAny(barcode.Code, "123456789") {
		c.SKU = clip(barcode.Code, catalog.MaxText)
	}
	return barcode.Code
}

func (r *rowReader) readAttributes(c *candidate, row, family tabular.Row) {
	c.Attributes = map[string]string{}
	keep := func(name, value string) {
		switch {
		case name == "" || value == "" || value == "Default Title":
		case len(c.Attributes) == catalog.MaxAttributes-1:
			r.report.Warnings.Add(noteShortened, row.Line, name)
		default:
			c.Attributes[name] = clip(value, catalog.MaxAttribute)
		}
	}
	for _, o := range r.options {
		keep(attributeName(cmp.Or(row.Cell(o.name), family.Cell(o.name))), row.Cell(o.value))
	}
	for column, value := range row.Cells {
		name := r.attributes[column]
		if value == "" && (name == "tags" || name == "published") {
			value = family.Cell(column)
		}
		keep(name, value)
	}
}
