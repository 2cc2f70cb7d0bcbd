package tills

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"shelfd/internal/catalog/importer"
	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/store"
)

const (
	// maxProducts bounds a till's range, which is read whole before any of it is stored.
	maxProducts      = 200_000
	maxReplacedEdits = 100
)

// synced is what one fetch of the products did.
type synced struct {
	*importer.Report
	notes []Note
}

// followProducts calls tried after each fetch, good or not.
func (l *link) followProducts(ctx context.Context, tried func()) {
	for {
		l.update(func(s *Status) { s.Products.Running = true })
		report, err := l.syncProducts(ctx)
		if ctx.Err() != nil {
			return
		}
		l.noteProducts(report, err)
		tried()
		pause := l.pace.products
		if err != nil {
			pause = max(l.pace.productsRetry, fault.From(err).RetryAfter)
		}
		select {
		case <-time.After(pause):
		case <-l.productsDue:
		case <-ctx.Done():
			return
		}
	}
}

// hurryProducts has the products fetched now, or straight after a fetch that is under way.
func (l *link) hurryProducts() {
	select {
	case l.productsDue <- struct{}{}:
	default:
	}
}

func (l *link) syncProducts(ctx context.Context) (synced, error) {
	// At a location that is not there, no product would be sold, and all would become inactive.
	locations, err := l.client.Locations(ctx)
	if err != nil {
		return synced{}, err
	}
	if _, err := findLocation(locations, l.LocationID()); err != nil {
		return synced{}, err
	}
	feed := importer.Feed{Shop: l.Kind, Complete: true}
	if l.Kind == config.Shopify {
		feed.BrandField = "vendor"
	}
	err = l.client.Products(ctx, func(record importer.Record) error {
		if len(feed.Records) == maxProducts {
			return fault.New(fault.TooLarge, "till_too_large", "the till has more than %d products", maxProducts).
				WithFix("Take only sales from it, and import its products as a file.")
		}
		feed.Records = append(feed.Records, record)
		return nil
	})
	if err != nil {
		return synced{}, err
	}
	report, err := l.options.Catalog.Sync(ctx, feed)
	if err != nil {
		return synced{}, err
	}
	return synced{report, notesOf(report, feed.Records)}, nil
}

// notesOf names the products that the report's notes give by their line, which nobody can see in a till.
func notesOf(report *importer.Report, records []importer.Record) []Note {
	var notes []Note
	for i, found := range slices.Concat(report.Skipped, report.Warnings) {
		note := Note{Code: found.Code, Message: found.Message, Count: found.Count, Products: []string{}}
		for _, example := range found.Examples {
			record := records[example.Line-1]
			if i < len(report.Skipped) { // the value may speak of lines too
				example.Value = cmp.Or(record.Barcode, record.SKU, record.Ref)
			}
			parts := slices.DeleteFunc([]string{record.Name, record.Variant, example.Value}, func(part string) bool { return part == "" })
			note.Products = append(note.Products, fmt.Sprintf("%.200s", strings.Join(parts, " · ")))
		}
		notes = append(notes, note)
	}
	return notes
}

func (l *link) noteProducts(report synced, err error) {
	l.update(func(s *Status) {
		s.Products.Running = false
		switch {
		case errors.Is(err, store.ErrCatalogBusy): // a file is being imported, which is nobody's fault
		case err != nil:
			s.Products.Fault = explain(err)
			s.Products.failures++
			l.log.Warn("the till's products cannot be fetched", "error", err)
		default:
			replaced := slices.Concat(report.Clashes.First, s.Products.ReplacedEdits)
			s.Products = Products{
				Notes: report.notes, ReplacedEdits: replaced[:min(len(replaced), maxReplacedEdits)],
				Kept: true, Time: time.Now(), Count: report.Added + report.Changed + report.Unchanged,
				Added: report.Added, Changed: report.Changed, Deactivated: report.Deactivated,
			}
		}
	})
}
