package bench

import (
	"context"
	"time"

	"shelfd/events"
	"shelfd/internal/pipeline"
	"shelfd/store"
)

// model predicts group commit from two costs, in seconds: a commit of n rows takes flush + n*row.
type model struct{ flush, row float64 }

// singleRowLimit is in rows a second.
func (m model) singleRowLimit() float64 { return 1 / (m.flush + m.row) }

// bulkLimit is in rows a second. The commit under way and the rows that wait share one
// bounded buffer, so at the limit two commits in a row store one buffer between them.
func (m model) bulkLimit() float64 {
	return pipeline.MaxUnstored / (2*m.flush + pipeline.MaxUnstored*m.row)
}

// latency is the quantile q of the time from input to disk, when rate rows arrive a second.
func (m model) latency(rate, q float64) float64 {
	if rate >= m.bulkLimit() {
		return pipeline.MaxUnstored / m.bulkLimit()
	}
	// A busy writer's commit holds what arrived during the one before.
	commit := max(m.flush+m.row, m.flush/(1-rate*m.row))
	// A row that finds the writer busy first waits out the rest of that commit.
	busy := min(1, rate/m.singleRowLimit())
	return commit * (1 + max(0, 1-(1-q)/busy))
}

// fitModel times small and large commits on the archive alone, with no pipeline.
func (b *Bench) fitModel(ctx context.Context) (m model, err error) {
	const manyRows = 2000
	err = b.withStore(func(archive *store.Store) error {
		one, err := commitTime(ctx, archive, 1, b.Plan.Burst/2)
		if err != nil {
			return err
		}
		many, err := commitTime(ctx, archive, manyRows, b.Plan.Burst/2)
		m.row = max(0, many-one) / (manyRows - 1)
		m.flush = one - m.row
		return err
	})
	return m, err
}

// commitTime is a mean, because the occasional checkpoint is part of the cost.
func commitTime(ctx context.Context, archive *store.Store, rows int, length time.Duration) (seconds float64, err error) {
	const leastCommits = 3
	batch := make([]events.Event, rows)
	for i := range batch {
		batch[i] = events.Event{
			Time:     events.Time{Time: time.Now()},
			Kind:     events.Scanned,
			Tag:      tagOf(i),
			Shelf:    tupleReader + "/2",
			Quantity: 1,
		}
	}
	m := startMeter()
	commits := 0
	for ; err == nil && (commits < leastCommits || m.elapsed() < length); commits++ {
		err = archive.Write(ctx, func(tx *store.Tx) error { return tx.Append(batch) })
	}
	return 1 / m.perSecond(commits), err
}

func (b *Bench) withStore(work func(*store.Store) error) error {
	return b.inFolder(func(dir string) error {
		archive, err := store.Open(dir, store.Options{Site: "store", FlushDelay: b.FlushDelay})
		if err != nil {
			return err
		}
		defer archive.Close()
		return work(archive)
	})
}
