package stock

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"time"

	"shelfd/events"
	"shelfd/internal/plumbing/sqlrows"
	"shelfd/store"
)

// fromSource stands in a figure's count for a remote source.
const fromSource = 0

// figure is how many of a product there were at some time.
type figure struct {
	product  events.ProductKey
	quantity int64
	at       time.Time
	// beyond is how many of them a count found where no fixed reader had them.
	beyond int64
}

// figures gives those of imports, tills, sources and approved counts. Of a product's, the latest counts.
func (s *Service) figures(ctx context.Context) ([]figure, error) {
	const query = `SELECT product, quantity, at_ms, beyond FROM book_figures
		WHERE count NOT IN (SELECT id FROM stock_counts WHERE approved_ms IS NULL)`
	figures, err := store.All(ctx, s.archive, query, func(rows *sql.Rows, f *figure) error {
		var at int64
		err := rows.Scan((*string)(&f.product), &f.quantity, &at, &f.beyond)
		f.at = time.UnixMilli(at)
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("read the book: %w", err)
	}
	imported, err := s.archive.BookStocks(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the catalogue's book: %w", err)
	}
	for product, book := range imported {
		figures = append(figures, figure{product: product, quantity: book.Quantity, at: book.At})
	}
	return figures, nil
}

func (s *Service) saveFigures(ctx context.Context, count int64, figures []figure) error {
	for some := range slices.Chunk(figures, rowsPerCommit) {
		insert := sqlrows.NewBatch(`INSERT OR REPLACE INTO book_figures VALUES ROWS`)
		for _, f := range some {
			insert.Add(string(f.product), count, f.quantity, f.at.UnixMilli(), f.beyond)
		}
		if err := s.archive.Write(ctx, func(tx *store.Tx) error { return insert.Exec(tx) }); err != nil {
			return err
		}
	}
	return nil
}

// dropEarlierFigures removes what other counts gave the same products.
func (s *Service) dropEarlierFigures(ctx context.Context, count int64, figures []figure) error {
	for some := range slices.Chunk(figures, rowsPerCommit) {
		keys := make([]events.ProductKey, len(some))
		for i, f := range some {
			keys[i] = f.product
		}
		const statement = `DELETE FROM book_figures WHERE count NOT IN (?, ?) AND product` + sqlrows.InList
		if err := s.exec(ctx, statement, count, fromSource, sqlrows.JSONList(keys)); err != nil {
			return err
		}
	}
	return nil
}
