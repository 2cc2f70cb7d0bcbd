package catalog

import (
	"context"
	"slices"
	"strings"

	"shelfd/events"
	"shelfd/internal/tabular"
	"shelfd/store"
)

// Ref names a product as a till, a file or a person does. Any one field will do.
type Ref struct {
	GTIN string            `json:"gtin,omitempty"`
	SKU  string            `json:"sku,omitempty"`
	Key  events.ProductKey `json:"key,omitempty"`
}

// Keys lists the keys that a Ref stands for, the surest first. If its barcode is unsound, it also gives an error.
func (r Ref) Keys() (keys []events.ProductKey, err error) {
	if len(r.GTIN) > MaxText || len(r.SKU) > MaxText || len(r.Key) > 3*MaxText {
		return nil, Invalidf("sku", "a barcode or SKU is at most %d bytes", MaxText)
	}
	barcode, cause := ParseBarcode(r.GTIN, false)
	if r.GTIN != "" && cause != nil {
		err = notGTIN(r.GTIN, cause)
	}
	keys = append(keys, events.ProductKey(barcode.GTIN), events.ProductKey(barcode.OtherGTIN))
	sku, _ := tabular.Code(r.SKU)
	// Tills keep barcodes in the SKU's place, and their own codes in the barcode's.
	inSKU, _ := ParseBarcode(sku, false)
	keys = append(keys, events.SKUKey(sku), events.ProductKey(inSKU.GTIN))
	if n := len(keys); len(sku) >= 13 {
		// As in the importer, so long a code with a right check digit is a barcode first.
		keys[n-2], keys[n-1] = keys[n-1], keys[n-2]
	}
	if cause != nil {
		keys = append(keys, events.SKUKey(barcode.Code))
	}
	if IsKey(r.Key) {
		keys = append(keys, r.Key)
	}
	return slices.DeleteFunc(keys, func(key events.ProductKey) bool { return key == "" || key == events.SKUKey("") }), err
}

// IsKey says whether text has the form of a product's key.
func IsKey(key events.ProductKey) bool {
	return key.GTIN()+key.SKU() != "" || strings.HasPrefix(string(key), "name:")
}

// Resolver finds products, and remembers them for the length of one request.
type Resolver struct {
	archive *store.Store
	known   map[events.ProductKey][]events.ProductKey
}

// NewResolver makes a Resolver.
func NewResolver(archive *store.Store) *Resolver {
	return &Resolver{archive, map[events.ProductKey][]events.ProductKey{}}
}

// Resolve gives every key of the first product that one of keys finds, its own key first; or none.
func (r *Resolver) Resolve(ctx context.Context, keys []events.ProductKey) ([]events.ProductKey, error) {
	for _, key := range keys {
		all, asked := r.known[key]
		if !asked {
			var err error
			if all, err = r.lookUp(ctx, key); err != nil {
				return nil, err
			}
			r.known[key] = all
		}
		if all != nil {
			return all, nil
		}
	}
	return nil, nil
}

func (r *Resolver) lookUp(ctx context.Context, key events.ProductKey) ([]events.ProductKey, error) {
	found, err := r.archive.Lookup(ctx, []events.ProductKey{key})
	entry, ok := found[key]
	if err != nil || !ok {
		return nil, err
	}
	// A product that shares its GTIN with an earlier one goes by its SKU.
	own, err := r.archive.Entry(ctx, entry.ID)
	others := slices.DeleteFunc(entry.Keys(), func(k events.ProductKey) bool { return k == own.Key })
	return append([]events.ProductKey{own.Key}, others...), err
}
