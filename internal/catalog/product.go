package catalog

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"golang.org/x/text/currency"

	"shelfd/events"
	"shelfd/internal/tabular"
	"shelfd/store"
)

// The sizes of a product's texts, in bytes. Events carry the short ones.
const (
	MaxText        = 1000
	MaxDescription = 16 << 10
	MaxAttribute   = 2000
	MaxAttributes  = 300
)

// Invalid is a value that a person gave and can mend.
type Invalid struct{ Field, Message string }

func (e *Invalid) Error() string { return e.Message }

// Invalidf makes an Invalid.
func Invalidf(field, format string, args ...any) *Invalid {
	return &Invalid{field, fmt.Sprintf(format, args...)}
}

// Decimals is how many decimals a currency's prices have.
func Decimals(code string) int {
	unit, err := currency.ParseISO(code)
	if err != nil {
		return 2
	}
	scale, _ := currency.Standard.Rounding(unit)
	return scale
}

// Save adds a product, for id 0, or replaces one's facts with those that a person gave.
func Save(ctx context.Context, archive *store.Store, id int64, given store.Entry) (store.Entry, error) {
	if err := cmp.Or(checkSizes(given), cleanCodes(&given), cleanPrices(&given.Product, archive.Currency())); err != nil {
		return store.Entry{}, err
	}
	if given.GTIN+given.SKU+given.Name == "" {
		return store.Entry{}, Invalidf("name", "a product needs a name, a SKU or a barcode")
	}
	return archive.EditProduct(ctx, id, func(e *store.Entry) error {
		if err := checkFree(ctx, archive, *e, given); err != nil {
			return err
		}
		if given.GTIN != e.GTIN {
			e.OtherGTIN = given.OtherGTIN
		}
		e.Product, e.PictureURL = given.Product, given.PictureURL
		return nil
	})
}

func checkSizes(e store.Entry) error {
	for field, text := range map[string]string{"sku": e.SKU, "name": e.Name, "variant": e.Variant, "brand": e.Brand, "category": e.Category} {
		if len(text) > MaxText {
			return Invalidf(field, "%s is longer than %d bytes; shorten it", field, MaxText)
		}
	}
	for name, text := range e.Attributes {
		if len(name) > MaxText || len(text) > MaxAttribute || len(e.Attributes) > MaxAttributes {
			return Invalidf("attributes", "a product has at most %d attributes of %d bytes each; remove or shorten some", MaxAttributes, MaxAttribute)
		}
	}
	if len(e.Description) > MaxDescription {
		return Invalidf("description", "description is longer than %d bytes; shorten it", MaxDescription)
	}
	if e.PictureURL != "" && !IsWebAddress(e.PictureURL) {
		return Invalidf("picture_url", "picture_url must start with https:// or http://, and be at most %d bytes", MaxAttribute)
	}
	return nil
}

// IsWebAddress says whether a picture could be fetched from there.
func IsWebAddress(text string) bool {
	return len(text) <= MaxAttribute && (strings.HasPrefix(text, "https://") || strings.HasPrefix(text, "http://"))
}

func cleanCodes(e *store.Entry) error {
	e.Name, e.OtherGTIN = strings.TrimSpace(e.Name), ""
	e.SKU, _ = tabular.Code(e.SKU)
	if e.GTIN == "" {
		return nil
	}
	b, err := ParseBarcode(e.GTIN, strings.Contains(e.GTIN, "-"))
	if err != nil {
		return notGTIN(e.GTIN, err)
	}
	e.GTIN, e.OtherGTIN = b.GTIN, b.OtherGTIN
	return nil
}

func notGTIN(text string, cause error) error {
	return Invalidf("gtin", "%.40q is not a GTIN: %v; check it against the label, or give it as a SKU", text, cause)
}

func cleanPrices(p *events.Product, storeCurrency string) error {
	if _, err := currency.ParseISO(p.Currency); err != nil && p.Currency != "" {
		return Invalidf("currency", "%.20q is not a currency; use a code such as USD, EUR or JPY", p.Currency)
	}
	p.Currency = strings.ToUpper(p.Currency)
	decimals := Decimals(cmp.Or(p.Currency, storeCurrency))
	for field, price := range map[string]*string{"price": &p.Price, "sale_price": &p.SalePrice} {
		if *price == "" {
			continue
		}
		n, ok := tabular.ParseNumber(*price)
		if !ok || n.Negative || n.Doubt == ',' && decimals > 0 {
			return Invalidf(field, "%.40q is not a clear price; write it like 1280.50", *price)
		}
		if decimals == 0 {
			n = n.Settle(0)
		}
		*price = n.Text(decimals)
	}
	return nil
}

// checkFree refuses a new duplicate, but lets a product that was imported as one be edited.
func checkFree(ctx context.Context, archive *store.Store, before, after store.Entry) error {
	var keys []events.ProductKey
	if after.GTIN != before.GTIN {
		keys = append(keys, events.ProductKey(after.GTIN))
	}
	if after.SKU != before.SKU {
		keys = append(keys, events.SKUKey(after.SKU))
	}
	taken, err := archive.Lookup(ctx, keys)
	for key, other := range taken {
		if other.ID == before.ID {
			continue
		}
		field := "gtin"
		if key.SKU() != "" {
			field = "sku"
		}
		return Invalidf(field, "product %d (%s) has this %s already; edit that one instead", other.ID, other.Name, strings.ToUpper(field))
	}
	return err
}
