package reports

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"shelfd/events"
)

// querier is the read pool or one of its transactions.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// eachRow calls scan for every row of a query.
func eachRow(ctx context.Context, db querier, scan func(*sql.Rows) error, query string, args ...any) error {
	rows, err := db.QueryContext(ctx, query, args...)
	if err != nil {
		return err
	}
	defer func() { _ = rows.Close() }()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return err
		}
	}
	return rows.Err()
}

// inList matches a column against a parameter made by jsonList.
const inList = " IN (SELECT value FROM json_each(?))"

func jsonList[T ~string | ~int | ~int64](values []T) string {
	if len(values) == 0 {
		return "[]"
	}
	text, _ := json.Marshal(values) // strings and integers always marshal
	return string(text)
}

// load reads the state that a batch touches, so that none stays in memory between batches.
func (f *fold) load(ctx context.Context, db querier, batch []events.Event) error {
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

func (f *fold) loadLifted(ctx context.Context, db querier, tags []string) error {
	return eachRow(ctx, db, func(rows *sql.Rows) error {
		var tag string
		var millis int64
		var at occasion
		err := rows.Scan(&tag, &millis, &at.product, &at.shelf, &at.quantity)
		at.time = time.UnixMilli(millis)
		f.lifted.values[tag] = at
		return err
	}, `SELECT tag, time_ms, product, shelf, quantity FROM report_lifted WHERE tag`+inList, jsonList(tags))
}

func (f *fold) loadShelves(ctx context.Context, db querier, shelves []string) error {
	return eachRow(ctx, db, func(rows *sql.Rows) error {
		var shelf string
		var list []byte
		if err := rows.Scan(&shelf, &list); err != nil {
			return err
		}
		var products []events.ProductKey
		err := json.Unmarshal(list, &products)
		f.shelves.values[shelf] = products
		return err
	}, `SELECT shelf, products FROM report_shelves WHERE shelf`+inList, jsonList(shelves))
}

func (f *fold) loadStock(ctx context.Context, db querier, products []events.ProductKey) error {
	return eachRow(ctx, db, func(rows *sql.Rows) error {
		var product events.ProductKey
		var shelves int
		var millis int64
		err := rows.Scan(&product, &shelves, &millis)
		f.stock.values[product] = stock{shelves, time.UnixMilli(millis)}
		return err
	}, `SELECT product, shelves, since_ms FROM report_stock WHERE product`+inList, jsonList(products))
}
