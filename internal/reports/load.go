package reports

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"shelfd/events"
	"shelfd/internal/plumbing/sqlrows"
)

// load reads the state that a batch touches, so that none stays in memory between batches.
func (f *fold) load(ctx context.Context, db sqlrows.Querier, batch []events.Event) error {
	var tags, shelves []string
	var products []events.ProductKey
	for i := range batch {
		if event := &batch[i]; event.Kind == events.StockCount {
			shelves = append(shelves, event.Shelf)
			products = append(products, f.stocked(event)...)
		} else if event.Tag != "" {
			tags = append(tags, event.Tag)
		}
	}
	if err := f.loadLifted(ctx, db, tags); err != nil {
		return err
	}
	if err := f.loadShelves(ctx, db, shelves); err != nil {
		return err
	}
	for _, before := range f.shelves.values {
		products = append(products, before...)
	}
	return f.loadStock(ctx, db, products)
}

func (f *fold) loadLifted(ctx context.Context, db sqlrows.Querier, tags []string) error {
	const query = `SELECT tag, time_ms, product, shelf, quantity FROM report_lifted WHERE tag` + sqlrows.InList
	return sqlrows.Each(ctx, db, query, func(rows *sql.Rows) error {
		var tag string
		var millis int64
		var at occasion
		err := rows.Scan(&tag, &millis, &at.product, &at.shelf, &at.quantity)
		at.time = time.UnixMilli(millis)
		f.lifted.values[tag] = at
		return err
	}, sqlrows.JSONList(tags))
}

func (f *fold) loadShelves(ctx context.Context, db sqlrows.Querier, shelves []string) error {
	const query = `SELECT shelf, products FROM report_shelves WHERE shelf` + sqlrows.InList
	return sqlrows.Each(ctx, db, query, func(rows *sql.Rows) error {
		var shelf string
		var list []byte
		if err := rows.Scan(&shelf, &list); err != nil {
			return err
		}
		var products []events.ProductKey
		err := json.Unmarshal(list, &products)
		f.shelves.values[shelf] = products
		return err
	}, sqlrows.JSONList(shelves))
}

func (f *fold) loadStock(ctx context.Context, db sqlrows.Querier, products []events.ProductKey) error {
	const query = `SELECT product, shelves, since_ms FROM report_stock WHERE product` + sqlrows.InList
	return sqlrows.Each(ctx, db, query, func(rows *sql.Rows) error {
		var product events.ProductKey
		var shelves int
		var millis int64
		err := rows.Scan(&product, &shelves, &millis)
		f.stock.values[product] = stock{shelves, time.UnixMilli(millis)}
		return err
	}, sqlrows.JSONList(products))
}
