package store

import (
	"context"
	"time"
)

const (
	// A slice of either size holds the writer for a few milliseconds.
	pruneSlice  = 1000
	shrinkSlice = 256
)

// Usage is the archive's size.
type Usage struct {
	// FileBytes includes free pages, which new events fill first.
	FileBytes, UsedBytes int64
}

// Usage measures the archive without reading it.
func (s *Store) Usage(ctx context.Context) (usage Usage, err error) {
	err = s.reads.QueryRowContext(ctx, `SELECT page_count * page_size, (page_count - freelist_count) * page_size
		FROM pragma_page_count, pragma_page_size, pragma_freelist_count`).Scan(&usage.FileBytes, &usage.UsedBytes)
	return usage, err
}

// Prune deletes one slice of the oldest events, up to seq at most, and gives how many.
// It spares what a follower still needs, and the newest event, from which seq goes on.
func (s *Store) Prune(ctx context.Context, seq int64) (deleted int64, err error) {
	err = s.Write(ctx, func(tx *Tx) error {
		result, err := tx.Exec(`DELETE FROM log WHERE seq <= min(?1, ?2 - 1, (SELECT min(seq) FROM log) + ?3 - 1, ifnull((SELECT min(seq) FROM positions), ?1))`,
			seq, tx.head, pruneSlice)
		if err != nil {
			return err
		}
		deleted, _ = result.RowsAffected() // SQLite always knows
		return tx.pruneBases()
	})
	return deleted, err
}

// Evict deletes the events through a seq, whoever has yet to read them. The caller has stored them elsewhere.
func (tx *Tx) Evict(seq int64) error {
	if _, err := tx.Exec(`DELETE FROM log WHERE seq <= min(?, ? - 1)`, seq, tx.head); err != nil {
		return err
	}
	return tx.pruneBases()
}

// Shrink gives one slice of free pages back to the file system.
func (s *Store) Shrink(ctx context.Context) error {
	return s.Write(ctx, func(tx *Tx) error {
		for range shrinkSlice {
			if _, err := tx.Exec(`PRAGMA incremental_vacuum(1)`); err != nil {
				return err
			}
		}
		return nil
	})
}

// RunTime is how long the appliance had run in all at the last MarkAge.
func (s *Store) RunTime(ctx context.Context) (time.Duration, error) {
	var seconds int64
	err := s.reads.QueryRowContext(ctx, `SELECT ifnull(max(run_seconds), 0) FROM ages`).Scan(&seconds)
	return time.Duration(seconds) * time.Second, err
}

// MarkAge records that every event stored so far existed at this run time.
func (s *Store) MarkAge(ctx context.Context, runTime time.Duration) error {
	return s.Write(ctx, func(tx *Tx) error {
		_, _ = tx.Exec(`DELETE FROM ages WHERE seq < (SELECT min(seq) FROM log)`) // a Tx keeps its first error
		_, err := tx.Exec(`INSERT OR REPLACE INTO ages VALUES (?, ?)`, int64(runTime/time.Second), tx.head)
		return err
	})
}

// ExistedAt gives the last seq known to have existed at a run time, or 0.
func (s *Store) ExistedAt(ctx context.Context, runTime time.Duration) (seq int64, err error) {
	err = s.reads.QueryRowContext(ctx, `SELECT ifnull((SELECT seq FROM ages WHERE run_seconds <= ? ORDER BY run_seconds DESC LIMIT 1), 0)`,
		int64(runTime/time.Second)).Scan(&seq)
	return seq, err
}
