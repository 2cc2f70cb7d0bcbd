package catalog

import (
	"context"
	"slices"
	"strings"

	"shelfd/events"
	"shelfd/internal/catalog/notation"
	"shelfd/internal/fault"
	"shelfd/store"
)

// MinBarcodeInSKU is the length from which a SKU with a right check digit is taken for a barcode.
const MinBarcodeInSKU = 13

// Ref names a product as a till, a file or a person does. Any one field will do.
type Ref struct {
	GTIN string            `json:"gtin,omitempty"`
	SKU  string            `json:"sku,omitempty"`
	Key  events.ProductKey `json:"key,omitempty"`
}

// Keys lists the keys that a Ref stands for, the surest first. If its barcode is wrong, it also gives an error.
func (r Ref) Keys() ([]events.ProductKey, error) {
	if len(r.GTIN) > MaxText || len(r.SKU) > MaxText || len(r.Key) > 3*MaxText {
		return nil, fault.InvalidField("sku", "a barcode or SKU is at most %d bytes", MaxText)
	}
	barcode, err := ParseBarcode(r.GTIN, false)
	keys := []events.ProductKey{events.ProductKey(barcode.GTIN), events.ProductKey(barcode.OtherGTIN)}
	// Tills keep barcodes in the SKU's place, and their own codes in the barcode's.
	sku, _ := notation.Code(r.SKU)
	inSKU, _ := ParseBarcode(sku, false)
	if len(sku) >= MinBarcodeInSKU {
		keys = append(keys, events.ProductKey(inSKU.GTIN), events.SKUKey(sku))
	} else {
		keys = append(keys, events.SKUKey(sku), events.ProductKey(inSKU.GTIN))
	}
	if err != nil {
		keys = append(keys, events.SKUKey(barcode.Code))
	}
	if IsKey(r.Key) {
		keys = append(keys, r.Key)
	}
	keys = slices.DeleteFunc(keys, func(key events.ProductKey) bool { return key == "" || key == events.SKUKey("") })
	if r.GTIN != "" && err != nil {
		return keys, notGTIN(r.GTIN, err)
	}
	return keys, nil
}

// IsKey says whether text has the form of a product's key.
func IsKey(key events.ProductKey) bool {
	return key.GTIN()+key.SKU() != "" || strings.HasPrefix(string(key), "name:")
}

// Resolver finds the tags and products that people name. It remembers products for the length of one request.
type Resolver struct {
	archive *store.Store
	known   map[events.ProductKey][]events.ProductKey
}

// NewResolver makes a Resolver.
func NewResolver(archive *store.Store) *Resolver {
	return &Resolver{archive: archive, known: map[events.ProductKey][]events.ProductKey{}}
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
	found, err := r.archive.Identify(ctx, []events.ProductKey{key})
	entry, ok := found[key]
	if err != nil || !ok {
		return nil, err
	}
	former, err := r.formerKeys(ctx, entry)
	others := slices.DeleteFunc(entry.Keys(), func(k events.ProductKey) bool { return k == entry.Key })
	return slices.Concat([]events.ProductKey{entry.Key}, others, former), err
}

// formerKeys gives those that still find a product. A GS1 tag or a scale may go on bearing one.
func (r *Resolver) formerKeys(ctx context.Context, entry store.Entry) ([]events.ProductKey, error) {
	former, err := r.archive.FormerKeys(ctx, entry.ID)
	if err != nil {
		return nil, err
	}
	found, err := r.archive.Lookup(ctx, former)
	return slices.DeleteFunc(former, func(key events.ProductKey) bool {
		return found[key].ID != entry.ID || slices.Contains(entry.Keys(), key)
	}), err
}
