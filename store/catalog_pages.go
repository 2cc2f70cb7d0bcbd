package store

import (
	"context"
	"database/sql"

	"shelfd/events"
	"shelfd/internal/plumbing/sqlrows"
)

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
