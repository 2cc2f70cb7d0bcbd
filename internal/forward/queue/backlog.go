package queue

import (
	"context"
	"errors"
	"time"

	"shelfd/internal/forward/spill"
	"shelfd/store"
)

// Totals counts a queue's messages.
type Totals struct {
	// Delivered is the number of the last message accepted. A rewind lowers it.
	Delivered int64
	// Backlog is how many wait, and Fresh how many of those were never accepted.
	Backlog, Fresh int64
	// Dropped is how many events gaps have replaced.
	Dropped int64
}

// Totals counts the queue up to the log's end. Any goroutine may ask.
func (q *Queue) Totals(ctx context.Context) (Totals, error) {
	s := q.published.Load()
	uncounted, err := s.Filters.count(ctx, q.log, s.counted.Seq, q.store.Head())
	last := s.counted.Delivery + uncounted
	return Totals{
		Delivered: s.Sent.Delivery, Dropped: s.Dropped,
		Backlog: last - s.Sent.Delivery, Fresh: last - s.Accepted.Delivery,
	}, err
}

func (q *Queue) countToHead(ctx context.Context) error {
	q.counted = later(q.counted, q.offered)
	head := q.store.Head()
	found, reached, err := q.Filters.countUpTo(ctx, q.log, q.counted.Seq, head, head)
	q.counted = Cursor{Seq: reached, Delivery: q.counted.Delivery + found}
	return err
}

// Overflow gives the seq through which events must go for the backlog to fit its limit, or zero if it fits.
func (q *Queue) Overflow(ctx context.Context) (through int64, err error) {
	defer q.publish()
	if err := q.countToHead(ctx); err != nil {
		return 0, err
	}
	excess := q.counted.Delivery - q.Accepted.Delivery - q.options.MaxBacklog
	if excess <= 0 {
		return 0, nil
	}
	gap, err := q.openGap(ctx)
	if err != nil {
		return 0, err
	}
	if !gap.exists() {
		excess++ // a new gap takes a place itself
	}
	_, through, err = q.Filters.countUpTo(ctx, q.log, gap.last, q.counted.Seq, excess)
	return through, err
}

// openGap gives the gap that follows what was offered. If there is none yet, it says where one would begin.
func (q *Queue) openGap(ctx context.Context) (storedMessage, error) {
	newest, err := q.newestStored(ctx)
	if newest.delivery > q.offered.Delivery {
		return newest, err
	}
	return storedMessage{delivery: q.offered.Delivery + 1, first: q.offered.Seq + 1, last: q.offered.Seq}, err
}

// DropThrough replaces the events up to a seq by a gap, and frees that part of the log.
// Messages already offered are copied and stay, because the destination may have
// them: were their numbers given to others, it would drop those as repeats.
func (q *Queue) DropThrough(ctx context.Context, through int64, now time.Time) error {
	defer q.publish()
	gap, err := q.openGap(ctx)
	if err != nil {
		return err
	}
	dropped, err := q.Filters.count(ctx, q.log, gap.last, through)
	if err != nil || dropped == 0 {
		return err
	}
	if err := q.storeOffered(ctx, now); err != nil {
		return err
	}
	if gap, err = q.gap(gap.delivery, gap.first, through, reasonOverflow, now); err != nil {
		return err
	}
	return q.saveGap(ctx, gap, dropped)
}

// saveGap also ends a rewind, whose events are older still.
func (q *Queue) saveGap(ctx context.Context, gap storedMessage, dropped int64) error {
	next := q.progress
	next.Sent = q.Accepted
	next.Reserved = q.offered.Delivery
	next.FreedThrough = gap.last
	next.Dropped += dropped
	if err := q.save(ctx, next, gap); err != nil {
		return err
	}
	q.counted = gap.cursor()
	return nil
}

func (q *Queue) storeOffered(ctx context.Context, now time.Time) error {
	for at := q.Accepted; at.Delivery < q.offered.Delivery && q.FreedThrough < q.offered.Seq; {
		batch, err := q.read(ctx, q.log.Records, at, int(min(q.offered.Delivery-at.Delivery, MaxBatch)))
		if lost, ok := errors.AsType[spill.GivenUp](err); ok {
			if err := q.passGivenUp(ctx, batch.End, min(lost.Through, q.offered.Seq), now); err != nil {
				return err
			}
			continue
		}
		if err != nil || batch.End == at {
			return err
		}
		err = q.store.Write(ctx, func(tx *store.Tx) (err error) {
			for _, m := range batch.Messages {
				if m.Delivery > q.offered.Delivery { // a loss leaves fewer messages than numbers
					break
				}
				_, err = tx.Exec(`INSERT OR IGNORE INTO pinned_messages VALUES (?, ?, ?, ?, ?)`,
					q.options.Name, m.Delivery, m.Seq, m.Seq, string(m.Body))
			}
			return err
		})
		if err != nil {
			return err
		}
		at = batch.End
	}
	return nil
}

// passPruned moves on when the log has lost events that the queue had not sent.
func (q *Queue) passPruned(ctx context.Context, now time.Time) error {
	oldest, err := q.log.Oldest(ctx)
	if err != nil {
		return err
	}
	if q.Sent != q.Accepted {
		at, err := q.locate(ctx, oldest-1)
		if err != nil {
			return err
		}
		if at.Seq <= q.Sent.Seq {
			at = q.Accepted
		}
		q.Sent = at
		q.unsaved = true
		return nil
	}
	gap, err := q.openGap(ctx)
	if err != nil {
		return err
	}
	// The gap covers the offered events too, but their numbers stay spent.
	if gap, err = q.gap(gap.delivery, q.Sent.Seq+1, max(oldest-1, gap.last), reasonPruned, now); err != nil {
		return err
	}
	return q.saveGap(ctx, gap, gap.last-q.Sent.Seq)
}
