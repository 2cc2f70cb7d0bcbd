package queue

import (
	"context"

	"shelfd/store"
)

// maxLease is how many numbers one commit sets aside, and so the most that a crash repeats.
const maxLease = 5000

// Offer fixes the batch's numbers for good. Call it before the batch leaves.
func (q *Queue) Offer(ctx context.Context, batch Batch) error {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if batch.End.Delivery > q.Lease {
		next := q.progress
		if next.Lease = batch.End.Delivery; next.Condition.State == Online {
			next.Lease += q.leaseLength()
		}
		if err := q.save(ctx, next, nil); err != nil {
			return err
		}
	}
	q.offeredBefore, q.offered = q.offered, later(q.offered, batch.End)
	return nil
}

// Withdraw takes back the Offer just made, when the batch certainly did not leave.
func (q *Queue) Withdraw() {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	q.offered = q.offeredBefore
}

func (q *Queue) leaseLength() int64 { return min(maxLease, q.options.MaxBacklog/4) }

// Accept moves past a batch that the destination has taken. It writes nothing: see Checkpoint.
func (q *Queue) Accept(batch Batch) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if batch.End != q.Sent {
		q.progress, q.unsaved = q.past(batch), true
		q.offered = later(q.offered, batch.End)
	}
}

func (p progress) past(batch Batch) progress {
	p.Sent, p.Accepted = batch.End, later(p.Accepted, batch.End)
	if n := len(batch.Messages); n > 0 {
		p.LastID, p.LastSeq = batch.Messages[n-1].ID, batch.Messages[n-1].Seq
	}
	return p
}

// WriteAccepted records, in the caller's transaction, that the batch is taken. Once that commits, call Accept.
func (q *Queue) WriteAccepted(batch Batch) func(*store.Tx) error {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	next := q.past(batch)
	return func(tx *store.Tx) error { return q.write(tx, next) }
}

// Checkpoint stores the progress, if there is any. Until then a crash repeats what was accepted.
func (q *Queue) Checkpoint(ctx context.Context) error {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if !q.unsaved {
		return nil
	}
	return q.save(ctx, q.progress, nil)
}

// Close stores the progress and gives back the unused part of the lease. The queue stays usable.
func (q *Queue) Close(ctx context.Context) error {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	if !q.unsaved && q.Lease <= q.offered.Delivery {
		return nil
	}
	next := q.progress
	next.Lease = q.offered.Delivery
	return q.save(ctx, next, nil)
}

// LastTaken gives the id and seq of the last message that the destination took, if any since a rewind.
func (q *Queue) LastTaken() (id string, seq int64) {
	q.mutex.Lock()
	defer q.mutex.Unlock()
	return q.LastID, q.LastSeq
}
