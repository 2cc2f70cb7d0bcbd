package queue

import (
	"context"
	"encoding/json"
	"time"

	"shelfd/events"
	"shelfd/store"
)

// lossMark is the last of the archive's losses that a queue has allowed for, and the place of its gap.
type lossMark struct {
	Epoch string `json:"epoch"`
	Gap   Cursor `json:"gap"`
}

// passLoss puts a gap where the archive lost events, and reports whether it did. The gap's
// number lies beyond all that those events can have had, since the destination may hold them.
func (q *Queue) passLoss(ctx context.Context) (bool, error) {
	loss, lost := q.store.LastLoss()
	if !lost || q.Loss.Epoch == loss.Epoch {
		return false, nil
	}
	newest, err := q.newestStored(ctx)
	if err != nil {
		return false, err
	}
	known := later(q.Accepted, newest.cursor())
	next := q.progress
	next.Loss.Epoch = loss.Epoch
	if known.Seq > loss.Kept {
		return false, q.save(ctx, next)
	}
	kept, err := q.Filters.count(ctx, q.log, known.Seq, loss.Kept)
	if err != nil {
		return false, err
	}
	gap, err := q.lostGap(known.Delivery+kept+loss.Events()+1, loss)
	if err != nil {
		return false, err
	}
	next.Loss.Gap = gap.cursor()
	next.Reserved = gap.delivery
	return true, q.save(ctx, next, gap)
}

// lostGap stands for no event of today's log, so its row spans nothing. Its body names the seqs as they were.
func (q *Queue) lostGap(delivery int64, loss store.Loss) (storedMessage, error) {
	body, err := json.Marshal(events.Event{
		ID: loss.Epoch + "-gap-lost", Site: q.store.Site(), Seq: loss.Kept,
		Time: events.Time{Time: loss.Found}, Kind: events.Gap,
		Destination: q.options.Name, First: loss.Kept + 1, Last: loss.Reached, Reason: reasonLost,
	})
	return storedMessage{delivery: delivery, first: loss.Kept + 1, last: loss.Kept, body: body}, err
}

// before gives the place just ahead of a stored message.
func (s storedMessage) before() (Cursor, error) {
	place := Cursor{Seq: s.first - 1, Delivery: s.delivery - 1}
	event, err := store.Record{Body: s.body}.Event()
	if event.Kind == events.Gap && event.Reason == reasonLost {
		place.Delivery -= event.Last - event.First + 1
	}
	return place, err
}

// forgetOldLoss spares a new queue the gap, unless the loss is so recent that it may have taken the queue itself.
func (q *Queue) forgetOldLoss(ctx context.Context) error {
	loss, lost := q.store.LastLoss()
	if !lost {
		return nil
	}
	runTime, err := q.store.RunTime(ctx)
	if runTime > loss.RunTime {
		q.Loss.Epoch = loss.Epoch
	}
	return err
}

// passGivenUp puts a gap where a spill disk's events were. It takes the last of their
// numbers, so that no number changes, whatever has been offered beyond it.
func (q *Queue) passGivenUp(ctx context.Context, from Cursor, through int64, now time.Time) error {
	lost, err := q.Filters.count(ctx, q.log, from.Seq, through)
	if err != nil {
		return err
	}
	gap, err := q.gap(from.Delivery+lost, from.Seq+1, through, reasonGivenUp, now)
	if err != nil {
		return err
	}
	next := q.progress
	next.Dropped += min(lost, max(0, gap.delivery-q.Accepted.Delivery))
	return q.save(ctx, next, gap)
}
