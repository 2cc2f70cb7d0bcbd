package reports

import (
	"context"
	"time"

	"shelfd/internal/catalog/lookup"
	"shelfd/internal/plumbing/sqlrows"
	"shelfd/store"
)

// commit stores a batch together with its position, and says how long it held the writer.
func (s *Service) commit(ctx context.Context, writes []*sqlrows.Batch, last int64) (took time.Duration, err error) {
	err = s.store.Write(ctx, func(tx *store.Tx) error {
		began := time.Now()
		for _, write := range writes {
			if err := write.Exec(tx); err != nil {
				return err
			}
		}
		took = time.Since(began)
		return tx.SetPosition(follower, last)
	})
	return took, err
}

// writes lists what the batch changed. It is built before the writer is asked for.
func (f *fold) writes() []*sqlrows.Batch {
	index := sqlrows.NewBatch(`INSERT OR IGNORE INTO history VALUES ROWS`)
	for _, entry := range f.history {
		index.Add(blockOf(entry.seq), entry.subject, entry.seq)
	}
	return append(append(f.sumWrites(), f.stateWrites()...), index)
}

func (f *fold) sumWrites() []*sqlrows.Batch {
	totals := sqlrows.NewBatch(`INSERT INTO report_totals VALUES ROWS ON CONFLICT DO UPDATE SET
		picked_up = picked_up + excluded.picked_up, holds = holds + excluded.holds, held_ms = held_ms + excluded.held_ms,
		sold = sold + excluded.sold, returned = returned + excluded.returned, out_ms = out_ms + excluded.out_ms`)
	for at, sum := range f.totals {
		if sum != (Figures{}) {
			totals.Add(string(at.dimension), int64(at.period), at.key, sum.PickedUp, sum.Holds, sum.HeldMS, sum.Sold, sum.Returned, sum.OutMS)
		}
	}
	pairs := sqlrows.NewBatch(`INSERT INTO report_pairs VALUES ROWS ON CONFLICT DO UPDATE SET
		visits = visits + excluded.visits, a_wins = a_wins + excluded.a_wins, b_wins = b_wins + excluded.b_wins`)
	for at, sum := range f.pairs {
		pairs.Add(int64(at.period), string(at.a), string(at.b), sum.visits, sum.aWins, sum.bWins)
	}
	return []*sqlrows.Batch{totals, pairs, lookup.KeepNames(f.names), f.filingWrites()}
}

func (f *fold) stateWrites() []*sqlrows.Batch {
	lifted := sqlrows.NewBatch(`REPLACE INTO report_lifted VALUES ROWS`)
	ended := sqlrows.NewBatch(`DELETE FROM report_lifted WHERE tag IN (VALUES ROWS)`)
	for tag := range f.lifted.changed {
		if at, open := f.lifted.values[tag]; open {
			lifted.Add(tag, at.time.UnixMilli(), string(at.product), at.shelf, at.quantity)
		} else {
			ended.Add(tag)
		}
	}
	shelves := sqlrows.NewBatch(`REPLACE INTO report_shelves VALUES ROWS`)
	for shelf := range f.shelves.changed {
		shelves.Add(shelf, sqlrows.JSONList(f.shelves.values[shelf]))
	}
	stocks := sqlrows.NewBatch(`REPLACE INTO report_stock VALUES ROWS`)
	for product := range f.stock.changed {
		now := f.stock.values[product]
		stocks.Add(string(product), now.shelves, now.since.UnixMilli())
	}
	return []*sqlrows.Batch{lifted, ended, shelves, stocks}
}
