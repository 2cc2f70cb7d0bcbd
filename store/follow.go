package store

import (
	"context"
	"fmt"
	"iter"
	"strings"
	"sync/atomic"

	"shelfd/events"
	"shelfd/internal/plumbing/wait"
)

// Following the log. A follower's cursor is the seq of the last event that it has dealt with:
//
//	for {
//		select {
//		case <-archive.Beyond(cursor):
//		case <-ctx.Done():
//			return
//		}
//		span := Span{After: cursor, Through: archive.Head()}
//		for record, err := range archive.Records(ctx, span) { ... }
//		cursor = span.Through
//	}
//
// How long it lets events gather is its own affair. To outlast a restart, it stores the cursor with
// Tx.SetPosition in the commit that holds its results; retention never passes a stored position.
// SQL that must join with events inside SQLite reads the view "events", never the table.

// Span is a stretch of the log: the events after one seq, through another.
type Span struct {
	After, Through int64
	// Kinds selects events by their kind. Empty selects all.
	Kinds []events.Kind
}

func (s Span) where() (clause string, args []any) {
	clause = `WHERE seq > ? AND seq <= ?`
	args = []any{s.After, s.Through}
	if len(s.Kinds) == 0 {
		return clause, args
	}
	for _, kind := range s.Kinds {
		args = append(args, string(kind))
	}
	return clause + ` AND kind IN (?` + strings.Repeat(`, ?`, len(s.Kinds)-1) + `)`, args
}

// Records yields a span's records, oldest first, and ends after an error. Pruned events are passed over
// in silence: ask Oldest afterwards. The loop holds a read connection and pins the WAL, so keep the span
// to some thousands of events, and neither query nor wait inside the loop.
func (s *Store) Records(ctx context.Context, span Span) iter.Seq2[Record, error] {
	clause, args := span.where()
	return s.records(ctx, clause+` ORDER BY seq`, args...)
}

// Count counts a span's records up to a limit, and gives the seq of the last one counted, or 0.
func (s *Store) Count(ctx context.Context, span Span, limit int64) (count, last int64, err error) {
	clause, args := span.where()
	query := `SELECT count(*), ifnull(max(seq), 0) FROM (SELECT seq FROM log ` + clause + ` ORDER BY seq LIMIT ?)`
	if err := s.reads.QueryRowContext(ctx, query, append(args, limit)...).Scan(&count, &last); err != nil {
		return 0, 0, fmt.Errorf("count events: %w", s.noteDamage(err))
	}
	return count, last, nil
}

// Head is the seq of the newest event on disk.
func (s *Store) Head() int64 { return s.tail.head.Load() }

// Beyond is closed once the log holds an event after seq, which must not be past Head.
// It is closed already if the log does so now, so a follower that waits on it misses nothing.
func (s *Store) Beyond(seq int64) <-chan struct{} {
	changed := s.Changed()
	if s.Head() <= seq {
		return changed
	}
	closed := make(chan struct{})
	close(closed)
	return closed
}

// Changed is closed when the log next grows. Take it before reading, so as to miss nothing, or use Beyond.
func (s *Store) Changed() <-chan struct{} { return s.tail.grown.Next() }

// tail is the end of the log, as followers may see it.
type tail struct {
	head  atomic.Int64
	grown wait.Signal
}

func (t *tail) advance(head int64) {
	if head > t.head.Swap(head) {
		t.grown.Fire()
	}
}
