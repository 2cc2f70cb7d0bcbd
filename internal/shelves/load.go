package shelves

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"shelfd/events"
	"shelfd/internal/sqlrows"
	"shelfd/store"
)

// loadAll reads the whole state again.
func (s *Service) loadAll(ctx context.Context) error {
	m := &s.model
	items, err := store.All(ctx, s.archive, selectItems+`WHERE state != 'sold'`, scanItem)
	if err != nil {
		return fmt.Errorf("read the items: %w", err)
	}
	m.items, m.shelfOf = map[string]map[string]events.Item{}, make(map[string]string, len(items))
	for _, item := range items {
		m.place(item)
	}
	for _, load := range []func(context.Context) error{s.loadScales, s.loadPlans, s.loadDismissed, s.readJournal} {
		if err := load(ctx); err != nil {
			return err
		}
	}
	s.loadStates()
	m.products, m.loaded = map[events.ProductKey]*product{}, s.now()
	return nil
}

// loadChanges reads again what some events name. The tables are the truth, so no event is interpreted.
func (s *Service) loadChanges(ctx context.Context, news []events.Event) error {
	m := &s.model
	var tags []string
	var weighed, readers, alerts bool
	for _, event := range news {
		if event.Tag != "" {
			tags = append(tags, event.Tag)
			m.remove(event.Tag)
		}
		weighed = weighed || event.Tag == "" && event.Shelf != ""
		// After a restart a reader that was up is heard again with no event of its own.
		mayBeBack := event.Shelf != "" && !m.states[event.Shelf].Known
		readers = readers || event.Reader != "" || mayBeBack
		alerts = alerts || event.Kind == events.Alert
	}
	items, err := store.All(ctx, s.archive, selectItems+`WHERE tag IN (SELECT value FROM json_each(?)) AND state != 'sold'`, scanItem, sqlrows.JSONList(tags))
	for _, item := range items {
		m.place(item)
	}
	if err == nil && weighed {
		err = s.loadScales(ctx)
	}
	if readers || s.statesAreOld() {
		s.loadStates()
	}
	if err == nil && alerts {
		err = s.readJournal(ctx)
	}
	return err
}

func (s *Service) loadScales(ctx context.Context) error {
	scales, err := store.All(ctx, s.archive, `SELECT shelf, product, quantity, in_hand, item_grams FROM scales`, func(rows *sql.Rows, scale *events.Scale) error {
		return rows.Scan(&scale.Shelf, &scale.Product, &scale.Quantity, &scale.InHand, &scale.ItemGrams)
	})
	s.model.scales = map[string]events.Scale{}
	for _, scale := range scales {
		s.model.scales[scale.Shelf], s.model.dirty[scale.Shelf] = scale, true
	}
	return err
}

func (s *Service) statesAreOld() bool { return s.now().Sub(s.model.statesLoaded).Abs() >= maxAgeStates }

func (s *Service) loadStates() {
	m, states := &s.model, s.detector.Shelves()
	before := m.states
	m.statesLoaded = s.now()
	m.states = make(map[string]events.ShelfState, len(states))
	for _, state := range states {
		m.states[state.ID] = state
		if old := before[state.ID]; old.Known != state.Known || old.Restocking != state.Restocking || len(old.PoorCoverage) != len(state.PoorCoverage) {
			m.dirty[state.ID] = true
		}
	}
}

const selectItems = `SELECT tag, product, shelf, state, since FROM items `

func scanItem(rows *sql.Rows, item *events.Item) error {
	var since int64
	err := rows.Scan(&item.Tag, (*string)(&item.Product), &item.Shelf, (*string)(&item.State), &since)
	item.Since = time.UnixMilli(since).UTC()
	return err
}

func scanJSON[T any](rows *sql.Rows, value *T) error {
	var body sql.RawBytes
	if err := rows.Scan(&body); err != nil {
		return err
	}
	return json.Unmarshal(body, value)
}
