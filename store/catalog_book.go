package store

import (
	"context"
	"time"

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
