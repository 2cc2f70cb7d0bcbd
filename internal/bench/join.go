package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"shelfd/events"
	"shelfd/internal/catalog/lookup"
	"shelfd/internal/config"
	"shelfd/internal/remotedb"
	"shelfd/store"
)

// joinLookup needs no table. It takes 10 ms, which puts the formulas' knee inside the sweep even on loopback.
const joinLookup = `SELECT 'Article ' || CAST(:gtin AS text) AS name FROM pg_sleep(0.01)`

// joinTime is the paper's formula for n tuples that arrive every interval, where one call takes call.
func joinTime(calling lookup.Calling, n int, interval, call time.Duration) time.Duration {
	if calling == lookup.Synchronous && interval <= call {
		return time.Duration(n) * call
	}
	return time.Duration(n-1)*interval + call
}

// CheckPostgres refuses an address that Join could not use.
func CheckPostgres(url string) error {
	if (config.Destination{URL: config.URL(url)}).Link() != config.LinkPostgres {
		return errors.New("join needs a PostgreSQL to call; give --postgres postgres://user:password@host/database")
	}
	_, err := remotedb.Parse(url)
	return err
}

// Join measures the three ways of calling a database, beside the paper's formulas.
func (b *Bench) Join(ctx context.Context) error {
	table := &Table{
		Name: "join", Title: fmt.Sprintf("Joining %d tuples with PostgreSQL.", b.Plan.Tuples),
		Labels:  []string{"interval_ms", "calling"},
		Columns: []string{"total_ms", "formula_ms", "one_call_ms", "over_asynchronous_%", "out_of_order"},
		plots:   []plot{{name: "time", title: "Time to join all tuples against their interval", x: "interval_ms", series: "calling", y: "total_ms"}},
	}
	return b.withStore(func(archive *store.Store) error {
		c := &caller{joiner: lookup.New(archive, b.Log)}
		defer c.joiner.Close()
		c.joiner.Apply(config.Config{Lists: config.Lists{Sources: []config.Source{{Name: "bench", URL: config.URL(b.Postgres), Lookup: joinLookup, LookupTimeout: config.Duration{Duration: 10 * time.Second}}}}})
		return b.fill(ctx, func() error { return c.sweep(ctx, b.Plan, table) }, table)
	})
}

// caller asks for each product only once, so that the cache never answers.
type caller struct {
	joiner *lookup.Joiner
	asked  int
}

func (c *caller) sweep(ctx context.Context, plan Plan, table *Table) error {
	const samples = 20
	// The first calls open the connections.
	if _, _, err := c.stream(ctx, lookup.Asynchronous, 2*lookup.Window, 0); err != nil {
		return err
	}
	took, _, err := c.stream(ctx, lookup.Synchronous, samples, 0)
	if err != nil {
		return err
	}
	call := took / samples
	for _, interval := range plan.Intervals {
		unordered := math.NaN()
		for _, calling := range []lookup.Calling{lookup.Synchronous, lookup.Asynchronous, lookup.OrderedAsynchronous} {
			took, overtaken, err := c.stream(ctx, calling, plan.Tuples, interval)
			if err != nil {
				return err
			}
			table.add([]string{number(inMS(interval)), string(calling)},
				inMS(took), inMS(joinTime(calling, plan.Tuples, interval, call)), inMS(call), 100*(inMS(took)/unordered-1), float64(overtaken))
			if calling == lookup.Asynchronous {
				unordered = inMS(took)
			}
		}
	}
	return nil
}

// stream times from the first tuple's arrival to the last result, and counts the results that a later one overtook.
func (c *caller) stream(ctx context.Context, calling lookup.Calling, n int, interval time.Duration) (took time.Duration, overtaken int, err error) {
	var began time.Time
	var newest int64
	named := 0
	c.joiner.Stream(calling, func(yield func(events.Event) bool) {
		began = time.Now()
		for i := 0; i < n && ctx.Err() == nil; i++ {
			time.Sleep(time.Duration(i)*interval - time.Since(began))
			c.asked++
			if !yield(events.Event{Seq: int64(i), Kind: events.PickedUp, Product: productOf(c.asked * itemsOfProduct).Key.Product()}) {
				return
			}
		}
	}, func(event events.Event) {
		if event.Seq < newest {
			overtaken++
		}
		if event.Product.Name != "" {
			named++
		}
		took, newest = time.Since(began), max(newest, event.Seq)
	})
	if err = ctx.Err(); err == nil && named < n {
		err = fmt.Errorf("PostgreSQL answered %d of %d look-ups; check --postgres, and that it allows %d connections", named, n, lookup.Window)
	}
	return took, overtaken, err
}
