package store

import (
	"context"
	"database/sql"

	"shelfd/internal/plumbing/sqlrows"
)

func scanTie(rows *sql.Rows, t *Tie) error { return rows.Scan(&t.Tag, &t.Product) }

// ItemTags gives those of some tags that an item has, sold or not, each with its product. It is for shelfd's own use.
func (s *Store) ItemTags(ctx context.Context, tags []string) ([]Tie, error) {
	return All(ctx, s, `SELECT tag, product FROM items WHERE tag`+sqlrows.InList, scanTie, sqlrows.JSONList(tags))
}

// TagsEnding gives the tags of items, and then of ties, that end so in either case. It is for shelfd's own use.
func (s *Store) TagsEnding(ctx context.Context, end string, limit int) ([]Tie, error) {
	const ends = ` WHERE substr(tag, -length(?1)) = ?1 COLLATE NOCASE `
	const query = `SELECT tag, product FROM items` + ends + `UNION ALL SELECT tag, product FROM tag_ties` + ends + `LIMIT ?2`
	return All(ctx, s, query, scanTie, end, limit)
}
