package shelves

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"shelfd/events"
	"shelfd/store"
)

// loadAll reads the whole state again.
func (f *Floor) loadAll(ctx context.Context) error {
	m := &f.model
	items, err := store.All(ctx, f.archive, selectItems+`WHERE state != 'sold'`, scanItem)
	if err != nil {
		return fmt.Errorf("read the items: %w", err)
	}
	m.items, m.shelfOf = map[string]map[string]events.Item{}, make(map[string]string, len(items))
	for _, item := range items {
		m.place(item)
	}
	for _, load := range []func(context.Context) error{f.loadScales, f.loadPlans, f.loadDismissed, f.readJournal} {
		if err := load(ctx); err != nil {
			return err
		}
	}
	f.loadStates()
	m.products, m.loaded = map[events.ProductKey]*product{}, f.now()
	return nil
}

// loadChanges reads again what some events name. The tables are the truth, so no event is interpreted.
func (f *Floor) loadChanges(ctx context.Context, news []events.Event) error {
	m := &f.model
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
	items, err := store.All(ctx, f.archive, selectItems+`WHERE tag IN (SELECT value FROM json_each(?)) AND state != 'sold'`, scanItem, jsonList(tags))
	for _, item := range items {
		m.place(item)
	}
	if err == nil && weighed {
		err = f.loadScales(ctx)
	}
	if readers || f.statesAreOld() {
		f.loadStates()
	}
	if err == nil && alerts {
		err = f.readJournal(ctx)
	}
	return err
}

func (f *Floor) loadScales(ctx context.Context) error {
	scales, err := store.All(ctx, f.archive, `SELECT shelf, product, quantity, in_hand, item_grams FROM scales`, func(rows *sql.Rows, scale *events.Scale) error {
		return rows.Scan(&scale.Shelf, &scale.Product, &scale.Quantity, &scale.InHand, &scale.ItemGrams)
	})
	f.model.scales = map[string]events.Scale{}
	for _, scale := range scales {
		f.model.scales[scale.Shelf], f.model.dirty[scale.Shelf] = scale, true
	}
	return err
}

func (f *Floor) statesAreOld() bool { return f.now().Sub(f.model.statesLoaded).Abs() >= maxAgeStates }

func (f *Floor) loadStates() {
	m, states := &f.model, f.detector.Shelves()
	before := m.states
	m.statesLoaded = f.now()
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

// jsonList passes a list to SQL as one parameter, for json_each.
func jsonList[T ~string | ~int64](values []T) string {
	text, _ := json.Marshal(append([]T{}, values...)) // strings and numbers always encode
	return string(text)
}
