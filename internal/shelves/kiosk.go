package shelves

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"shelfd/events"
)

const (
	// An item that is carried off stays in hand until it is sold or missing. The next shopper must not find it on the screen.
	heldShownFor    = 2 * time.Minute
	tapShownFor     = 20 * time.Second
	previewShownFor = 3 * time.Second

	maxCompared  = 3
	maxSuggested = 4
	maxFeatured  = 12
	maxPreviews  = 256
)

// Audience says which shelves a kiosk serves.
type Audience struct {
	// Watches selects the shelves whose pick-ups it shows, and Sees those whose stock it may suggest.
	Watches, Sees func(shelf string) bool
}

// Scene is all that a kiosk shows at one moment.
type Scene struct {
	// Held has the products in hand, in the order in which they were lifted.
	Held      []events.Product `json:"held"`
	Suggested []Offer          `json:"suggested"`
	// Featured is for the attract screen, and is empty while something is held.
	Featured []Offer `json:"featured"`
}

// Offer is a product that is in stock, and where.
type Offer struct {
	Product events.Product `json:"product"`
	Shelf   ShelfName      `json:"shelf"`
}

// preview is a pick-up or its end that the archive has not yet stored.
type preview struct {
	event events.Event
	at    time.Time
}

// Preview shows kiosks events before they are stored, as the async archive mode allows.
// It never waits: while the floor is being read, the stored events will do.
func (s *Service) Preview(batch []events.Event) {
	if !s.mutex.TryLock() {
		return
	}
	defer s.mutex.Unlock()
	m, now := &s.model, s.now()
	if m.previews == nil || len(m.previews) > maxPreviews {
		m.previews = map[string]preview{}
	}
	for _, event := range batch {
		if event.Tag != "" {
			m.previews[event.Tag] = preview{event, now}
		}
	}
	s.signal.fire()
}

func (m *model) scene(audience Audience, now time.Time) Scene {
	scene := Scene{Held: []events.Product{}, Suggested: []Offer{}, Featured: []Offer{}}
	lifts := m.lifts(audience, now)
	for _, lift := range lifts {
		scene.Held = append(scene.Held, forShoppers(m.product(lift.product)))
	}
	if len(lifts) > 0 {
		scene.Suggested = m.suggest(lifts, audience.Sees)
		return scene
	}
	// Taking every nth product spreads the choice over the shelves.
	offers := m.offers(audience.Watches)
	if pictured := slices.DeleteFunc(slices.Clone(offers), func(o offer) bool { return o.product.Picture == "" }); len(pictured) >= maxSuggested {
		offers = pictured
	}
	for i, n := 0, min(len(offers), maxFeatured); i < n; i++ {
		scene.Featured = append(scene.Featured, offers[i*len(offers)/n].public())
	}
	return scene
}

// lift is a product that a shopper is looking at.
type lift struct {
	product events.ProductKey
	shelf   string
	since   time.Time
}

// lifts gives the latest few products in hand, oldest first. A tag of no product has nothing to show.
func (m *model) lifts(audience Audience, now time.Time) []lift {
	var lifts []lift
	add := func(l lift, shownFor time.Duration) {
		if audience.Watches(l.shelf) && !m.states[l.shelf].Restocking && now.Sub(l.since).Abs() < shownFor && l.product != "" {
			l.product = m.product(l.product).Key
			lifts = append(lifts, l)
		}
	}
	maps.DeleteFunc(m.previews, func(_ string, p preview) bool { return now.Sub(p.at).Abs() > previewShownFor })
	for _, shelf := range m.view.shelves {
		for _, held := range shelf.InHand {
			if early, ok := m.previews[held.Tag]; shelf.Known && (!ok || early.event.Time.UnixMilli() <= held.Since.UnixMilli()) {
				add(lift{held.Product.Key, shelf.ID, held.Since.Time}, heldShownFor)
			}
		}
	}
	for tag, early := range m.previews {
		stored, ok := m.items[m.shelfOf[tag]][tag]
		if ok && early.event.Kind == events.PickedUp && stored.State == events.ItemOnShelf && stored.Since.Before(early.event.Time.Time) {
			add(lift{stored.Product, stored.Shelf, early.event.Time.Time}, heldShownFor)
		}
	}
	for touch, at := range m.touches {
		if touch.kind == events.Scanned {
			add(lift{touch.product, touch.shelf, at}, tapShownFor)
		}
	}
	// A barcode with no name is shown alone, because it has nothing to compare.
	if named := slices.DeleteFunc(slices.Clone(lifts), func(l lift) bool { return m.product(l.product).Name == "" }); len(named) > 0 {
		return latestProducts(named, maxCompared)
	}
	return latestProducts(lifts, 1)
}

func latestProducts(lifts []lift, most int) []lift {
	slices.SortFunc(lifts, func(a, b lift) int { return cmp.Or(b.since.Compare(a.since), cmp.Compare(b.product, a.product)) })
	var latest []lift
	for _, l := range lifts {
		if len(latest) < most && !slices.ContainsFunc(latest, func(other lift) bool { return other.product == l.product }) {
			latest = append(latest, l)
		}
	}
	slices.Reverse(latest)
	return latest
}
