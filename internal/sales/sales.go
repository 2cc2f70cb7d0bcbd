// Package sales takes what the tills sold, one receipt at a time or as an
// export. It reads only products, quantities and receipt ids, never customers.
package sales

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/store"
)

const (
	maxID       = 200
	maxLines    = 1000
	maxQuantity = 100_000
)

// Intake turns sales into the keys under which items are tracked.
type Intake struct {
	Archive *store.Store
	// Sell stores the sales whose ids are new, and counts them.
	Sell func(context.Context, ...events.Sale) (int, error)
	// Zone is where the tills stand, for times that name none.
	Zone func() *time.Location
}

// Receipt is one sale as a till posts it.
type Receipt struct {
	ID    string    `json:"id"`
	Time  time.Time `json:"time,omitzero"`
	Lines []Line    `json:"lines"`
}

// Line names an item by its tag, or a product. Quantity is 1 if left out, and negative for a refund.
type Line struct {
	catalog.Ref
	Tag      string `json:"tag,omitempty"`
	Quantity *int   `json:"quantity,omitempty"`
}

// Outcome says what became of a receipt.
type Outcome struct {
	ID string `json:"id"`
	// Repeated says that the id had been taken before, so that nothing changed.
	Repeated bool `json:"repeated"`
	// Unknown lists the products that the catalogue lacks. They are sold all the same.
	Unknown []events.ProductKey `json:"unknown,omitempty"`
}

// Take checks a receipt and stores it, whole or not at all.
func (in Intake) Take(ctx context.Context, receipt Receipt) (Outcome, error) {
	if strings.TrimSpace(receipt.ID) == "" || len(receipt.ID) > maxID {
		return Outcome{}, catalog.Invalidf("id", "a sale needs an id of at most %d bytes, such as its receipt number", maxID)
	}
	if len(receipt.Lines) == 0 || len(receipt.Lines) > maxLines {
		return Outcome{}, catalog.Invalidf("lines", "a sale has 1 to %d lines, not %d", maxLines, len(receipt.Lines))
	}
	sale, outcome := events.Sale{ID: receipt.ID, Time: receipt.Time}, Outcome{ID: receipt.ID}
	products := catalog.NewResolver(in.Archive)
	for i, given := range receipt.Lines {
		line, known, err := in.resolve(ctx, products, given)
		if invalid, ok := errors.AsType[*catalog.Invalid](err); ok {
			return Outcome{}, catalog.Invalidf(fmt.Sprintf("lines[%d].%s", i, invalid.Field), "line %d: %v", i+1, err)
		} else if err != nil {
			return Outcome{}, err
		}
		if sale.Lines = append(sale.Lines, line); !known {
			outcome.Unknown = append(outcome.Unknown, line.Products[0])
		}
	}
	taken, err := in.Sell(ctx, sale)
	outcome.Repeated = taken == 0
	return outcome, err
}

// resolve gives known as false if the line names a product that the catalogue lacks.
func (in Intake) resolve(ctx context.Context, products *catalog.Resolver, given Line) (line events.SaleLine, known bool, err error) {
	if line.Quantity = 1; given.Quantity != nil {
		line.Quantity = *given.Quantity
	}
	switch q := line.Quantity; {
	case q == 0 || q > maxQuantity || q < -maxQuantity:
		return line, false, catalog.Invalidf("quantity", "the quantity is %d; give 1 to %d, or a negative number for a refund", q, maxQuantity)
	case given.Tag != "" && q != 1 && q != -1:
		return line, false, catalog.Invalidf("quantity", "a tag is one item, not %d; give each tag a line", q)
	case len(given.Tag) > catalog.MaxTag:
		return line, false, catalog.Invalidf("tag", "a tag is at most %d bytes", catalog.MaxTag)
	}
	if line.Tag, err = catalog.TrackedTag(ctx, in.Archive, given.Tag); err != nil {
		return line, false, err
	}
	keys, unsound := given.Keys()
	if line.Products, err = products.Resolve(ctx, keys); err != nil || line.Products != nil {
		return line, true, err
	}
	switch {
	case unsound != nil && (len(keys) == 0 || given.SKU+line.Tag == ""):
		return line, false, unsound
	case len(keys) == 0 && line.Tag == "":
		return line, false, catalog.Invalidf("gtin", "no product is named; give a gtin, sku or tag")
	}
	line.Products = keys
	return line, len(keys) == 0, nil
}
