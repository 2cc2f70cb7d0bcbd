package queue

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"shelfd/events"
)

// scanSpan bounds the part of the log that one query reads, because an open reader pins the WAL.
const scanSpan = 20_000

// filter holds the kinds wanted among the events that follow After, until the next filter.
type filter struct {
	After int64         `json:"after"`
	Kinds []events.Kind `json:"kinds,omitempty"`
}

// filters is a history, oldest first. Old filters stay so that a rewind gives the old numbers.
type filters []filter

func (f filters) with(next filter) filters {
	return append(slices.DeleteFunc(slices.Clone(f), func(old filter) bool { return old.After >= next.After }), next)
}

// span is a stretch of the log, after one seq and through another, under one filter.
type span struct {
	after, through int64
	kinds          []events.Kind
}

// firstSpan gives the start of a stretch: as much as one query may read.
func (f filters) firstSpan(after, through int64) span {
	s := span{after: after, through: min(through, after+scanSpan)}
	for _, each := range f {
		if each.After > after {
			s.through = min(s.through, each.After)
			break
		}
		s.kinds = each.Kinds
	}
	return s
}

// where selects the span's wanted events.
func (s span) where() (clause string, args []any) {
	clause, args = `WHERE seq > ? AND seq <= ?`, []any{s.after, s.through}
	if len(s.kinds) == 0 {
		return clause, args
	}
	for _, kind := range s.kinds {
		args = append(args, string(kind))
	}
	return clause + ` AND kind IN (?` + strings.Repeat(`, ?`, len(s.kinds)-1) + `)`, args
}

// countUpTo counts wanted events after one seq and through another, and stops at
// the limit. It also gives the seq at which it stopped.
func (q *Queue) countUpTo(ctx context.Context, after, through, limit int64) (count, reached int64, err error) {
	for reached = after; reached < through && count < limit; {
		s := q.Filters.firstSpan(reached, through)
		found := min(s.through-s.after, limit-count)
		last := s.after + found
		if len(s.kinds) > 0 {
			clause, args := s.where()
			query := `SELECT count(*), ifnull(max(seq), 0) FROM (SELECT seq FROM log ` + clause + ` ORDER BY seq LIMIT ?)`
			if err := q.store.DB().QueryRowContext(ctx, query, append(args, limit-count)...).Scan(&found, &last); err != nil {
				return count, reached, fmt.Errorf("count events: %w", err)
			}
		}
		if count, reached = count+found, s.through; count == limit {
			reached = last
		}
	}
	return count, reached, nil
}

func (q *Queue) count(ctx context.Context, after, through int64) (int64, error) {
	count, _, err := q.countUpTo(ctx, after, through, through-after)
	return count, err
}
