package reports

import (
	"context"
	"strings"
	"time"

	"shelfd/store"
)

// rowsPerStatement is where inserting more rows at once stops paying.
const rowsPerStatement = 50

// bulk is a statement with the rows to run it on. ROWS in it stands for their placeholders.
type bulk struct {
	statement string
	width     int
	args      []any
}

func (b *bulk) add(row ...any) { b.width, b.args = len(row), append(b.args, row...) }

// run uses only two lengths of statement, so that both stay prepared.
func (b *bulk) run(tx *store.Tx) error {
	if len(b.args) == 0 {
		return nil
	}
	row := "(?" + strings.Repeat(",?", b.width-1) + ")"
	args := b.args
	for _, rows := range []int{rowsPerStatement, 1} {
		statement := strings.Replace(b.statement, "ROWS", row+strings.Repeat(","+row, rows-1), 1)
		for size := rows * b.width; len(args) >= size; args = args[size:] {
			if _, err := tx.Exec(statement, args[:size]...); err != nil {
				return err
			}
		}
	}
	return nil
}

// commit stores a batch together with its position, and says how long it held the writer.
func (s *Service) commit(ctx context.Context, writes []*bulk, last int64) (took time.Duration, err error) {
	err = s.store.Write(ctx, func(tx *store.Tx) error {
		began := time.Now()
		for _, write := range writes {
			if err := write.run(tx); err != nil {
				return err
			}
		}
		took = time.Since(began)
		return tx.SetPosition(follower, last)
	})
	return took, err
}

// writes lists what the batch changed. It is built before the writer is asked for.
func (f *fold) writes() []*bulk {
	index := &bulk{statement: `INSERT OR IGNORE INTO history VALUES ROWS`}
	for _, entry := range f.history {
		index.add(blockOf(entry.seq), entry.subject, entry.seq)
	}
	return append(append(f.sumWrites(), f.stateWrites()...), index)
}

func (f *fold) sumWrites() []*bulk {
	totals := &bulk{statement: `INSERT INTO report_totals VALUES ROWS ON CONFLICT DO UPDATE SET
		picked_up = picked_up + excluded.picked_up, holds = holds + excluded.holds, held_ms = held_ms + excluded.held_ms,
		sold = sold + excluded.sold, returned = returned + excluded.returned, out_ms = out_ms + excluded.out_ms`}
	for at, sum := range f.totals {
		if sum != (Figures{}) {
			totals.add(string(at.dimension), int64(at.period), at.key, sum.PickedUp, sum.Holds, sum.HeldMS, sum.Sold, sum.Returned, sum.OutMS)
		}
	}
	pairs := &bulk{statement: `INSERT INTO report_pairs VALUES ROWS ON CONFLICT DO UPDATE SET
		visits = visits + excluded.visits, a_wins = a_wins + excluded.a_wins, b_wins = b_wins + excluded.b_wins`}
	for at, sum := range f.pairs {
		pairs.add(int64(at.period), string(at.a), string(at.b), sum.visits, sum.aWins, sum.bWins)
	}
	names := &bulk{statement: `INSERT INTO report_names VALUES ROWS ON CONFLICT DO UPDATE SET
		name = excluded.name, variant = excluded.variant WHERE (name, variant) != (excluded.name, excluded.variant)`}
	for key, known := range f.names {
		names.add(string(key), known.name, known.variant)
	}
	return []*bulk{totals, pairs, names}
}

func (f *fold) stateWrites() []*bulk {
	lifted := &bulk{statement: `REPLACE INTO report_lifted VALUES ROWS`}
	ended := &bulk{statement: `DELETE FROM report_lifted WHERE tag IN (VALUES ROWS)`}
	for tag := range f.lifted.changed {
		if at, open := f.lifted.values[tag]; open {
			lifted.add(tag, at.time.UnixMilli(), string(at.product), at.shelf, at.quantity)
		} else {
			ended.add(tag)
		}
	}
	shelves := &bulk{statement: `REPLACE INTO report_shelves VALUES ROWS`}
	for shelf := range f.shelves.changed {
		shelves.add(shelf, jsonList(f.shelves.values[shelf]))
	}
	stocks := &bulk{statement: `REPLACE INTO report_stock VALUES ROWS`}
	for product := range f.stock.changed {
		now := f.stock.values[product]
		stocks.add(string(product), now.shelves, now.since.UnixMilli())
	}
	return []*bulk{lifted, ended, shelves, stocks}
}
