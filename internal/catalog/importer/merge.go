package importer

import (
	"cmp"
	"maps"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/store"
)

// merge lays what the file says over a stored product. What the file has no column for stays.
func (l *layout) merge(old, row store.Entry) store.Entry {
	e := old
	e.Origin = row.Origin
	e.ShopRef = cmp.Or(row.ShopRef, old.ShopRef)
	// A code that is missing or destroyed never wipes out a good one.
	e.SKU = cmp.Or(row.SKU, old.SKU)
	if row.GTIN != "" {
		e.GTIN = row.GTIN
		e.OtherGTIN = row.OtherGTIN
	}
	e.Name = cmp.Or(row.Name, old.Name)
	e.Variant = cmp.Or(row.Variant, old.Variant)
	take := func(field string, into *string, value string) {
		if l.columns.Has(field) {
			*into = value
		}
	}
	take(fieldPrice, &e.Price, row.Price)
	take(fieldPrice, &e.Currency, row.Currency)
	take(fieldSalePrice, &e.SalePrice, row.SalePrice)
	take(fieldBrand, &e.Brand, row.Brand)
	take(fieldCategory, &e.Category, row.Category)
	take(fieldDescription, &e.Description, row.Description)
	take(fieldPicture, &e.PictureURL, row.PictureURL)
	if l.columns.Has(fieldActive) || l.columns.Has(fieldName) {
		e.Inactive = row.Inactive
	}
	e.Attributes = l.mergeAttributes(old.Product, row.Product)
	return e
}

func (l *layout) mergeAttributes(old, row events.Product) map[string]string {
	merged := maps.Clone(old.Attributes)
	for _, name := range l.attributes {
		delete(merged, name)
	}
	if row.GTIN != "" {
		delete(merged, "barcode")
	}
	if len(merged) == 0 || len(merged)+len(row.Attributes) > catalog.MaxAttributes {
		return row.Attributes
	}
	maps.Copy(merged, row.Attributes)
	return merged
}
