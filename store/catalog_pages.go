package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"

	"shelfd/events"
	"shelfd/internal/plumbing/sqlrows"
)

const (
	// pageBytes ends a page of products early. A thousand ordinary ones fit, and a few of the largest.
	pageBytes = 4 << 20
	// lookedUpAtOnce bounds how far a page of ties can pass pageBytes.
	lookedUpAtOnce = 10
)

var errPageFull = errors.New("the page is full")

// size counts the texts of a product that can be long.
func (e Entry) size() int {
	size := len(e.Name) + len(e.Variant) + len(e.Brand) + len(e.Category) + len(e.Description) + len(e.PictureURL)
	for name, text := range e.Attributes {
		size += len(name) + len(text)
	}
	return size
}

// EntryPage is Entries within a bound in bytes. If full, more may follow. It is for shelfd's own use.
func (s *Store) EntryPage(ctx context.Context, text string, after int64, limit int) (page []Entry, full bool, err error) {
	query, args := searchQuery(text, after, limit)
	page = []Entry{}
	var size int
	err = sqlrows.Each(ctx, s.reads, query, func(rows *sql.Rows) error {
		var e Entry
		if err := s.scanPriced(rows, &e); err != nil {
			return err
		}
		page = append(page, e)
		size += e.size()
		if len(page) == limit || size >= pageBytes {
			return errPageFull
		}
		return nil
	}, args...)
	if errors.Is(err, errPageFull) {
		return page, true, nil
	}
	return page, false, s.noteDamage(err)
}

// TiedProducts gives the listed products of as many of the first ties as fit a page. It is for shelfd's own use.
func (s *Store) TiedProducts(
	ctx context.Context, ties []Tie,
) (products map[events.ProductKey]events.Product, fitted int, err error) {
	products = map[events.ProductKey]events.Product{}
	var size int
	for some := range slices.Chunk(ties, lookedUpAtOnce) {
		var keys []events.ProductKey
		for _, tie := range some {
			if _, known := products[tie.Product]; !known {
				keys = append(keys, tie.Product)
			}
		}
		found, err := s.Lookup(ctx, keys)
		if err != nil {
			return nil, 0, err
		}
		for key, e := range found {
			products[key] = e.Product
			size += e.size()
		}
		fitted += len(some)
		if size >= pageBytes {
			break
		}
	}
	return products, fitted, nil
}

// VisitLatestProducts visits the products that were last added or changed, one at a time. It is for shelfd's own use.
func (s *Store) VisitLatestProducts(ctx context.Context, limit int, visit func(events.Product)) error {
	return sqlrows.Each(ctx, s.reads, selectEntries+`ORDER BY c.version DESC LIMIT ?`, func(rows *sql.Rows) error {
		var e Entry
		if err := s.scanPriced(rows, &e); err != nil {
			return err
		}
		visit(e.Product)
		return nil
	}, limit)
}
