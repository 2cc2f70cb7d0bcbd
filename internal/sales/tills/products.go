package tills

import (
	"context"
	"errors"
	"time"

	"shelfd/internal/catalog/importer"
	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/store"
)

// maxProducts bounds a till's range, which is read whole before any of it is stored.
const maxProducts = 200_000

func (l *link) followProducts(ctx context.Context) {
	for {
		l.update(func(s *Status) { s.Products.Running = true })
		report, err := l.syncProducts(ctx)
		if ctx.Err() != nil {
			return
		}
		l.noteProducts(report, err)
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

func (l *link) syncProducts(ctx context.Context) (*importer.Report, error) {
	// At a location that is not there, no product would be sold, and all would become inactive.
	locations, err := l.client.Locations(ctx)
	if err != nil {
		return nil, err
	}
	if _, err := findLocation(locations, l.LocationID()); err != nil {
		return nil, err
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
		return nil, err
	}
	return l.options.Catalog.Sync(ctx, feed)
}

func (l *link) noteProducts(report *importer.Report, err error) {
	l.update(func(s *Status) {
		s.Products.Running = false
		switch {
		case errors.Is(err, store.ErrCatalogBusy): // a file is being imported, which is nobody's fault
		case err != nil:
			s.Products.Fault = explain(err)
			s.Products.failures++
			l.log.Warn("the till's products cannot be fetched", "error", err)
		default:
			s.Products = Products{
				Kept: true, Time: time.Now(), Count: report.Added + report.Changed + report.Unchanged,
				Added: report.Added, Changed: report.Changed, Deactivated: report.Deactivated,
			}
		}
	})
}
