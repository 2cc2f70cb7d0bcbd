package store

import (
	"context"
	"database/sql"
)

type promptKey struct{}

// Prompt marks reads that a pick-up or a kiosk waits for. With it, All, After, Before and the catalogue's
// look-ups use connections of their own, which other reads cannot fill. Use it only for short reads by key.
func Prompt(ctx context.Context) context.Context {
	return context.WithValue(ctx, promptKey{}, true)
}

func (s *Store) pool(ctx context.Context) *sql.DB {
	if ctx.Value(promptKey{}) != nil {
		return s.prompt
	}
	return s.reads
}

func openReadPool(path string, size int) (*sql.DB, error) {
	pool, err := sql.Open("sqlite", dataSource(path, "mode=ro", "_pragma=cache_size(-1000)"))
	if err != nil {
		return nil, err
	}
	pool.SetMaxOpenConns(size)
	pool.SetMaxIdleConns(size)
	return pool, nil
}
