package queue

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"time"

	"shelfd/internal/forward/send"
	"shelfd/internal/forward/spill"
	"shelfd/store"
)

// A batch ends at MaxBatch messages, or with the message that passes maxBatchBytes.
const (
	MaxBatch      = 500
	maxBatchBytes = 512 << 10
)

var errPruned = errors.New("events that the queue needs are no longer in the archive")

// Batch is the messages that come next. It may be empty and still move on, past events that are not wanted.
type Batch struct {
	Messages   []send.Message
	Start, End Cursor
	size       int
}

func (b *Batch) add(message send.Message) {
	b.Messages = append(b.Messages, message)
	b.size += len(message.Body)
	b.End = Cursor{Seq: message.Seq, Delivery: message.Delivery}
}

func (b *Batch) full(limit int) bool { return len(b.Messages) >= limit || b.size >= maxBatchBytes }

// Through cuts the batch after a seq.
func (b Batch) Through(seq int64) Batch {
	if seq >= b.End.Seq {
		return b
	}
	if cut := slices.IndexFunc(b.Messages, func(m send.Message) bool { return m.Seq > seq }); cut >= 0 {
		b.End.Delivery = b.Messages[cut].Delivery - 1
		b.Messages = b.Messages[:cut]
	}
	b.End.Seq = max(seq, b.Start.Seq)
	return b
}

// Next gives up to limit messages that follow those sent. After a failure it
// gives no new ones, since each message offered must outlast an overflow.
func (q *Queue) Next(ctx context.Context, limit int, now time.Time) (Batch, error) {
	defer q.publish()
	most := max(1, q.options.MaxBacklog/10)
	if unanswered := q.offered.Delivery - q.Sent.Delivery; unanswered > 0 {
		most = min(most, unanswered)
	}
	for {
		batch, err := q.read(ctx, q.log.Records, q.Sent, int(min(int64(limit), most)))
		switch lost, givenUp := errors.AsType[spill.GivenUp](err); {
		case givenUp:
			err = q.passGivenUp(ctx, batch.End, lost.Through, now)
		case errors.Is(err, errPruned):
			err = q.passPruned(ctx, now)
		default:
			return batch, err
		}
		if err != nil {
			return Batch{}, err
		}
	}
}

// source is one of the ways to read a spill.Log.
type source func(context.Context, store.Span) iter.Seq2[store.Record, error]

func (q *Queue) read(ctx context.Context, records source, from Cursor, limit int) (Batch, error) {
	batch := Batch{Start: from, End: from}
	for !batch.full(limit) {
		next, err := q.storedAfter(ctx, batch.End.Delivery)
		if err != nil {
			return batch, err
		}
		if !next.exists() {
			return batch, q.readLog(ctx, records, &batch, q.store.Head(), limit)
		}
		if next.delivery > batch.End.Delivery+1 && batch.End.Seq < next.first-1 {
			return batch, q.readLog(ctx, records, &batch, next.first-1, limit)
		}
		message, err := next.message()
		if err != nil {
			return batch, err
		}
		batch.add(message)
	}
	return batch, nil
}

// readLog extends the batch by one query's worth of the log.
func (q *Queue) readLog(ctx context.Context, records source, batch *Batch, through int64, limit int) error {
	span := q.Filters.firstSpan(batch.End.Seq, through)
	if span.After >= span.Through {
		return nil
	}
	// What was read before a disk failed goes first.
	if err := readSpan(records(ctx, span), batch, span, limit); err != nil && len(batch.Messages) == 0 {
		return fmt.Errorf("read the log: %w", err)
	}
	oldest, err := q.log.Oldest(ctx)
	if err != nil || oldest <= span.After+1 {
		return err
	}
	// The span had lost its start. The stored messages read before it are whole, so they go first.
	*batch = batch.Through(span.After)
	if len(batch.Messages) == 0 {
		return errPruned
	}
	return nil
}

func readSpan(records iter.Seq2[store.Record, error], batch *Batch, span store.Span, limit int) error {
	for record, err := range records {
		if err != nil {
			return err
		}
		batch.add(send.Message{Record: record, Delivery: batch.End.Delivery + 1})
		if batch.full(limit) {
			return nil
		}
	}
	batch.End.Seq = span.Through
	return nil
}
