package store

import (
	"context"
	"database/sql"

	"shelfd/internal/plumbing/sqlrows"
)

// Variants gives up to limit active products of a style, in the order of their file. It is for shelfd's own use.
func (s *Store) Variants(ctx context.Context, style string, limit int) ([]Entry, error) {
	const query = selectEntries + `WHERE c.style = ? AND NOT c.inactive ORDER BY c.id LIMIT ?`
	return allFrom(ctx, s, s.pool(ctx).often, query, s.scanPriced, style, limit)
}

// Styles gives the style of each of these products that has one. It is for shelfd's own use.
func (s *Store) Styles(ctx context.Context, ids []int64) (map[int64]string, error) {
	styles := map[int64]string{}
	const query = `SELECT id, style FROM catalog_shown WHERE +style IS NOT NULL AND id` + sqlrows.InList
	err := sqlrows.Each(ctx, s.reads, query, func(rows *sql.Rows) error {
		var id int64
		var style string
		err := rows.Scan(&id, &style)
		styles[id] = style
		return err
	}, sqlrows.JSONList(ids))
	return styles, err
}
