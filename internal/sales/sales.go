// Package sales takes what the tills sold, one receipt at a time or as an
// export. It reads only products, quantities and receipt ids, never customers.
package sales

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/store"
)

const (
	maxID       = 200
	maxLines    = 1000
	maxQuantity = 100_000
)

// Pipeline stores sales, in the same commit as their events, and so owns the ids of those taken.
type Pipeline interface {
	// Sell stores the sales whose ids are new, and counts them.
	Sell(context.Context, ...events.Sale) (int, error)
	HasSale(ctx context.Context, id string) (bool, error)
}

// Service turns what tills call a product into the keys under which items are tracked.
type Service struct {
	archive  *store.Store
	pipeline Pipeline
	uploads  *upload.Spool
	// zone is where the tills stand, for times that name none.
	zone atomic.Pointer[time.Location]
}

// New makes a Service. Call Apply before Import.
func New(archive *store.Store, pipeline Pipeline, uploads *upload.Spool) *Service {
	return &Service{archive: archive, pipeline: pipeline, uploads: uploads}
}

// Apply takes the store's time zone.
func (s *Service) Apply(c config.Config) { s.zone.Store(c.Location()) }

// Receipt is one sale as a till posts it.
type Receipt struct {
	ID    string    `json:"id" maxLength:"200" doc:"Required, such as the receipt's number"`
	Time  time.Time `json:"time,omitzero"`
	Lines []Line    `json:"lines" minItems:"1" maxItems:"1000"`
}

// Line names an item by its tag, or a product.
type Line struct {
	catalog.Ref
	Tag      string `json:"tag,omitempty"`
	Quantity *int   `json:"quantity,omitempty" doc:"1 if left out, and negative for a refund"`
}

// Outcome says what became of a receipt.
type Outcome struct {
	ID       string              `json:"id"`
	Repeated bool                `json:"repeated" doc:"The id had been taken before, so nothing changed"`
	Unknown  []events.ProductKey `json:"unknown,omitempty" doc:"Products that the catalogue lacks, sold all the same"`
}

// Take checks a receipt and stores it, whole or not at all.
func (s *Service) Take(ctx context.Context, receipt Receipt) (Outcome, error) {
	if strings.TrimSpace(receipt.ID) == "" || len(receipt.ID) > maxID {
		return Outcome{}, fault.InvalidField("id",
			"a sale needs an id of at most %d bytes, such as its receipt number", maxID)
	}
	if len(receipt.Lines) == 0 || len(receipt.Lines) > maxLines {
		return Outcome{}, fault.InvalidField("lines", "a sale has 1 to %d lines, not %d", maxLines, len(receipt.Lines))
	}
	sale := events.Sale{ID: receipt.ID, Time: receipt.Time}
	outcome := Outcome{ID: receipt.ID}
	resolver := catalog.NewResolver(s.archive)
	for i, given := range receipt.Lines {
		line, known, err := given.resolve(ctx, resolver)
		if fault.HasCode(err, "invalid") {
			field := fmt.Sprintf("lines[%d].%s", i, fault.From(err).Field)
			return Outcome{}, fault.InvalidField(field, "line %d: %w", i+1, err)
		} else if err != nil {
			return Outcome{}, err
		}
		sale.Lines = append(sale.Lines, line)
		if !known {
			outcome.Unknown = append(outcome.Unknown, line.Products[0])
		}
	}
	taken, err := s.pipeline.Sell(ctx, sale)
	outcome.Repeated = taken == 0
	return outcome, err
}

func (l Line) quantity() int {
	if l.Quantity == nil {
		return 1
	}
	return *l.Quantity
}

func (l Line) check() error {
	switch q := l.quantity(); {
	case q == 0 || q > maxQuantity || q < -maxQuantity:
		return fault.InvalidField("quantity", "the quantity is %d", q).
			WithFix("give 1 to %d, or a negative number for a refund", maxQuantity)
	case l.Tag != "" && q != 1 && q != -1:
		return fault.InvalidField("quantity", "a tag is one item, not %d", q).WithFix("give each tag a line")
	case len(l.Tag) > catalog.MaxTag:
		return fault.InvalidField("tag", "a tag is at most %d bytes", catalog.MaxTag)
	}
	return nil
}

// resolve gives known as false if the line names a product that the catalogue lacks.
func (l Line) resolve(ctx context.Context, resolver *catalog.Resolver) (line events.SaleLine, known bool, err error) {
	if err := l.check(); err != nil {
		return line, false, err
	}
	line.Quantity = l.quantity()
	line.Tag, err = resolver.TrackedTag(ctx, l.Tag)
	if err != nil {
		return line, false, err
	}
	keys, badBarcode := l.Keys()
	line.Products, err = resolver.Resolve(ctx, keys)
	switch {
	case err != nil:
		return line, false, err
	case line.Products != nil:
		return line, true, nil
	case badBarcode != nil && (len(keys) == 0 || l.SKU+line.Tag == ""):
		return line, false, badBarcode
	case len(keys) == 0 && line.Tag == "":
		return line, false, fault.InvalidField("gtin", "no product is named").WithFix("give a gtin, sku or tag")
	}
	line.Products = keys
	return line, len(keys) == 0, nil
}
