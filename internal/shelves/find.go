package shelves

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"shelfd/events"
	"shelfd/internal/sqlrows"
	"shelfd/store"
)

const (
	maxFound       = 50
	maxSearched    = 500
	maxItemsListed = 200
)

// Found is a product and where it is.
type Found struct {
	Product events.Product `json:"product"`
	Places  []Place        `json:"places"`
}

// Place is a shelf that holds a product, or should.
type Place struct {
	Shelf    ShelfName `json:"shelf"`
	Known    bool      `json:"known"`
	Quantity int       `json:"quantity"`
	InHand   int       `json:"in_hand"`
	Plan     *Target   `json:"plan,omitempty"`
}

// Whereabouts is Found with each tagged item, the most recently seen first.
type Whereabouts struct {
	Found
	Items []Sighting `json:"items"`
}

// Sighting is where and when a tagged item was last seen.
type Sighting struct {
	Tag      string           `json:"tag"`
	State    events.ItemState `json:"state"`
	Shelf    ShelfName        `json:"shelf"`
	LastSeen events.Time      `json:"last_seen"`
}

// Find looks for products by name, SKU, barcode or tag. Those on the floor come first.
func (s *Service) Find(ctx context.Context, text string) ([]Found, error) {
	found := []Found{}
	if text = strings.TrimSpace(text); text == "" {
		return found, nil
	}
	listed, err := s.archive.SearchProducts(ctx, text, maxSearched)
	if err != nil {
		return nil, err
	}
	err = s.look(ctx, maxAgeWatched, func(m *model) {
		places, seen := m.view.places(), map[events.ProductKey]bool{}
		for _, p := range append(listed, m.matching(text)...) {
			if p.Key = keyOf(&p); !seen[p.Key] {
				seen[p.Key] = true
				found = append(found, Found{p, append([]Place{}, places[p.Key]...)})
			}
		}
	})
	slices.SortStableFunc(found, func(a, b Found) int { return cmp.Compare(min(len(b.Places), 1), min(len(a.Places), 1)) })
	return found[:min(len(found), maxFound)], err
}

// matching searches the floor itself, for tags and for products that the catalogue lacks.
func (m *model) matching(text string) []product {
	var found []product
	for _, tag := range []string{text, strings.ToUpper(text)} {
		if shelf, ok := m.shelfOf[tag]; ok {
			found = append(found, *m.product(m.items[shelf][tag].Product))
		}
	}
	words := strings.Fields(strings.ToLower(text))
	for _, key := range slices.Sorted(maps.Keys(m.products)) {
		p := m.products[key]
		all := strings.ToLower(strings.Join([]string{p.Name, p.Variant, p.SKU, p.GTIN}, " "))
		if !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(all, word) }) {
			found = append(found, *p)
		}
	}
	return found
}

func (v *view) places() map[events.ProductKey][]Place {
	places := map[events.ProductKey][]Place{}
	for _, shelf := range v.shelves {
		for _, line := range shelf.Stock {
			places[line.Product.Key] = append(places[line.Product.Key], Place{shelf.named(), shelf.Known, line.Quantity, line.InHand, line.Plan})
		}
	}
	return places
}

// Locate tells all that is known of where a product is. The empty key gives the items of no known product.
func (s *Service) Locate(ctx context.Context, key events.ProductKey) (Whereabouts, error) {
	var result Whereabouts
	var current *view
	var described error
	keys := []events.ProductKey{key}
	err := s.look(ctx, maxAgeWatched, func(m *model) {
		if current = m.view; key != "" {
			result.Product, keys, described = s.withAliases(ctx, key)
		}
	})
	if err = cmp.Or(err, described); err != nil {
		return result, err
	}
	result.Places = append([]Place{}, current.places()[result.Product.Key]...)
	result.Items, err = s.sightings(ctx, current, keys)
	return result, err
}

// withAliases gives a product, and each key by which items know it. The caller holds the mutex.
func (s *Service) withAliases(ctx context.Context, key events.ProductKey) (product, []events.ProductKey, error) {
	found, err := s.describe(ctx, []events.ProductKey{key})
	if err != nil {
		return product{}, nil, err
	}
	keys := slices.Collect(maps.Keys(found))
	for alias, p := range s.model.products {
		if p.Key == found[key].Key {
			keys = append(keys, alias)
		}
	}
	return *found[key], keys, nil
}

func (s *Service) sightings(ctx context.Context, current *view, keys []events.ProductKey) ([]Sighting, error) {
	items, err := store.All(ctx, s.archive, selectItems+`WHERE product IN (SELECT value FROM json_each(?)) ORDER BY state = 'sold', since DESC LIMIT ?`,
		scanItem, sqlrows.JSONList(keys), maxItemsListed)
	if err != nil {
		return nil, err
	}
	tags := make([]string, len(items))
	for i, item := range items {
		tags[i] = item.Tag
	}
	seen := s.detector.LastSeen(tags)
	sightings := make([]Sighting, len(items))
	for i, item := range items {
		sightings[i] = Sighting{item.Tag, item.State, ShelfName{item.Shelf, item.Shelf}, events.Time{Time: cmp.Or(seen[item.Tag], item.Since)}}
		if shelf := current.byID[item.Shelf]; shelf != nil {
			sightings[i].Shelf = shelf.named()
		}
	}
	slices.SortStableFunc(sightings, func(a, b Sighting) int { return b.LastSeen.Compare(a.LastSeen.Time) })
	return sightings, nil
}
