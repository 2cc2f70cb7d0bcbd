package store

import (
	"context"
	"database/sql"
	"time"

	"shelfd/events"
	"shelfd/internal/plumbing/sqlrows"
)

// BookStock is how many of a product the shop's own records had at some time. It may be below zero.
type BookStock struct {
	Quantity int64     `json:"quantity"`
	At       time.Time `json:"at" doc:"When that was true"`
}

const bookColumn = `(SELECT json_object('quantity', quantity, 'at', strftime('%Y-%m-%dT%H:%M:%SZ', at, 'unixepoch'))
	FROM book_stock WHERE product = c.id)`

// SetBookStock replaces the book stock of products, by their ids, in one commit. Call it after Publish.
func (c *CatalogChange) SetBookStock(ctx context.Context, stock map[int64]BookStock) error {
	return c.store.Write(ctx, func(tx *Tx) error {
		insert := sqlrows.NewBatch(`INSERT OR REPLACE INTO book_stock (product, quantity, at) VALUES ROWS`)
		for id, book := range stock {
			insert.Add(id, book.Quantity, book.At.Unix())
		}
		return insert.Exec(tx)
	})
}

// BookStocks gives the book stock of each product that has one, by its own key. It is for shelfd's own use.
func (s *Store) BookStocks(ctx context.Context) (map[events.ProductKey]BookStock, error) {
	// Where products share a key, the one that it finds comes last.
	const query = `SELECT ` + ownKey + `, b.quantity, b.at
		FROM book_stock b CROSS JOIN catalog_shown c ON c.id = b.product ORDER BY c.inactive DESC, c.id DESC`
	stock := map[events.ProductKey]BookStock{}
	_, err := All(ctx, s, query, func(rows *sql.Rows, _ *struct{}) error {
		var key string
		var book BookStock
		err := rows.Scan(&key, &book.Quantity, unixTime{&book.At})
		stock[events.ProductKey(key)] = book
		return err
	})
	return stock, err
}
