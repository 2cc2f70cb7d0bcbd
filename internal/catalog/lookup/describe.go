package lookup

import (
	"context"
	"database/sql"
	"fmt"

	"shelfd/events"
	"shelfd/internal/plumbing/sqlrows"
	"shelfd/store"
)

// Describe gives all that the box knows of each key's product, and calls no source. It asks the catalogue,
// then the sources' cached answers however old, then the names that past events gave.
// A product that nothing describes has only what its key tells. A listed one has its own key, whichever found it.
// One that was removed from the catalogue is inactive, and has no price.
func (j *Joiner) Describe(ctx context.Context, keys []events.ProductKey) (products, error) {
	entries, err := j.archive.Identify(ctx, keys)
	if err != nil {
		return nil, fmt.Errorf("read the catalogue: %w", err)
	}
	found := products{}
	for key, listed := range entries {
		found[key] = listed.Product
	}
	removed, err := j.archive.Owners(ctx, lacking(keys, found))
	if err != nil {
		return nil, fmt.Errorf("read which products were removed: %w", err)
	}
	for _, source := range j.digests() {
		cached, err := j.cache.get(ctx, source, lacking(keys, found))
		if err != nil {
			return nil, err
		}
		remote := map[events.ProductKey]events.Product{}
		for key, each := range cached {
			if each.product != nil && (source != unrecordedSource || removed[key] == nil) {
				remote[key] = *each.product
			}
		}
		j.add(found, remote)
	}
	unlisted, err := LastNames(ctx, j.archive, lacking(keys, found))
	if err != nil {
		return nil, fmt.Errorf("read the names of unlisted products: %w", err)
	}
	for key, product := range unlisted {
		product.Inactive = removed[key] != nil
		found[key] = product
	}
	return found, nil
}

// unrecordedSource stands for the source of answers that format 1 kept without one.
const unrecordedSource = ""

func (j *Joiner) digests() []string {
	var digests []string
	for _, s := range j.setup.Load().sources {
		digests = append(digests, s.digest)
	}
	return append(digests, unrecordedSource)
}

// Version changes whenever Describe's answer may have.
func (j *Joiner) Version() int64 { return j.archive.CatalogVersion() + j.cache.version.Load() }

// LastNames gives a product for every key, with the name that KeepNames was last given for it, if any.
func LastNames(ctx context.Context, archive *store.Store, keys []events.ProductKey) (products, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	const query = `SELECT k.value, ifnull(name, ''), ifnull(variant, '')
		FROM json_each(?) k LEFT JOIN product_names ON product = k.value`
	named, err := store.All(ctx, archive, query, func(rows *sql.Rows, p *events.Product) error {
		err := rows.Scan(&p.Key, &p.Name, &p.Variant)
		p.GTIN = p.Key.GTIN()
		p.SKU = p.Key.SKU()
		return err
	}, sqlrows.JSONList(keys))
	found := products{}
	for _, product := range named {
		found[product.Key] = product
	}
	return found, err
}

// Name is what an event called a product.
type Name struct{ Name, Variant string }

// KeepNames gives the write that stores names, by which products are known once the catalogue and the cache lose them.
func KeepNames(names map[events.ProductKey]Name) *sqlrows.Batch {
	write := sqlrows.NewBatch(`INSERT INTO product_names VALUES ROWS ON CONFLICT DO UPDATE
		SET name = excluded.name, variant = excluded.variant
		WHERE (name, variant) != (excluded.name, excluded.variant)`)
	for key, name := range names {
		write.Add(string(key), name.Name, name.Variant)
	}
	return write
}
