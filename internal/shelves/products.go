package shelves

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"shelfd/events"
)

// Label is as much of a product as a list shows.
type Label struct {
	Key     events.ProductKey `json:"key"`
	GTIN    string            `json:"gtin,omitempty"`
	SKU     string            `json:"sku,omitempty"`
	Name    string            `json:"name,omitempty"`
	Variant string            `json:"variant,omitempty"`
	Picture string            `json:"picture,omitempty"`
}

// product is what the catalogue, or failing that an event, says of a key.
type product = events.Product

func labelOf(p *product) Label {
	return Label{Key: p.Key, GTIN: p.GTIN, SKU: p.SKU, Name: p.Name, Variant: p.Variant, Picture: p.Picture}
}

// product is never nil: a key that nothing describes stands for itself.
func (m *model) product(key events.ProductKey) *product {
	if known := m.products[key]; known != nil {
		return known
	}
	return &product{Key: key, GTIN: key.GTIN(), SKU: key.SKU()}
}

func (m *model) label(key events.ProductKey) Label { return labelOf(m.product(key)) }

// loadProducts looks up the products that the model names and does not yet hold.
func (s *Service) loadProducts(ctx context.Context, news []events.Event) error {
	m := &s.model
	wanted := m.wantedProducts()
	for _, event := range news {
		key := keyOf(event.Product)
		if key == "" || event.Product.Name == "" {
			continue
		}
		s.journal.hear(*event.Product)
		// A shopper is about to see the price, so it is read afresh.
		if held := m.products[key]; held != nil && (held.Name == "" || event.Kind == events.PickedUp || event.Kind == events.Scanned) {
			wanted, m.dirty[event.Shelf] = append(wanted, key), true
		}
	}
	found, err := s.describe(ctx, wanted)
	maps.Copy(m.products, found)
	return err
}

func (m *model) wantedProducts() []events.ProductKey {
	wanted := map[events.ProductKey]bool{}
	want := func(key events.ProductKey) {
		if key != "" && m.products[key] == nil {
			wanted[key] = true
		}
	}
	for shelf := range m.dirty {
		for _, item := range m.items[shelf] {
			want(item.Product)
		}
		for key := range m.plans[shelf] {
			want(key)
		}
		want(m.scales[shelf].Product)
	}
	for _, event := range m.recent {
		want(keyOf(event.Product))
	}
	for touch := range m.touches {
		want(touch.product)
	}
	return slices.Collect(maps.Keys(wanted))
}

// describe gives a product for every key. A product may be known by its GTIN and by its SKU,
// so its Key is the one that it goes by on the floor. The caller holds the mutex.
func (s *Service) describe(ctx context.Context, keys []events.ProductKey) (map[events.ProductKey]*product, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	listed, err := s.archive.Products(ctx, keys)
	if err != nil {
		return nil, fmt.Errorf("read the catalogue: %w", err)
	}
	found := make(map[events.ProductKey]*product, len(keys))
	for _, key := range keys {
		p, ok := listed[key]
		if ok {
			p.Key = p.OwnKey()
		} else if p, ok = s.journal.heard[key]; !ok {
			p = *key.Product()
		}
		found[key], found[p.Key] = &p, &p
	}
	return found, nil
}
