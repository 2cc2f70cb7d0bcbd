package store

import (
	"context"
	"database/sql"
)

// All runs a query on the read pool and gives one value a row, filled in by scan. The result is never nil.
func All[T any](ctx context.Context, s *Store, query string, scan func(*sql.Rows, *T) error, args ...any) ([]T, error) {
	rows, err := s.pool(ctx).QueryContext(ctx, query, args...)
	if err != nil {
		return nil, s.noteDamage(err)
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var value T
		if err := scan(rows, &value); err != nil {
			return nil, err
		}
		all = append(all, value)
	}
	return all, s.noteDamage(rows.Err())
}
