package shelves

import (
	"context"
	"slices"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/store"
)

const (
	// Some changes make no event: a tag tied to a product, a new picture, a scale's
	// baseline. They are found by reading everything again when the model is this old.
	maxAgeAsked   = 500 * time.Millisecond
	maxAgeWatched = 10 * time.Second
	maxAgeKiosk   = 30 * time.Second
	maxAgeCounted = time.Minute
	// Asking the detector which shelves it can see holds up the readers for a moment.
	maxAgeStates = 2 * time.Second

	// maxCatchUp is the most events applied one by one. Past it, reading everything is cheaper.
	maxCatchUp = 500
	maxRecent  = 30
)

// model is the stored state, and the view last made from it.
type model struct {
	declared             []config.Shelf
	loaded, statesLoaded time.Time
	seq                  int64

	// items holds those that are not sold, by shelf and tag. shelfOf finds one by its tag.
	items     map[string]map[string]events.Item
	shelfOf   map[string]string
	scales    map[string]events.Scale
	states    map[string]events.ShelfState
	plans     map[string]map[events.ProductKey]PlanLine
	dismissed map[string]int64
	products  map[events.ProductKey]*product

	// recent is newest first. It is replaced, never changed, because views share it.
	recent []events.Event
	// touches are the latest tap or lift from a scale at each shelf, by product.
	touches map[touch]time.Time
	// previews are events that are not yet stored, by tag.
	previews map[string]preview

	dirty map[string]bool
	view  *view
}

type touch struct {
	shelf   string
	product events.ProductKey
	kind    events.Kind
}

// look brings the model up to date and calls read with it locked.
func (s *Service) look(ctx context.Context, maxAge time.Duration, read func(*model)) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if err := s.refresh(ctx, maxAge); err != nil {
		s.model.loaded = time.Time{}
		return err
	}
	read(&s.model)
	return nil
}

func (s *Service) currentView(ctx context.Context, maxAge time.Duration) (current *view, err error) {
	err = s.look(ctx, maxAge, func(m *model) { current = m.view })
	return current, err
}

func (s *Service) refresh(ctx context.Context, maxAge time.Duration) error {
	m, head := &s.model, s.archive.Head()
	whole := s.now().Sub(m.loaded).Abs() >= maxAge || head-m.seq > maxCatchUp
	if !whole && head == m.seq && !s.statesAreOld() {
		return nil
	}
	m.dirty = map[string]bool{}
	news, err := s.eventsUpTo(ctx, head)
	if err != nil {
		return err
	}
	if whole {
		err = s.loadAll(ctx)
	} else {
		err = s.loadChanges(ctx, news)
	}
	if err != nil {
		return err
	}
	m.seq = head
	m.remember(news, s.now())
	if err := s.loadProducts(ctx, news); err != nil {
		return err
	}
	m.view = m.buildView(whole, s.journal.alerts)
	return nil
}

// eventsUpTo gives the latest events that the model has not seen, oldest first.
func (s *Service) eventsUpTo(ctx context.Context, head int64) ([]events.Event, error) {
	return store.All(ctx, s.archive,
		`SELECT body FROM log WHERE seq > ? AND seq <= ? AND kind NOT IN ('stock_count', 'interest', 'gap') ORDER BY seq`,
		scanJSON[events.Event], max(s.model.seq, head-maxCatchUp), head)
}

// remember keeps what only events tell: the latest ones, taps, and when a scale was lifted from.
func (m *model) remember(news []events.Event, now time.Time) {
	if m.touches == nil {
		m.touches = map[touch]time.Time{}
	}
	recent := slices.Clone(m.recent)
	for _, event := range news {
		switch {
		case event.Kind == events.Scanned && !event.Restocking:
			m.touches[touch{event.Shelf, keyOf(event.Product), event.Kind}] = event.Time.Time
		case event.Kind == events.PickedUp && event.Tag == "":
			m.touches[touch{shelf: event.Shelf, kind: event.Kind}] = event.Time.Time
		case event.Kind == events.Retracted:
			recent = withoutPickUp(recent, event.Tag)
			continue
		}
		recent = slices.Insert(recent[:min(len(recent), maxRecent-1)], 0, event)
	}
	m.recent = recent
	for key, at := range m.touches {
		if key.kind == events.Scanned && now.Sub(at).Abs() > tapShownFor {
			delete(m.touches, key)
		}
	}
}

// withoutPickUp drops a tag's latest pick-up, which turned out not to be one.
func withoutPickUp(recent []events.Event, tag string) []events.Event {
	i := slices.IndexFunc(recent, func(event events.Event) bool { return event.Kind == events.PickedUp && event.Tag == tag })
	if i < 0 {
		return recent
	}
	return slices.Delete(recent, i, i+1)
}

func (m *model) place(item events.Item) {
	if m.items[item.Shelf] == nil {
		m.items[item.Shelf] = map[string]events.Item{}
	}
	m.items[item.Shelf][item.Tag], m.shelfOf[item.Tag], m.dirty[item.Shelf] = item, item.Shelf, true
}

func (m *model) remove(tag string) {
	if shelf, ok := m.shelfOf[tag]; ok {
		delete(m.items[shelf], tag)
		delete(m.shelfOf, tag)
		m.dirty[shelf] = true
	}
}

func keyOf(p *events.Product) events.ProductKey {
	switch {
	case p == nil:
		return ""
	case p.Key != "":
		return p.Key
	}
	return p.OwnKey()
}
