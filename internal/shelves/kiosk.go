package shelves

import (
	"context"
	"slices"

	"shelfd/events"
	"shelfd/store"
)

const (
	maxCompared  = 3
	maxSuggested = 4
	maxFeatured  = 12
	// maxLiftsRead bounds the latest lifts among which a kiosk looks for products to compare.
	maxLiftsRead = 100
)

// Audience says which shelves a kiosk serves.
type Audience struct {
	// Watches selects the shelves whose pick-ups it shows, and Sees those whose stock it may suggest.
	Watches, Sees func(shelf string) bool
	// Chosen are the shelves that were named for it. Only a fitting room among them shows what was brought in.
	Chosen []string
}

// Scene is all that a kiosk shows at one moment.
type Scene struct {
	Held      []events.Product `json:"held" doc:"Up to three products in hand, in the order in which they were lifted"`
	Grid      *Grid            `json:"grid,omitempty" doc:"The other sizes and colours, while one product is held"`
	Suggested []Offer          `json:"suggested"`
	Featured  []Offer          `json:"featured" doc:"For the attract screen; empty while something is held"`
	Brand     string           `json:"brand,omitempty" doc:"The version of GET /api/v1/brand"`
}

// Offer is a product that is in stock, and where.
type Offer struct {
	Product events.Product `json:"product"`
	Shelf   ShelfName      `json:"shelf"`
}

// kiosk is one screen. It keeps its scene, and what that was made of, so that a quiet shop costs nothing.
type kiosk struct {
	service  *Service
	audience Audience

	view    *view
	lifts   []lift
	version int64
	scene   Scene
}

// look gives the scene as it is now. What is held comes straight from the model and the catalogue,
// so it is exact however long another's view takes.
func (k *kiosk) look(ctx context.Context) (Scene, error) {
	s := k.service
	current, err := s.views.promptly(ctx)
	if err != nil {
		return Scene{}, err
	}
	lifts := latestOfEachProduct(s.model.lifts(k.audience))
	version := s.catalog.Version() + s.fieldsVersion.Load()
	if current == k.view && version == k.version && slices.Equal(lifts, k.lifts) {
		return k.scene, nil
	}
	held, err := s.compared(ctx, lifts)
	if err != nil {
		return Scene{}, err
	}
	var variants []events.Product
	if len(held) == 1 {
		if variants, err = s.variantsOf(store.Prompt(ctx), held[0].product); err != nil {
			return Scene{}, err
		}
	}
	// The choices are read last, so that they are no older than the products.
	choices, err := s.fieldChoices(store.Prompt(ctx))
	if err != nil {
		return Scene{}, err
	}
	k.view = current
	k.lifts = lifts
	k.version = version
	k.scene = choices.apply(current.scene(held, variants, k.audience))
	return k.scene, nil
}

func latestOfEachProduct(lifts []lift) (latest []lift) {
	seen := map[events.ProductKey]bool{}
	for _, l := range lifts {
		if !seen[l.product] && len(latest) < maxLiftsRead {
			seen[l.product] = true
			latest = append(latest, l)
		}
	}
	return latest
}

// lifted is a product in hand, and the shelf that it came from.
type lifted struct {
	product events.Product
	shelf   string
}

// compared describes the latest few products in hand, oldest first.
func (s *Service) compared(ctx context.Context, lifts []lift) ([]lifted, error) {
	if len(lifts) == 0 {
		return nil, nil
	}
	keys := make([]events.ProductKey, len(lifts))
	for i, l := range lifts {
		keys[i] = l.product
	}
	found, err := s.catalog.Describe(store.Prompt(ctx), keys)
	if err != nil {
		return nil, err
	}
	lifts = slices.DeleteFunc(slices.Clone(lifts), func(l lift) bool { return isWithdrawn(found[l.product]) })
	if len(lifts) == 0 {
		return nil, nil
	}
	var named []lifted
	for _, l := range lifts {
		p := found[l.product]
		shown := slices.ContainsFunc(named, func(other lifted) bool { return other.product.Key == p.Key })
		if p.Name != "" && !shown && len(named) < maxCompared {
			named = append(named, lifted{p, l.shelf})
		}
	}
	if len(named) == 0 {
		// A barcode with no name is shown alone, because it has nothing to compare.
		return []lifted{{found[lifts[0].product], lifts[0].shelf}}, nil
	}
	slices.Reverse(named)
	return named, nil
}

func (v *view) scene(held []lifted, variants []events.Product, audience Audience) Scene {
	scene := Scene{Held: []events.Product{}, Suggested: []Offer{}, Featured: []Offer{}}
	if len(held) == 0 {
		scene.Featured = feature(v.offers(audience.Watches))
		return scene
	}
	for _, each := range held {
		scene.Held = append(scene.Held, each.product)
	}
	scene.Grid = v.grid(variants, held[0].product.Key, audience.Sees).forKiosk()
	scene.Suggested = suggest(held, v.offers(audience.Sees))
	return scene
}
