package shelves

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"
	"time"

	"shelfd/events"
)

// Shelf is one shelf as staff see it.
type Shelf struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Known is false while the shelf's reader cannot be heard. Stock is then the last known.
	Known      bool `json:"known"`
	Restocking bool `json:"restocking"`
	// RestockingUntil is when restocking mode ends by itself.
	RestockingUntil events.Time `json:"restocking_until,omitzero"`
	HasPlan         bool        `json:"has_plan"`
	// Quantity counts the items on the shelf, and PoorCoverage those too weakly read to judge.
	Quantity     int `json:"quantity"`
	PoorCoverage int `json:"poor_coverage"`
	// Uncalibrated marks a scale that does not yet know what one item weighs.
	Uncalibrated bool    `json:"uncalibrated,omitempty"`
	Stock        []Stock `json:"stock"`
	// InHand is oldest first.
	InHand []Held `json:"in_hand"`

	missing []Task
}

// Stock is one product on a shelf, or planned for it.
type Stock struct {
	Product  Label `json:"product"`
	Quantity int   `json:"quantity"`
	InHand   int   `json:"in_hand,omitempty"`
	// Plan is nil for a product that the shelf's plan does not list.
	Plan *Target `json:"plan,omitempty"`
}

// Held is an item in somebody's hand, or all that is lifted from a scale.
type Held struct {
	Tag      string      `json:"tag,omitempty"`
	Product  Label       `json:"product"`
	Quantity int         `json:"quantity"`
	Since    events.Time `json:"since,omitzero"`
}

// Happening is a recent event, with its product as the catalogue has it now.
type Happening struct {
	events.Event
	Product *Label `json:"product,omitempty"`
}

// view is the floor at one moment. Nothing in it changes, and a shelf that is
// as it was keeps its pointer, so two views are cheap to compare.
type view struct {
	shelves []*Shelf
	byID    map[string]*Shelf
	recent  []Happening
	todo    func() Todo
}

// Shelves lists every shelf: the declared ones in their order, then the others by id.
func (s *Service) Shelves(ctx context.Context) ([]*Shelf, error) {
	current, err := s.currentView(ctx, maxAgeAsked)
	if err != nil {
		return nil, err
	}
	return current.shelves, nil
}

// Shelf gives one shelf, or ErrNoShelf.
func (s *Service) Shelf(ctx context.Context, id string) (*Shelf, error) {
	current, err := s.currentView(ctx, maxAgeAsked)
	if err != nil {
		return nil, err
	}
	if current.byID[id] == nil {
		return nil, ErrNoShelf
	}
	return current.byID[id], nil
}

func (m *model) buildView(whole bool, alerts []events.Event) *view {
	next := &view{shelves: []*Shelf{}, byID: map[string]*Shelf{}, recent: make([]Happening, len(m.recent))}
	for _, named := range m.shelfNames() {
		var shelf *Shelf
		if m.view != nil {
			shelf = m.view.byID[named.ID]
		}
		if shelf == nil || whole || m.dirty[named.ID] {
			if fresh := m.buildShelf(named); !reflect.DeepEqual(fresh, shelf) {
				shelf = fresh
			}
		}
		next.shelves, next.byID[shelf.ID] = append(next.shelves, shelf), shelf
	}
	for i, event := range m.recent {
		next.recent[i].Event = event
		if event.Product != nil {
			next.recent[i].Product = new(m.label(keyOf(event.Product)))
		}
	}
	next.todo = sync.OnceValue(func() Todo { return buildTodo(next, alerts) })
	return next
}

// ShelfName says which shelf is meant.
type ShelfName struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

func (s *Shelf) named() ShelfName { return ShelfName{s.ID, s.Name} }

// shelfNames has the declared shelves, and each other antenna that holds something or has a plan.
func (m *model) shelfNames() []ShelfName {
	others := map[string]bool{}
	for id := range m.states {
		if _, weighed := m.scales[id]; weighed || len(m.items[id]) > 0 || len(m.plans[id]) > 0 {
			others[id] = true
		}
	}
	var names []ShelfName
	for _, shelf := range m.declared {
		names = append(names, ShelfName{shelf.ID, cmp.Or(shelf.Name, shelf.ID)})
		delete(others, shelf.ID)
	}
	for _, id := range slices.SortedFunc(maps.Keys(others), compareIDs) {
		names = append(names, ShelfName{id, id})
	}
	return names
}

func (m *model) buildShelf(named ShelfName) *Shelf {
	state := m.states[named.ID]
	shelf := &Shelf{
		ID: named.ID, Name: named.Name, Known: state.Known, Restocking: state.Restocking,
		RestockingUntil: events.Time{Time: state.RestockingUntil.Round(time.Minute)},
		HasPlan:         len(m.plans[named.ID]) > 0, PoorCoverage: len(state.PoorCoverage), Stock: []Stock{}, InHand: []Held{},
	}
	for key, line := range m.tally(shelf) {
		line.Product = m.label(key)
		shelf.Stock, shelf.Quantity = append(shelf.Stock, *line), shelf.Quantity+line.Quantity
	}
	slices.SortFunc(shelf.Stock, func(a, b Stock) int { return compareLabels(a.Product, b.Product) })
	slices.SortFunc(shelf.InHand, func(a, b Held) int { return cmp.Or(a.Since.Compare(b.Since.Time), cmp.Compare(a.Tag, b.Tag)) })
	slices.SortFunc(shelf.missing, func(a, b Task) int { return cmp.Compare(a.Tag, b.Tag) })
	return shelf
}

// tally counts a shelf's stock by product, and fills in what is in hand or missing.
func (m *model) tally(shelf *Shelf) map[events.ProductKey]*Stock {
	lines := map[events.ProductKey]*Stock{}
	line := func(key events.ProductKey) *Stock {
		if key = m.product(key).Key; lines[key] == nil {
			lines[key] = &Stock{}
		}
		return lines[key]
	}
	hold := func(key events.ProductKey, held Held) {
		held.Product = m.label(key)
		line(key).InHand += held.Quantity
		shelf.InHand = append(shelf.InHand, held)
	}
	for key, planned := range m.plans[shelf.ID] {
		line(key).Plan = &planned.Target
	}
	for _, item := range m.items[shelf.ID] {
		switch item.State {
		case events.ItemOnShelf:
			line(item.Product).Quantity++
		case events.ItemInHand:
			hold(item.Product, Held{Tag: item.Tag, Quantity: 1, Since: events.Time{Time: item.Since}})
		case events.ItemMissing:
			if since, ok := m.dismissed[item.Tag]; !ok || since != item.Since.UnixMilli() {
				shelf.missing = append(shelf.missing, missingTask(shelf, item, m.label(item.Product)))
			}
		}
	}
	if scale, ok := m.scales[shelf.ID]; ok && scale.ItemGrams == 0 {
		shelf.Uncalibrated = true
	} else if ok {
		line(scale.Product).Quantity += scale.Quantity
		if scale.InHand > 0 {
			hold(scale.Product, Held{Quantity: scale.InHand, Since: events.Time{Time: m.touches[touch{shelf: shelf.ID, kind: events.PickedUp}]}})
		}
	}
	return lines
}

// compareLabels orders products by name, with the nameless last.
func compareLabels(a, b Label) int {
	if (a.Name == "") != (b.Name == "") {
		return cmp.Compare(b.Name, a.Name)
	}
	return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.Variant, b.Variant), cmp.Compare(a.Key, b.Key))
}

// compareIDs puts r1/2 before r1/10.
func compareIDs(a, b string) int {
	const digits = "0123456789"
	return cmp.Or(cmp.Compare(strings.TrimRight(a, digits), strings.TrimRight(b, digits)), cmp.Compare(len(a), len(b)), cmp.Compare(a, b))
}
