package queue

import (
	"context"
	"time"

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

// Totals counts the queue up to the log's end.
func (q *Queue) Totals(ctx context.Context) (Totals, error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	err := q.countToHead(ctx)
	return Totals{
		Delivered: q.Sent.Delivery, Dropped: q.Dropped,
		Backlog: q.counted.Delivery - q.Sent.Delivery, Fresh: q.counted.Delivery - q.Accepted.Delivery,
	}, err
}

func (q *Queue) countToHead(ctx context.Context) error {
	q.counted = later(q.counted, q.offered)
	head := q.store.Head()
	found, reached, err := q.countUpTo(ctx, q.counted.Seq, head, head)
	q.counted = Cursor{Seq: reached, Delivery: q.counted.Delivery + found}
	return err
}

// Overflow gives the seq through which events must go for the backlog to fit its limit, or zero if it fits.
func (q *Queue) Overflow(ctx context.Context) (through int64, err error) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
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
	if gap.body == nil {
		excess++ // a new gap takes a place itself
	}
	_, through, err = q.countUpTo(ctx, gap.last, q.counted.Seq, excess)
	return through, err
}

// openGap gives the gap that follows what was offered. If there is none yet, it is empty and has no body.
func (q *Queue) openGap(ctx context.Context) (pin, error) {
	newest, err := q.newestPin(ctx)
	if newest.delivery > q.offered.Delivery {
		return newest, err
	}
	return pin{delivery: q.offered.Delivery + 1, first: q.offered.Seq + 1, last: q.offered.Seq}, err
}

// DropThrough replaces the events up to a seq by a gap, and frees that part of the log.
// Messages already offered are copied and stay, because the destination may have
// them: were their numbers given to others, it would drop those as repeats.
func (q *Queue) DropThrough(ctx context.Context, through int64, now time.Time) error {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	gap, err := q.openGap(ctx)
	if err != nil {
		return err
	}
	dropped, err := q.count(ctx, gap.last, through)
	if err != nil || dropped == 0 {
		return err
	}
	if err := q.pinOffered(ctx); err != nil {
		return err
	}
	if gap, err = q.gap(gap.delivery, gap.first, through, reasonOverflow, now); err != nil {
		return err
	}
	return q.saveGap(ctx, gap, dropped)
}

// saveGap also ends a rewind, whose events are older still.
func (q *Queue) saveGap(ctx context.Context, gap pin, dropped int64) error {
	next := q.progress
	next.Sent, next.Lease, next.Floor, next.Dropped = q.Accepted, q.offered.Delivery, gap.last, q.Dropped+dropped
	err := q.save(ctx, next, func(tx *store.Tx) error { return q.writePin(tx, gap) })
	if err == nil {
		q.counted = gap.cursor()
	}
	return err
}

func (q *Queue) pinOffered(ctx context.Context) error {
	for at := q.Accepted; at.Delivery < q.offered.Delivery && q.Floor < q.offered.Seq; {
		batch, err := q.read(ctx, at, int(min(q.offered.Delivery-at.Delivery, MaxBatch)))
		if err != nil || batch.End == at {
			return err
		}
		err = q.store.Write(ctx, func(tx *store.Tx) (err error) {
			for _, m := range batch.Messages {
				_, err = tx.Exec(`INSERT OR IGNORE INTO pinned_messages VALUES (?, ?, ?, ?, ?)`, q.options.Name, m.Delivery, m.Seq, m.Seq, string(m.Body))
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
	oldest, err := q.store.Oldest(ctx)
	if err != nil {
		return err
	}
	if q.Sent != q.Accepted {
		at, err := q.locate(ctx, oldest-1)
		if at.Seq <= q.Sent.Seq {
			at = q.Accepted
		}
		if err == nil {
			q.Sent, q.unsaved = at, true
		}
		return err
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
