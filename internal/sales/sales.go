// Package sales takes what the tills sold, one receipt at a time or as an
// export. It reads only products, quantities and receipt ids, never customers.
package sales

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"shelfd/events"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/config"
	"shelfd/store"
)

// Pipeline matches sales to items, and stores their events.
type Pipeline interface {
	// Sell runs note in the same commit as the events.
	Sell(ctx context.Context, note func(*store.Tx) error, sales ...events.Sale) error
	Flush(context.Context) error
}

// Service turns what tills call a product into the keys under which items are tracked.
type Service struct {
	archive *store.Store
	ledger  *ledger
	uploads *upload.Spool
	// importing is held while an import is stored or undone.
	importing sync.Mutex
	// zone is where the tills stand, for times that name none.
	zone atomic.Pointer[time.Location]
}

// New makes a Service. Call Apply before Import.
func New(archive *store.Store, pipeline Pipeline, uploads *upload.Spool) *Service {
	return &Service{archive: archive, ledger: newLedger(archive, pipeline), uploads: uploads}
}

// Apply takes the store's time zone.
func (s *Service) Apply(c config.Config) { s.zone.Store(c.Location()) }
