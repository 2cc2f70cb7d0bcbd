package queue

import (
	"context"
	"slices"

	"shelfd/events"
	"shelfd/internal/forward/spill"
	"shelfd/store"
)

// maxSpan bounds the part of the log that one query reads, because the WAL grows while a reader is open.
const maxSpan = 20_000

// filter holds the kinds wanted among the events that follow After, until the next filter.
type filter struct {
	After int64         `json:"after"`
	Kinds []events.Kind `json:"kinds,omitempty"`
}

// filters is a history, oldest first. Old filters stay so that a rewind gives the old numbers.
type filters []filter

func (f filters) with(next filter) filters {
	earlier := slices.DeleteFunc(slices.Clone(f), func(old filter) bool { return old.After >= next.After })
	return append(earlier, next)
}

// firstSpan gives the start of a stretch of the log: as much as one query may read under one filter.
func (f filters) firstSpan(after, through int64) store.Span {
	span := store.Span{After: after, Through: min(through, after+maxSpan)}
	for _, each := range f {
		if each.After > after {
			span.Through = min(span.Through, each.After)
			break
		}
		span.Kinds = each.Kinds
	}
	return span
}

// count counts the wanted events after one seq and through another.
func (f filters) count(ctx context.Context, log *spill.Log, after, through int64) (int64, error) {
	count, _, err := f.countUpTo(ctx, log, after, through, through-after)
	return count, err
}

// countUpTo is count with a limit. It also gives the seq at which it stopped.
func (f filters) countUpTo(
	ctx context.Context, log *spill.Log, after, through, limit int64,
) (count, reached int64, err error) {
	reached = after
	for reached < through && count < limit {
		span := f.firstSpan(reached, through)
		found, last, err := countSpan(ctx, log, span, limit-count)
		if err != nil {
			return count, reached, err
		}
		count += found
		if count == limit {
			return count, last, nil
		}
		reached = span.Through
	}
	return count, reached, nil
}

// countSpan needs no query when every kind is wanted, since seqs have no holes.
func countSpan(ctx context.Context, log *spill.Log, span store.Span, limit int64) (count, last int64, err error) {
	if len(span.Kinds) > 0 {
		return log.Count(ctx, span, limit)
	}
	count = min(span.Through-span.After, limit)
	return count, span.After + count, nil
}
