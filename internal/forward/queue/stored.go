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

// storedMessage is a row of pinned_messages: what one delivery number carries, where counting along
// the log cannot say. It stands for the events from first to last.
type storedMessage struct {
	delivery, first, last int64
	body                  []byte
}

func (s storedMessage) exists() bool { return s.body != nil }

func (s storedMessage) cursor() Cursor { return Cursor{Seq: s.last, Delivery: s.delivery} }

func (s storedMessage) message() (send.Message, error) {
	event, err := store.Record{Body: s.body}.Event()
	if err != nil {
		return send.Message{}, err
	}
	record := store.Record{
		Seq: event.Seq, ID: event.ID, Site: event.Site, Time: event.Time.String(), Kind: event.Kind,
		Shelf: event.Shelf, Tag: event.Tag, Quantity: event.Quantity, Body: s.body,
	}
	if event.Product != nil {
		record.GTIN = event.Product.GTIN
	}
	return send.Message{Record: record, Delivery: s.delivery}, nil
}

// The reasons that a gap gives.
const (
	reasonOverflow = "max_backlog"
	reasonSkipped  = "skipped"
	reasonPruned   = "not_kept"
	reasonLost     = "lost"
	reasonGivenUp  = "disk_given_up"
)

func (q *Queue) gap(delivery, first, last int64, reason string, now time.Time) (storedMessage, error) {
	body, err := json.Marshal(events.Event{
		ID: fmt.Sprintf("%s-gap-%d-%d", q.store.Epoch(), first, last), Site: q.store.Site(), Seq: last,
		Time: events.Time{Time: now}, Kind: events.Gap,
		Destination: q.options.Name, First: first, Last: last, Reason: reason,
	})
	return storedMessage{delivery: delivery, first: first, last: last, body: body}, err
}

func (q *Queue) writeStored(tx *store.Tx, s storedMessage) error {
	_, err := tx.Exec(`INSERT OR REPLACE INTO pinned_messages VALUES (?, ?, ?, ?, ?)`,
		q.options.Name, s.delivery, s.first, s.last, string(s.body))
	return err
}

// findStored gives the first message that the end of a query selects, or one that does not exist.
func (q *Queue) findStored(ctx context.Context, selection string, args ...any) (storedMessage, error) {
	query := `SELECT delivery, first, last, body FROM pinned_messages WHERE destination = ? ` + selection + ` LIMIT 1`
	scan := func(rows *sql.Rows, s *storedMessage) error {
		return rows.Scan(&s.delivery, &s.first, &s.last, &s.body)
	}
	found, err := store.All(ctx, q.store, query, scan, append([]any{q.options.Name}, args...)...)
	if len(found) == 0 {
		return storedMessage{}, err
	}
	return found[0], nil
}

func (q *Queue) storedAfter(ctx context.Context, delivery int64) (storedMessage, error) {
	return q.findStored(ctx, `AND delivery > ? ORDER BY delivery`, delivery)
}

func (q *Queue) newestStored(ctx context.Context) (storedMessage, error) {
	return q.findStored(ctx, `ORDER BY delivery DESC`)
}
