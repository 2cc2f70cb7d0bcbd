package store

import (
	"cmp"
	"context"
	"database/sql"
	"slices"
	"sync"

	"shelfd/events"
	"shelfd/events/epc"
	"shelfd/internal/fault"
	"shelfd/internal/plumbing/sqlrows"
	"shelfd/internal/tagid"
)

// MaxTies bounds the ties, all of which are held in memory.
const MaxTies = 250_000

// ErrTooManyTies means that a change would pass MaxTies.
var ErrTooManyTies error = fault.New(fault.Conflict, "too_many_ties", "at most %d tags can be tied", MaxTies).
	WithFix("untie some, or use GS1 tags, which need no tie")

// Tie says which product a tag is on, for a tag that does not say so itself.
type Tie struct {
	Tag     string            `json:"tag"`
	Product events.ProductKey `json:"product"`
}

// tieCache spares the detector a query for each tag.
type tieCache struct {
	writing  sync.Mutex
	mu       sync.Mutex
	products map[string]events.ProductKey
}

// withTies calls use with every tie, having read them the first time.
func (s *Store) withTies(use func(map[string]events.ProductKey)) error {
	cache := &s.catalog.ties
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.products == nil {
		ties, err := s.Ties(Prompt(context.Background()), "", MaxTies)
		if err != nil {
			return err
		}
		cache.products = make(map[string]events.ProductKey, len(ties))
		for _, tie := range ties {
			cache.products[tie.Tag] = tie.Product
		}
	}
	use(cache.products)
	return nil
}

// TagProduct is the GTIN of a GS1 tag, else the product that its id or its printed number is tied to, else empty.
func (s *Store) TagProduct(tag string) (key events.ProductKey) {
	if gtin := epc.GTINOf(tag); gtin != "" {
		return events.ProductKey(gtin)
	}
	// If the archive cannot be read, the tag is unknown for now, and the next call tries again.
	_ = s.withTies(func(ties map[string]events.ProductKey) {
		for _, spelling := range append([]string{tag}, tagid.Printed(tag)...) {
			key = cmp.Or(key, ties[spelling])
		}
	})
	return key
}

// FirstItemTag gives the first of some tags that an item has, or empty. It is for shelfd's own use.
func (s *Store) FirstItemTag(ctx context.Context, tags []string) (tag string, err error) {
	err = s.reads.QueryRowContext(ctx, `SELECT coalesce(
		(SELECT tag FROM json_each(?) c JOIN items ON tag = c.value ORDER BY c.key LIMIT 1), '')`, sqlrows.JSONList(tags)).Scan(&tag)
	return tag, err
}

// Ties gives the ties whose tags sort after one.
func (s *Store) Ties(ctx context.Context, after string, limit int) ([]Tie, error) {
	return All(ctx, s, `SELECT tag, product FROM tag_ties WHERE tag > ? ORDER BY tag LIMIT ?`, scanTie, after, limit)
}

// SetTies ties tags, and unties those whose Product is empty. A long list takes several commits.
func (s *Store) SetTies(ctx context.Context, ties []Tie) error {
	s.catalog.ties.writing.Lock()
	defer s.catalog.ties.writing.Unlock()
	var total int
	err := s.withTies(func(known map[string]events.ProductKey) {
		total = len(known)
		for _, tie := range ties {
			if tie.Product != "" && known[tie.Tag] == "" {
				total++
			}
		}
	})
	if err != nil {
		return err
	}
	if total > MaxTies {
		return ErrTooManyTies
	}
	for slice := range slices.Chunk(ties, 5*sliceRows) {
		if err := s.writeTies(ctx, slice); err != nil {
			return err
		}
	}
	return nil
}

func (s *Store) writeTies(ctx context.Context, ties []Tie) error {
	err := s.Write(ctx, func(tx *Tx) (err error) {
		for _, tie := range ties {
			if tie.Product == "" {
				_, err = tx.Exec(`DELETE FROM tag_ties WHERE tag = ?`, tie.Tag)
			} else {
				_, err = tx.Exec(`INSERT OR REPLACE INTO tag_ties VALUES (?, ?)`, tie.Tag, string(tie.Product))
			}
		}
		return err
	})
	if err != nil {
		return err
	}
	return s.cacheTies(ties)
}

func (s *Store) cacheTies(ties []Tie) error {
	return s.withTies(func(known map[string]events.ProductKey) {
		for _, tie := range ties {
			if tie.Product == "" {
				delete(known, tie.Tag)
			} else {
				known[tie.Tag] = tie.Product
			}
		}
	})
}

// UnknownTag is an item whose product the catalogue cannot name.
type UnknownTag struct {
	Tag   string           `json:"tag"`
	Shelf string           `json:"shelf"`
	State events.ItemState `json:"state"`
	// Product is the GTIN or tie that the catalogue lacks. A tag that needs a tie has none.
	Product events.ProductKey `json:"product,omitempty"`
}

// UnknownTags lists the unknown items on shelves and in hands. Those in hand come
// first, the last lifted on top, so that staff can point at one by lifting it.
func (s *Store) UnknownTags(ctx context.Context, limit int) ([]UnknownTag, error) {
	return All(ctx, s, `SELECT tag, shelf, state, value
		FROM (SELECT tag, shelf, state, since, product AS value FROM items WHERE state IN ('on_shelf', 'in_hand')) k
		WHERE value = '' OR `+versionOfKey+` IS NULL ORDER BY state, since DESC, tag LIMIT ?`,
		func(rows *sql.Rows, t *UnknownTag) error { return rows.Scan(&t.Tag, &t.Shelf, &t.State, &t.Product) }, limit)
}
