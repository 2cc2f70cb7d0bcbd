package stock

import (
	"context"
	"slices"

	"shelfd/events"
)

// describedAtOnce keeps each read of the catalogue short.
const describedAtOnce = 500

// Product is as much of a product as a sheet shows.
type Product struct {
	Key      events.ProductKey `json:"key"`
	GTIN     string            `json:"gtin,omitempty"`
	SKU      string            `json:"sku,omitempty"`
	Name     string            `json:"name,omitempty"`
	Variant  string            `json:"variant,omitempty"`
	Price    string            `json:"price,omitempty" doc:"The regular selling price"`
	Currency string            `json:"currency,omitempty"`
}

// products remembers descriptions until the catalogue changes.
type products struct {
	catalog Catalog
	version int64
	// known has a product under each key that was asked for.
	known map[events.ProductKey]*Product
}

// learn describes the keys that are not yet known.
func (p *products) learn(ctx context.Context, keys []events.ProductKey) error {
	if version := p.catalog.Version(); version != p.version || p.known == nil {
		p.version = version
		p.known = map[events.ProductKey]*Product{}
	}
	lacking := slices.DeleteFunc(keys, func(key events.ProductKey) bool { return key == "" || p.known[key] != nil })
	slices.Sort(lacking)
	for some := range slices.Chunk(slices.Compact(lacking), describedAtOnce) {
		found, err := p.catalog.Describe(ctx, some)
		if err != nil {
			return err
		}
		for key, each := range found {
			p.known[key] = &Product{each.Key, each.GTIN, each.SKU, each.Name, each.Variant, each.Price, each.Currency}
		}
	}
	return nil
}
