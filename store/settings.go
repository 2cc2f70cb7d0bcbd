package store

import (
	"context"
	"database/sql"
	"errors"

	"shelfd/internal/plumbing/sqlrows"
)

// Setting gives the text stored under key, or "" if there is none.
func (s *Store) Setting(ctx context.Context, key string) (value string, err error) {
	err = s.pool(ctx).QueryRowContext(ctx, `SELECT ifnull((SELECT value FROM settings WHERE key = ?), '')`, key).Scan(&value)
	return value, err
}

// SetSetting stores text under key.
func (tx *Tx) SetSetting(key, value string) error {
	_, err := tx.Exec(`INSERT OR REPLACE INTO settings VALUES (?, ?)`, key, value)
	return err
}

// Position gives the last seq that a follower has dealt with, and whether it has one.
func (s *Store) Position(ctx context.Context, follower string) (seq int64, found bool, err error) {
	err = s.reads.QueryRowContext(ctx, `SELECT seq FROM positions WHERE follower = ?`, follower).Scan(&seq)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, false, nil
	}
	return seq, err == nil, err
}

// Positions gives how far each follower has read.
func (s *Store) Positions(ctx context.Context) (map[string]int64, error) {
	positions := map[string]int64{}
	err := sqlrows.Each(ctx, s.reads, `SELECT follower, seq FROM positions`, func(rows *sql.Rows) error {
		var follower string
		var seq int64
		err := rows.Scan(&follower, &seq)
		positions[follower] = seq
		return err
	})
	return positions, err
}

// SetPosition records that a follower needs no event up to seq. Retention keeps all later ones.
func (tx *Tx) SetPosition(follower string, seq int64) error {
	_, err := tx.Exec(`INSERT OR REPLACE INTO positions VALUES (?, ?)`, follower, seq)
	return err
}

// DropPosition frees the events that were kept for a follower.
func (tx *Tx) DropPosition(follower string) error {
	_, err := tx.Exec(`DELETE FROM positions WHERE follower = ?`, follower)
	return err
}
