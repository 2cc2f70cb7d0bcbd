// Package queue makes a destination's queue out of the event log. It copies no
// events: delivery numbers follow from a cursor, the kind filters and a few
// pinned messages. A number that may have reached the destination never changes.
package queue

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"shelfd/events"
	"shelfd/store"
)

// Cursor is a place in the log, and the last delivery number given up to it.
type Cursor struct {
	Seq      int64 `json:"seq"`
	Delivery int64 `json:"delivery"`
}

func later(a, b Cursor) Cursor {
	if b.Delivery > a.Delivery || b.Delivery == a.Delivery && b.Seq > a.Seq {
		return b
	}
	return a
}

// progress is what survives a restart.
type progress struct {
	// Start is the seq after which numbering began.
	Start int64 `json:"start"`
	// Accepted is the furthest that the destination has taken. Sent trails it after a rewind.
	Sent     Cursor `json:"sent"`
	Accepted Cursor `json:"accepted"`
	// Lease is the highest number that may have left. It runs ahead while all is well, to spare a commit a batch.
	Lease int64 `json:"lease"`
	// Floor is the seq up to which an overflow has freed the log.
	Floor   int64   `json:"floor,omitempty"`
	Filters filters `json:"filters"`
	// LastID and LastSeq name the last message taken since any rewind.
	LastID    string    `json:"last_id,omitempty"`
	LastSeq   int64     `json:"last_seq,omitempty"`
	Dropped   int64     `json:"dropped,omitempty"`
	Condition Condition `json:"condition"`
}

// Options describes a queue.
type Options struct {
	Name string
	// Kinds are the kinds of event wanted, or none for all. A change applies to events not yet numbered.
	Kinds      []events.Kind
	MaxBacklog int64
	// FromNow makes a new queue start at the log's end.
	FromNow bool
}

// Queue is one destination's queue. One goroutine moves it, and any may look at it.
type Queue struct {
	store   *store.Store
	options Options

	mutex sync.Mutex
	progress
	// unsaved is set while progress is ahead of the disk.
	unsaved bool
	// offered is the furthest message that may have reached the destination.
	offered Cursor
	// offeredBefore is where offered stood before the last Offer.
	offeredBefore Cursor
	// counted is how far the backlog has been counted.
	counted Cursor
}

// Open loads a queue, creating it if it is new.
func Open(ctx context.Context, archive *store.Store, options Options) (*Queue, error) {
	q := &Queue{store: archive, options: options}
	var saved []byte
	err := archive.DB().QueryRowContext(ctx, `SELECT progress FROM destinations WHERE name = ?`, options.Name).Scan(&saved)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		err = q.create(ctx)
	case err == nil:
		err = q.resume(ctx, saved)
	}
	if err != nil {
		return nil, fmt.Errorf("open the queue of %s: %w", options.Name, err)
	}
	return q, nil
}

func (q *Queue) create(ctx context.Context) error {
	start := q.store.Head()
	if !q.options.FromNow {
		oldest, err := q.store.Oldest(ctx)
		if err != nil {
			return err
		}
		start = oldest - 1
	}
	at := Cursor{Seq: start}
	q.offered, q.counted = at, at
	return q.save(ctx, progress{
		Start: start, Sent: at, Accepted: at,
		Filters: filters{{Kinds: q.options.Kinds}}, Condition: Condition{State: Online},
	}, nil)
}

func (q *Queue) resume(ctx context.Context, saved []byte) error {
	if err := json.Unmarshal(saved, &q.progress); err != nil {
		return err
	}
	// Whatever the lease covers may have left before a crash.
	for q.offered = q.Accepted; q.offered.Delivery < q.Lease; {
		batch, err := q.read(ctx, q.offered, int(min(q.Lease-q.offered.Delivery, MaxBatch)))
		if errors.Is(err, errPruned) || err == nil && batch.End == q.offered {
			break
		} else if err != nil {
			return err
		}
		q.offered = batch.End
	}
	newest, err := q.newestPin(ctx)
	if err != nil {
		return err
	}
	q.counted = later(q.offered, newest.cursor())
	if slices.Equal(q.Filters[len(q.Filters)-1].Kinds, q.options.Kinds) {
		return nil
	}
	next := q.progress
	next.Filters = q.Filters.with(filter{After: q.counted.Seq, Kinds: q.options.Kinds})
	return q.save(ctx, next, nil)
}

// save stores next, together with whatever also writes, and adopts it once it is on disk.
func (q *Queue) save(ctx context.Context, next progress, also func(*store.Tx) error) error {
	err := q.store.Write(ctx, func(tx *store.Tx) error {
		if also != nil {
			if err := also(tx); err != nil {
				return err
			}
		}
		return q.write(tx, next)
	})
	if err != nil {
		return fmt.Errorf("record the progress of %s: %w", q.options.Name, err)
	}
	q.progress, q.unsaved = next, false
	return nil
}

func (q *Queue) write(tx *store.Tx, p progress) error {
	text, err := json.Marshal(p)
	if err != nil {
		return err
	}
	// A Tx keeps its first error, so one check at the end serves.
	_, _ = tx.Exec(`INSERT OR REPLACE INTO destinations VALUES (?, ?)`, q.options.Name, string(text))
	_, _ = tx.Exec(`DELETE FROM pinned_messages WHERE destination = ? AND delivery <= ? AND last < (SELECT min(seq) FROM log)`,
		q.options.Name, p.Sent.Delivery)
	return tx.SetPosition(follower(q.options.Name), max(p.Sent.Seq, p.Floor))
}

func follower(name string) string { return "destination/" + name }

// RemoveOthers forgets every queue but those named, which frees the events kept for them.
func RemoveOthers(ctx context.Context, archive *store.Store, keep []string) error {
	names, err := store.All(ctx, archive, `SELECT name FROM destinations`, func(rows *sql.Rows, name *string) error { return rows.Scan(name) })
	names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(keep, name) })
	if err != nil || len(names) == 0 {
		return err
	}
	return archive.Write(ctx, func(tx *store.Tx) error {
		for _, name := range names {
			_, _ = tx.Exec(`DELETE FROM destinations WHERE name = ?`, name)
			_, _ = tx.Exec(`DELETE FROM pinned_messages WHERE destination = ?`, name)
			if err := tx.DropPosition(follower(name)); err != nil {
				return err
			}
		}
		return nil
	})
}
