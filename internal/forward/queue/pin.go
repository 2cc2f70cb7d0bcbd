package queue

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"shelfd/events"
	"shelfd/internal/forward/send"
	"shelfd/store"
)

// pin fixes what one delivery number carries. It stands for the events from first to last.
type pin struct {
	delivery, first, last int64
	body                  []byte
}

func (p pin) cursor() Cursor { return Cursor{Seq: p.last, Delivery: p.delivery} }

func (p pin) message() (send.Message, error) {
	event, err := store.Record{Body: p.body}.Event()
	record := store.Record{
		Seq: event.Seq, ID: event.ID, Site: event.Site, Time: event.Time.String(), Kind: event.Kind,
		Shelf: event.Shelf, Tag: event.Tag, Quantity: event.Quantity, Body: p.body,
	}
	if event.Product != nil {
		record.GTIN = event.Product.GTIN
	}
	return send.Message{Record: record, Delivery: p.delivery}, err
}

// The reasons that a gap gives.
const (
	reasonOverflow = "max_backlog"
	reasonSkipped  = "skipped"
	reasonPruned   = "not_kept"
)

func (q *Queue) gap(delivery, first, last int64, reason string, now time.Time) (pin, error) {
	body, err := json.Marshal(events.Event{
		ID: fmt.Sprintf("%s-gap-%d-%d", q.store.Epoch(), first, last), Site: q.store.Site(), Seq: last,
		Time: events.Time{Time: now}, Kind: events.Gap,
		Destination: q.options.Name, First: first, Last: last, Reason: reason,
	})
	return pin{delivery: delivery, first: first, last: last, body: body}, err
}

func (q *Queue) writePin(tx *store.Tx, p pin) error {
	_, err := tx.Exec(`INSERT OR REPLACE INTO pinned_messages VALUES (?, ?, ?, ?, ?)`, q.options.Name, p.delivery, p.first, p.last, string(p.body))
	return err
}

// findPin gives the first pin that the end of a query selects, or the zero pin.
func (q *Queue) findPin(ctx context.Context, selection string, args ...any) (pin, error) {
	found, err := store.All(ctx, q.store, `SELECT delivery, first, last, body FROM pinned_messages WHERE destination = ? `+selection+` LIMIT 1`,
		func(rows *sql.Rows, p *pin) error { return rows.Scan(&p.delivery, &p.first, &p.last, &p.body) },
		append([]any{q.options.Name}, args...)...)
	if len(found) == 0 {
		return pin{}, err
	}
	return found[0], nil
}

func (q *Queue) pinAfter(ctx context.Context, delivery int64) (pin, error) {
	return q.findPin(ctx, `AND delivery > ? ORDER BY delivery`, delivery)
}

func (q *Queue) newestPin(ctx context.Context) (pin, error) {
	return q.findPin(ctx, `ORDER BY delivery DESC`)
}
