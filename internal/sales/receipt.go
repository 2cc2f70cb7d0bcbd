package sales

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/fault"
)

const (
	maxID       = 200
	maxLines    = 1000
	maxQuantity = 100_000
)

// Receipt is one sale or refund. A refund has an id of its own.
type Receipt struct {
	ID    string    `json:"id" maxLength:"200" doc:"Required, such as the receipt's number"`
	Time  time.Time `json:"time,omitzero" doc:"When it was rung up, which is when reports count it"`
	Lines []Line    `json:"lines" minItems:"1" maxItems:"1000"`
	// Cancelled takes back whatever was taken under ID, and keeps it from being taken later. It needs no lines.
	Cancelled bool `json:"-"`
}

// Line names an item by its tag, or a product.
type Line struct {
	catalog.Ref
	Tag      string `json:"tag,omitempty"`
	Quantity *int   `json:"quantity,omitempty" doc:"1 if left out, and negative for a refund"`
	// Name and Variant find the product of a line that has no code.
	Name    string `json:"-"`
	Variant string `json:"-"`
}

// Outcome says what became of a receipt.
type Outcome struct {
	ID       string              `json:"id"`
	Repeated bool                `json:"repeated" doc:"The id had been taken before, so nothing changed"`
	Unknown  []events.ProductKey `json:"unknown,omitempty" doc:"Products that the catalogue lacks, sold all the same"`
	// Skipped counts the lines that Hear left out.
	Skipped int `json:"-"`
}

// Take checks a receipt and stores it, whole or not at all.
func (s *Service) Take(ctx context.Context, receipt Receipt) (Outcome, error) {
	if err := checkID(receipt.ID); err != nil {
		return Outcome{}, err
	}
	if count := len(receipt.Lines); !receipt.Cancelled && (count == 0 || count > maxLines) {
		return Outcome{}, fault.InvalidField("lines", "a sale has 1 to %d lines, not %d", maxLines, count)
	}
	read, err := receipt.resolve(ctx, newFinder(s.archive))
	if err != nil {
		return Outcome{}, err
	}
	if len(read.badLines) > 0 {
		return Outcome{}, read.badLines[0]
	}
	repeated, err := s.enter(ctx, []version{read.version})
	if err != nil {
		return Outcome{}, err
	}
	return Outcome{ID: receipt.ID, Repeated: repeated[0], Unknown: read.unknown}, nil
}

// Hear stores, in order, the receipts that were fetched from a till, and returns once they are on disk. Each sale,
// refund and cancellation counts once, so after an error or a restart all may be handed in again.
// Nobody can correct such a receipt, so a line that makes no sale, such as a custom amount, is only left out.
func (s *Service) Hear(ctx context.Context, receipts ...Receipt) ([]Outcome, error) {
	var outcomes []Outcome
	products := newFinder(s.archive)
	for batch := range slices.Chunk(receipts, receiptsPerCommit) {
		var versions []version
		first := len(outcomes)
		for _, receipt := range batch {
			if err := checkID(receipt.ID); err != nil {
				return nil, err
			}
			read, err := receipt.resolve(ctx, products)
			if err != nil {
				return nil, err
			}
			versions = append(versions, read.version)
			outcomes = append(outcomes, Outcome{ID: receipt.ID, Unknown: read.unknown, Skipped: len(read.badLines)})
		}
		repeated, err := s.enter(ctx, versions)
		if err != nil {
			return nil, err
		}
		for i := range repeated {
			outcomes[first+i].Repeated = repeated[i]
		}
	}
	return outcomes, nil
}

// enter stores the receipts that are new and the cancellations of those that stand, and says which changed nothing.
func (s *Service) enter(ctx context.Context, versions []version) (repeated []bool, err error) {
	var ids []string
	for _, v := range versions {
		ids = append(ids, v.id)
	}
	err = s.ledger.inTurn(ctx, func() error {
		r, err := s.ledger.open(ctx, ids)
		if err != nil {
			return err
		}
		for _, v := range versions {
			changes := !r.has(v.id) || v.cancelled && len(r.latest[v.id].lines) > 0
			repeated = append(repeated, !changes)
			if changes {
				v.learnt = time.Now()
				r.set(v)
			} else if confirmed := r.latest[v.id]; confirmed.imported != 0 {
				// The till's own word outlasts the undoing of an import.
				confirmed.imported = 0
				r.set(confirmed)
			}
		}
		if len(r.versions) == 0 {
			return nil
		}
		return s.ledger.commit(ctx, r.save, r.sales)
	})
	return repeated, err
}

func checkID(id string) error {
	if strings.TrimSpace(id) == "" || len(id) > maxID {
		return fault.InvalidField("id", "a sale needs an id of at most %d bytes, such as its receipt number", maxID)
	}
	return nil
}

// resolved is a receipt whose products have been looked for.
type resolved struct {
	version
	unknown  []events.ProductKey
	badLines []error
}

func (r Receipt) resolve(ctx context.Context, products *finder) (resolved, error) {
	read := resolved{version: version{id: r.ID, moment: moment{time: r.Time}, cancelled: r.Cancelled}}
	if r.Cancelled {
		return read, nil
	}
	for i, given := range r.Lines {
		line, known, err := given.resolve(ctx, products)
		if fault.HasCode(err, "invalid") {
			field := fmt.Sprintf("lines[%d].%s", i, fault.From(err).Field)
			read.badLines = append(read.badLines, fault.InvalidField(field, "line %d: %w", i+1, err))
			continue
		} else if err != nil {
			return read, err
		}
		read.lines = append(read.lines, line)
		if !known {
			read.unknown = append(read.unknown, line.Products[0])
		}
	}
	return read, nil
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

func (l Line) hasCode() bool { return l.Ref != catalog.Ref{} || l.Tag != "" }

// resolve gives known as false if the line names a product that the catalogue lacks.
func (l Line) resolve(ctx context.Context, products *finder) (line events.SaleLine, known bool, err error) {
	if err := l.check(); err != nil {
		return line, false, err
	}
	if !l.hasCode() {
		named, err := products.byName(ctx, l.Name, l.Variant)
		if err != nil {
			return line, false, err
		}
		if len(named) == 1 {
			l.Key = named[0]
		}
	}
	line.Quantity = l.quantity()
	line.Tag, err = products.TrackedTag(ctx, l.Tag)
	if err != nil {
		return line, false, err
	}
	keys, badBarcode := l.Keys()
	line.Products, err = products.Resolve(ctx, keys)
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
