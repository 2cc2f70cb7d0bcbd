package queue

import (
	"context"

	"shelfd/store"
)

// maxReserve is how many numbers one commit sets aside, and so the most that a crash repeats.
const maxReserve = 5000

// Offer fixes the batch's numbers for good. Call it before the batch leaves.
func (q *Queue) Offer(ctx context.Context, batch Batch) error {
	if batch.End.Delivery > q.Reserved {
		next := q.progress
		next.Reserved = batch.End.Delivery
		if next.Condition.State == Online {
			next.Reserved += min(maxReserve, q.options.MaxBacklog/4)
		}
		if err := q.save(ctx, next); err != nil {
			return err
		}
	}
	q.offeredBefore = q.offered
	q.offered = later(q.offered, batch.End)
	return nil
}

// Withdraw takes back the Offer just made, when the batch certainly did not leave.
func (q *Queue) Withdraw() {
	q.offered = q.offeredBefore
}

// Accept moves past a batch that the destination has taken. It writes nothing: see Checkpoint.
func (q *Queue) Accept(batch Batch) {
	defer q.publish()
	if batch.End != q.Sent {
		q.progress = q.past(batch)
		q.unsaved = true
		q.offered = later(q.offered, batch.End)
	}
}

func (p progress) past(batch Batch) progress {
	p.Sent = batch.End
	p.Accepted = later(p.Accepted, batch.End)
	if n := len(batch.Messages); n > 0 {
		p.LastID = batch.Messages[n-1].ID
		p.LastSeq = batch.Messages[n-1].Seq
	}
	return p
}

// WriteAccepted records, in the caller's transaction, that the batch is taken. Once that commits, call Accept.
func (q *Queue) WriteAccepted(batch Batch) func(*store.Tx) error {
	next := q.past(batch)
	return func(tx *store.Tx) error { return q.write(tx, next) }
}

// Checkpoint stores the progress, if there is any. Until then a crash repeats what was accepted.
func (q *Queue) Checkpoint(ctx context.Context) error {
	if !q.unsaved {
		return nil
	}
	return q.save(ctx, q.progress)
}

// Close stores the progress and gives back the reserved numbers that were not used. The queue stays usable.
func (q *Queue) Close(ctx context.Context) error {
	if !q.unsaved && q.Reserved <= q.offered.Delivery {
		return nil
	}
	next := q.progress
	next.Reserved = q.offered.Delivery
	return q.save(ctx, next)
}

// LastTaken gives the id and seq of the last message that the destination took, if any since a rewind.
func (q *Queue) LastTaken() (id string, seq int64) {
	return q.LastID, q.LastSeq
}
