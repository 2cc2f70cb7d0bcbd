// Package stock sets the shop's book against what is there, and keeps its stock counts.
//
// Nothing here follows the log. A sheet is worked out when somebody looks, from the latest book figures,
// the receipts since, the shelves and the open count's batches. Only an approved count's sheet is stored.
package stock

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/sales"
	"shelfd/internal/shelves"
	"shelfd/store"
)

// rowsPerCommit is small, so that pick-ups do not queue behind a count.
const rowsPerCommit = 1000

// Shelves knows what the fixed readers see.
type Shelves interface {
	Holdings() (holdings []shelves.Holding, unknown []shelves.ShelfName)
	Locate(tags []string, visit func(tag string, at shelves.TagStanding))
}

// Sales knows what the tills sold.
type Sales interface {
	SoldSince(context.Context, time.Time) ([]sales.Sold, error)
}

// Catalog knows the products, be they listed or looked up.
type Catalog interface {
	// Describe gives a product for every key. Its Key is the one that it goes by.
	Describe(context.Context, []events.ProductKey) (map[events.ProductKey]events.Product, error)
	// Version changes whenever Describe's answer may have.
	Version() int64
}

// Options are what a Service works with.
type Options struct {
	Store   *store.Store
	Shelves Shelves
	Sales   Sales
	Catalog Catalog
	Uploads *upload.Spool
	Log     *slog.Logger
}

// Service is safe for concurrent use.
type Service struct {
	archive *store.Store
	shelves Shelves
	sales   Sales
	uploads *upload.Spool
	log     *slog.Logger
	source  bookSource

	// changing is held while a count changes.
	changing sync.Mutex
	// comparing is held while a sheet is worked out, so that many phones take the memory of one. It guards products.
	comparing sync.Mutex
	products  products
}

// New makes a Service.
func New(o Options) *Service {
	return &Service{
		archive: o.Store, shelves: o.Shelves, sales: o.Sales, uploads: o.Uploads, log: o.Log,
		products: products{catalog: o.Catalog},
	}
}

func (s *Service) exec(ctx context.Context, statement string, args ...any) error {
	return s.archive.Write(ctx, func(tx *store.Tx) error {
		_, err := tx.Exec(statement, args...)
		return err
	})
}

// deleteAll repeats a DELETE that takes a few rows at a time, until it finds none.
func (s *Service) deleteAll(ctx context.Context, statement string, args ...any) error {
	for deleted := int64(1); deleted > 0; {
		err := s.archive.Write(ctx, func(tx *store.Tx) error {
			result, err := tx.Exec(statement, args...)
			if err == nil {
				deleted, err = result.RowsAffected()
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}
