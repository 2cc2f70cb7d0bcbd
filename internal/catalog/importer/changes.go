package importer

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"shelfd/internal/catalog"
	"shelfd/store"
)

const (
	maxListed    = 500
	maxShownText = 200
)

// Changes lists changes of one kind.
type Changes struct {
	Count int      `json:"count"`
	First []Change `json:"first,omitempty" doc:"The first 500"`
}

// Change is one field of one product, before and after.
type Change struct {
	Product string `json:"product" doc:"Its name and variant, or else its code"`
	Code    string `json:"code,omitempty" doc:"Its SKU, or else its barcode"`
	Field   string `json:"field" doc:"One of fields, options, or attribute: and a name"`
	From    Value  `json:"from"`
	To      Value  `json:"to"`
}

// Value is a field's text. A price may have a currency, and a sale price dates.
type Value struct {
	Text     string    `json:"text"`
	Currency string    `json:"currency,omitempty"`
	Starts   time.Time `json:"starts,omitzero"`
	Ends     time.Time `json:"ends,omitzero"`
}

// add counts a change, and makes it only if it will be listed.
func (c *Changes) add(change func() Change) {
	c.Count++
	if c.Count <= maxListed {
		c.First = append(c.First, change())
	}
}

func title(e store.Entry) string {
	if e.Name != "" && e.Variant != "" {
		return e.Name + " · " + e.Variant
	}
	return cmp.Or(e.Name, e.SKU, e.GTIN)
}

func describe(product store.Entry, field string, from, to store.Entry) func() Change {
	return func() Change {
		return Change{
			Product: clip(title(product), maxShownText), Code: clip(cmp.Or(product.SKU, product.GTIN), maxShownText),
			Field: field, From: valueOf(from, field), To: valueOf(to, field),
		}
	}
}

func isPrice(field string) bool {
	return field == fieldPrice || field == fieldSalePrice || field == fieldWasPrice
}

func valueOf(e store.Entry, field string) Value {
	switch {
	case field == fieldSalePrice:
		sale := catalog.Sale(e)
		return Value{Text: sale.Price, Currency: e.Currency, Starts: sale.Starts, Ends: sale.Ends}
	case isPrice(field):
		return Value{Text: catalog.Facts(e)[field], Currency: e.Currency}
	case field == catalog.FactOptions:
		var options []string
		for _, option := range e.Options {
			options = append(options, option.Name+": "+option.Value)
		}
		return Value{Text: clip(strings.Join(options, ", "), maxShownText)}
	}
	return Value{Text: clip(catalog.Facts(e)[field], maxShownText)}
}

// saleIsOver says that a product has no sale price, now or to come.
func saleIsOver(e store.Entry) bool {
	sale := catalog.Sale(e)
	return sale.Price == "" || !sale.Ends.IsZero() && sale.Ends.Before(time.Now())
}

// listChanges lists how a product changes, and says whether it does.
func (r *Report) listChanges(old, e store.Entry, storeCurrency string) bool {
	fields := catalog.Differing(catalog.Facts(old), catalog.Facts(e), storeCurrency)
	if saleIsOver(old) && saleIsOver(e) {
		fields = slices.DeleteFunc(fields, func(field string) bool { return field == fieldSalePrice })
	}
	for _, field := range fields {
		switch {
		case isPrice(field) || field == fieldCurrency:
			r.PriceChanges.add(describe(e, field, old, e))
		case field != catalog.FactOptions || !slices.Contains(fields, fieldVariant):
			r.OtherChanges.add(describe(e, field, old, e))
		}
	}
	return len(fields) > 0
}
