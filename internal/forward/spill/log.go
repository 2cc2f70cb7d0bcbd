// Package spill lets the destinations' queues outgrow the archive. A Pool moves the oldest unsent
// events to files on other disks, and a Log reads them and the archive as one.
//
// A file is whole and flushed before the commit that indexes it, and that commit also takes its
// events out of the archive. So after a crash every event is in exactly one of the two.
package spill

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"sync"
	"sync/atomic"

	"shelfd/internal/fault"
	"shelfd/store"
)

// GivenUp is the error for events that were on a disk which a person has given up.
type GivenUp struct {
	// Through is the last seq of those that were asked for.
	Through int64
}

func (g GivenUp) Error() string { return fmt.Sprintf("the events through %d were given up", g.Through) }

// Log is the event log as queues see it: what has spilled, and then the archive.
type Log struct {
	archive *store.Store
	// moving keeps events from leaving the archive between a look at the index and the reading of them.
	moving sync.RWMutex
	// lastRead spares each batch the decoding of its whole file.
	lastRead atomic.Pointer[[]store.Record]
	disks    disks
}

// NewLog gives the log of an archive.
func NewLog(archive *store.Store) *Log { return &Log{archive: archive} }

// Oldest is the seq from which no event has been pruned.
func (l *Log) Oldest(ctx context.Context) (int64, error) {
	l.moving.RLock()
	defer l.moving.RUnlock()
	oldest, err := l.archive.Oldest(ctx)
	if err != nil {
		return 0, err
	}
	return spilledFrom(ctx, l.archive, oldest)
}

// Count is store.Store.Count. It needs no disk but the archive's.
func (l *Log) Count(ctx context.Context, span store.Span, limit int64) (count, last int64, err error) {
	l.moving.RLock()
	defer l.moving.RUnlock()
	for span.After < span.Through && count < limit {
		next, found, err := segmentAfter(ctx, l.archive, span)
		if err != nil {
			return 0, 0, err
		}
		if !found {
			kept, lastKept, err := l.archive.Count(ctx, span, limit-count)
			return count + kept, max(last, lastKept), err
		}
		for _, record := range within(next.outline(), span) {
			if count < limit {
				count++
				last = record.Seq
			}
		}
		span.After = next.last
	}
	return count, last, nil
}

// Records is store.Store.Records. It ends with a GivenUp, or a fault that names the disk, where a file cannot be had.
func (l *Log) Records(ctx context.Context, span store.Span) iter.Seq2[store.Record, error] {
	return l.records(ctx, span, func(s segment, wanted store.Span) ([]store.Record, error) {
		switch {
		case len(within(s.outline(), wanted)) == 0:
			return nil, nil
		case s.givenUp:
			return nil, GivenUp{Through: min(s.last, wanted.Through)}
		}
		return l.read(ctx, s)
	})
}

// Outline is Records for one who needs only seqs and kinds, and so no disk but the archive's.
func (l *Log) Outline(ctx context.Context, span store.Span) iter.Seq2[store.Record, error] {
	return l.records(ctx, span, func(s segment, _ store.Span) ([]store.Record, error) { return s.outline(), nil })
}

func (l *Log) records(
	ctx context.Context, span store.Span, read func(segment, store.Span) ([]store.Record, error),
) iter.Seq2[store.Record, error] {
	return func(yield func(store.Record, error) bool) {
		for span.After < span.Through {
			next, found, err := l.segmentOrArchive(ctx, span, yield)
			var records []store.Record
			if found {
				records, err = read(next, span)
			}
			if err != nil {
				yield(store.Record{}, err)
			}
			if err != nil || !found {
				return
			}
			for _, record := range within(records, span) {
				if !yield(record, nil) {
					return
				}
			}
			span.After = next.last
		}
	}
}

// segmentOrArchive gives the span's first segment. If it has none, it yields the span from the archive.
func (l *Log) segmentOrArchive(ctx context.Context, span store.Span, yield func(store.Record, error) bool) (segment, bool, error) {
	l.moving.RLock()
	defer l.moving.RUnlock()
	next, found, err := segmentAfter(ctx, l.archive, span)
	if err == nil && !found {
		l.archive.Records(ctx, span)(yield)
	}
	return next, found, err
}

func within(records []store.Record, span store.Span) (wanted []store.Record) {
	for _, record := range records {
		inSpan := record.Seq > span.After && record.Seq <= span.Through
		if inSpan && (len(span.Kinds) == 0 || slices.Contains(span.Kinds, record.Kind)) {
			wanted = append(wanted, record)
		}
	}
	return wanted
}

func (l *Log) read(ctx context.Context, s segment) ([]store.Record, error) {
	if last := l.lastRead.Load(); last != nil && (*last)[0].Seq == s.first {
		return *last, nil
	}
	folder, err := folderName(ctx, l.archive)
	if err != nil {
		return nil, err
	}
	d := l.disks.at(s.dir, folder)
	records, err := onDisk(ctx, d, func() ([]store.Record, error) { return readFile(d.pathOf(s.stretch), s.stretch) })
	if err != nil && !errors.Is(err, context.Canceled) {
		d.unreadable.Store(true)
		return nil, unreadableFault(s.dir, err)
	}
	if err == nil {
		d.unreadable.Store(false)
		l.lastRead.Store(&records)
	}
	return records, err
}

func unreadableFault(dir string, cause error) *fault.Error {
	return fault.New(fault.Unavailable, CodeUnreadable, "events that wait on the disk %s cannot be read (%v)", dir, cause).
		WithFix("Connect that disk again, or give it up on the Upstream page.").WithReason(CodeUnreadable, dir)
}

// CodeUnreadable is the code of the fault that a queue meets where it waits for a disk.
const CodeUnreadable = "spill_unreadable"
