package importer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"shelfd/internal/catalog"
	"shelfd/internal/catalog/notation"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/tabular"
	"shelfd/store"
)

// rowReader turns rows into products, and notes what is wrong with them.
type rowReader struct {
	*layout
	prices *priceReader
	dates  *dateReader
	// stockAt is when the file's stock was true.
	stockAt time.Time
	// hasHeadings says that products have more than a name here, so that a name alone is a section's.
	hasHeadings bool
	// filledDown has the columns that hold one value on every row, a heading's too.
	filledDown map[int]string
	// blankMeansOff says that a sale price needs a tick beside it.
	blankMeansOff bool
	report        *Report
	stated        stated
	// otherSKUs are the columns that could have been the SKU.
	otherSKUs []int
	// families are the rows from which variants inherit, and products those to which a row may add.
	families, products families
	// latest is the family of a variant that names none.
	latest tabular.Row
}

// candidate is a product as one row gives it.
type candidate struct {
	store.Entry
	line int
	// stated says which of its facts replace a stored product's.
	stated stated
	// otherSKUs are its codes in the columns that were passed over, which an earlier import may have taken.
	otherSKUs []string
}

// read gives false for a row that is no product.
func (r *rowReader) read(row tabular.Row) (candidate, bool, error) {
	if r.Overflows(row) {
		return r.skip(upload.Overflow, row, tabular.Row{})
	}
	if r.isRemark(row) {
		return r.skip(noteRemark, row, tabular.Row{})
	}
	if r.isHeading(row) {
		return r.skip(noteHeading, row, tabular.Row{})
	}
	if product, ok := r.addsTo(row); ok {
		return r.skip(noteAddition, tabular.Row{Line: row.Line}, product)
	}
	family, hasFamily := r.family(row)
	if r.isUnsold(row) {
		return r.skip(noteParent, row, family)
	}
	if r.shop.PictureRows && r.isBare(row) && (hasFamily || r.columns.Has(fieldPrice) || r.columns.Get(row, fieldName) == "") {
		return r.skip(notePictureRow, row, family)
	}
	c := candidate{line: row.Line, stated: r.stated}
	r.readTexts(&c, row, family)
	r.readVariant(&c, row, family)
	code := r.readCodes(&c, row)
	if isBlank(c.GTIN + c.SKU + c.Name) {
		return r.skip(noteNameless, row, family)
	}
	r.readAttributes(&c, row, family)
	if code != "" && c.GTIN == "" && code != c.SKU {
		c.Attributes["barcode"] = clip(code, catalog.MaxAttribute)
	}
	if slices.ContainsFunc(row.Cells, func(cell string) bool { return strings.Contains(cell, "\uFFFD") }) {
		r.report.Warnings.Add(noteGarbled, row.Line, c.Name)
	}
	r.readStock(&c, row)
	err := r.prices.read(&c, row)
	if err == nil {
		err = r.readSaleTerms(&c, row)
	}
	c.Origin = c.identity(r.shop.VariantsFollow && r.ref < 0)
	return c, true, err
}

func (r *rowReader) skip(why upload.Note, row, family tabular.Row) (candidate, bool, error) {
	name := cmp.Or(r.columns.Get(row, fieldName), r.columns.Get(family, fieldName),
		r.columns.Get(row, fieldSKU), r.columns.Get(family, fieldSKU), firstCell(row))
	r.report.Skipped.Add(why, row.Line, name)
	return candidate{}, false, nil
}

func firstCell(row tabular.Row) string { return cmp.Or(row.Cells...) }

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
	c.Brand = short(get(fieldBrand))
	c.Category = short(get(fieldCategory))
	c.Description = clip(plainText(get(fieldDescription)), catalog.MaxDescription)
	c.PictureURL = firstAddress(get(fieldPicture))
	c.Inactive = r.isInactive(get(fieldActive))
}

// yesOrNo reads a flag, and says whether it is one.
func yesOrNo(cell string) (yes, ok bool) {
	switch strings.ToLower(strings.TrimPrefix(cell, "'")) {
	case "0", "0.0", "0.00", "-1", "false", "no", "n", "off", "nein", "falsch", "non", "faux", "falso", "нет", "ложь", "いいえ":
		return false, true
	case "1", "1.0", "1.00", "true", "yes", "y", "x", "on", "ja", "wahr", "oui", "vrai", "si", "sì", "sí", "vero", "да", "истина", "はい":
		return true, true
	}
	return false, false
}

func (r *rowReader) isInactive(cell string) bool {
	switch word := strings.ToLower(cell); word {
	case "draft", "archived", "inactive", "discontinued", "disabled", "deleted":
		return true
	default:
		yes, ok := yesOrNo(cell)
		return ok && yes == r.activeIsNegated || slices.Contains(r.shop.Inactive, word)
	}
}

func (r *rowReader) readStock(c *candidate, row tabular.Row) {
	cell := r.columns.Get(row, fieldStock)
	quantity, ok := notation.ParseCount(cell, 0)
	if !ok && isCount(cell) {
		quantity, ok = notation.ParseCount(cell, r.prices.knownMark())
	}
	if ok {
		c.Book = store.BookStock{Quantity: quantity, At: r.stockAt}
	} else if strings.ContainsAny(cell, "0123456789") {
		r.report.Warnings.Add(noteBadStock, row.Line, cell)
	}
}

// readCodes fills in the SKU and GTIN, and gives the barcode as it was written.
func (r *rowReader) readCodes(c *candidate, row tabular.Row) string {
	skuCell := r.columns.Get(row, fieldSKU)
	cell := r.columns.Get(row, fieldGTIN)
	sku, destroyed := notation.Code(skuCell)
	c.SKU = clip(sku, catalog.MaxText)
	for _, column := range r.otherSKUs {
		if other, _ := notation.Code(row.Cell(column)); other != "" && other != sku {
			c.otherSKUs = append(c.otherSKUs, other)
		}
	}
	if destroyed && skuCell != cell {
		r.report.Warnings.Add(noteDestroyedSKU, row.Line, skuCell)
	}
	if cell == "" {
		if !r.chosen(fieldGTIN) {
			c.GTIN = barcodeInSKU(sku)
		}
		return ""
	}
	barcode, err := catalog.ParseBarcode(cell, r.isbn)
	c.GTIN = barcode.GTIN
	c.OtherGTIN = barcode.OtherGTIN
	if note, ok := barcodeNote(barcode, err, r.guessed); ok {
		r.report.Warnings.Add(note, row.Line, cell)
	}
	// A till still rings the product up by a code that is no GTIN.
	if err != nil && !r.columns.Has(fieldSKU) && strings.ContainsAny(barcode.Code, "123456789") {
		c.SKU = clip(barcode.Code, catalog.MaxText)
	}
	return barcode.Code
}

// barcodeInSKU is for bookshops and Japanese tills, which keep some barcodes among their SKUs.
func barcodeInSKU(sku string) string {
	if len(sku) < catalog.MinBarcodeInSKU {
		return ""
	}
	barcode, _ := catalog.ParseBarcode(sku, false) // Most SKUs are none.
	return barcode.GTIN
}

func (r *rowReader) readAttributes(c *candidate, row, family tabular.Row) {
	c.Attributes = map[string]string{}
	keep := func(name, value string) {
		switch {
		case name == "" || value == "" || value == noVariant:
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
