package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"shelfd/events"
	"shelfd/internal/plumbing/sqlrows"
)

// maxPageBytes ends a page of records early, so that large events cannot fill memory.
const maxPageBytes = 4 << 20

// ErrNotKept means that an id names no event of this archive, or one long pruned.
var ErrNotKept = errors.New("the event is not in the archive")

// Record is a stored event: its columns, and the whole of it as JSON.
type Record struct {
	Seq      int64
	ID, Site string
	// Time is in events.TimeLayout.
	Time             string
	Kind             events.Kind
	Shelf, Tag, GTIN string
	Quantity         int
	Body             json.RawMessage
}

// Event decodes the record's body.
func (r Record) Event() (events.Event, error) {
	var event events.Event
	if err := json.Unmarshal(r.Body, &event); err != nil {
		return event, fmt.Errorf("decode event %s: %w", r.ID, err)
	}
	return event, nil
}

// Append adds events to the log, and sets each one's ID, Site and Seq.
func (tx *Tx) Append(batch []events.Event) error {
	for chunk := range slices.Chunk(batch, sqlrows.BatchRows) {
		insert := sqlrows.NewBatch(`INSERT INTO log VALUES ROWS`)
		for i := range chunk {
			if err := tx.addRow(insert, &chunk[i], tx.head+1+int64(i)); err != nil {
				return err
			}
		}
		if err := insert.Exec(tx); err != nil {
			return err
		}
		tx.head += int64(len(chunk))
	}
	return nil
}

// addRow stamps an event, and adds its row to insert.
func (tx *Tx) addRow(insert *sqlrows.Batch, event *events.Event, seq int64) error {
	s := tx.writer.store
	event.Seq = seq
	event.Site = s.site
	event.ID = s.epoch + "-" + strconv.FormatInt(seq, 10)
	body, err := json.Marshal(event)
	if err != nil {
		return fmt.Errorf("encode a %s event: %w", event.Kind, err)
	}
	var base int64
	if event.Kind == events.StockCount {
		if body, base, err = tx.packCount(seq, event.Shelf, body); err != nil {
			return err
		}
	}
	var gtin string
	if event.Product != nil {
		gtin = event.Product.GTIN
	}
	insert.Add(seq, event.ID, event.Site, event.Time.String(), string(event.Kind),
		sqlrows.OrNull(event.Shelf), sqlrows.OrNull(event.Tag), sqlrows.OrNull(gtin),
		sqlrows.OrNull(int64(event.Quantity)), string(body), sqlrows.OrNull(base))
	return nil
}

const selectRecords = `SELECT seq, id, site, time, kind,
	ifnull(shelf, ''), ifnull(tag, ''), ifnull(gtin, ''), ifnull(quantity, 0), body FROM whole_log `

func scanRecord(rows *sql.Rows, r *Record) error {
	return rows.Scan(&r.Seq, &r.ID, &r.Site, &r.Time, (*string)(&r.Kind),
		&r.Shelf, &r.Tag, &r.GTIN, &r.Quantity, (*[]byte)(&r.Body))
}

// After gives up to limit records that follow seq, oldest first. A page of large events may be shorter.
func (s *Store) After(ctx context.Context, seq int64, limit int) ([]Record, error) {
	// Without the +, SQLite compiles the statement again for each limit.
	return page(s.records(ctx, `WHERE seq > ? AND seq <= ? ORDER BY seq LIMIT +?`, seq, s.Head(), limit))
}

// Before gives up to limit records that precede seq, newest first.
func (s *Store) Before(ctx context.Context, seq int64, limit int) ([]Record, error) {
	return page(s.records(ctx, `WHERE seq < ? AND seq <= ? ORDER BY seq DESC LIMIT ?`, seq, s.Head(), limit))
}

// At gives the records with these seqs that are still kept, newest first.
func (s *Store) At(ctx context.Context, seqs []int64) ([]Record, error) {
	const where = `WHERE seq` + sqlrows.InList + ` ORDER BY seq DESC`
	return All(ctx, s, selectRecords+where, scanRecord, sqlrows.JSONList(seqs))
}

func (s *Store) records(ctx context.Context, where string, args ...any) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		fail := func(err error) { yield(Record{}, fmt.Errorf("read the log: %w", s.noteDamage(err))) }
		rows, err := s.pool(ctx).often.QueryContext(ctx, selectRecords+where, args...)
		if err != nil {
			fail(err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			var record Record
			if err := scanRecord(rows, &record); err != nil {
				fail(err)
				return
			}
			if !yield(record, nil) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			fail(err)
		}
	}
}

// page collects records up to maxPageBytes.
func page(records iter.Seq2[Record, error]) ([]Record, error) {
	var collected []Record
	size := 0
	for record, err := range records {
		if err != nil {
			return nil, err
		}
		collected = append(collected, record)
		size += len(record.Body)
		if size >= maxPageBytes {
			break
		}
	}
	return collected, nil
}

// SeqOf gives the seq of the event with this id, or ErrNotKept.
func (s *Store) SeqOf(ctx context.Context, id string) (int64, error) {
	_, number, _ := strings.Cut(id, "-")
	seq, err := strconv.ParseInt(number, 10, 64)
	if err != nil {
		return 0, ErrNotKept
	}
	err = s.reads.QueryRowContext(ctx, `SELECT seq FROM log WHERE seq = ? AND id = ?`, seq, id).Scan(&seq)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, ErrNotKept
	}
	return seq, err
}

const selectOldest = `SELECT ifnull(min(seq), 1) FROM log`

// Oldest is the seq of the oldest event kept, or Head plus one if there is none.
func (s *Store) Oldest(ctx context.Context) (seq int64, err error) {
	err = s.reads.QueryRowContext(ctx, selectOldest).Scan(&seq)
	return seq, err
}

// Oldest is Store.Oldest within a Write, during which nothing is pruned.
func (tx *Tx) Oldest() (seq int64, err error) {
	err = tx.QueryRow(selectOldest).Scan(&seq)
	return seq, err
}
