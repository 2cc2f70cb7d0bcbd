package bench

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/events/epc"
	"shelfd/internal/catalog/lookup"
	"shelfd/internal/config"
	"shelfd/internal/pipeline"
	"shelfd/internal/remotedb"
	"shelfd/store"
)

// calling is one of the paper's ways to call a source.
type calling string

const (
	// synchronous ends each look-up before it starts the next.
	synchronous calling = "synchronous"
	// asynchronous overlaps look-ups, and lets each tuple go as soon as it has its answer.
	asynchronous calling = "asynchronous"
	// ordered is the appliance's pipeline, which overlaps look-ups and holds each answer until its turn.
	ordered calling = "ordered"
)

// joinLookup needs no table. It takes 10 ms, which puts the formulas' knee inside the sweep even on loopback.
const joinLookup = `SELECT 'Article ' || CAST(:gtin AS text) AS name FROM pg_sleep(0.01)`

// joinTime is the paper's formula for n tuples that arrive every interval, where one call takes call.
func joinTime(way calling, n int, interval, call time.Duration) time.Duration {
	if way == synchronous && interval <= call {
		return time.Duration(n) * call
	}
	return time.Duration(n-1)*interval + call
}

// CheckPostgres refuses an address that Join could not use.
func CheckPostgres(url string) error {
	if remotedb.DialectOf(url) != remotedb.Postgres {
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
		plots: []plot{{
			name: "time", title: "Time to join all tuples against their interval",
			x: "interval_ms", series: "calling", y: "total_ms",
		}},
	}
	source := config.Source{
		Name: "bench", URL: config.URL(b.Postgres), Lookup: joinLookup,
		LookupTimeout: config.Duration{Duration: 10 * time.Second},
	}
	return b.withStore(func(archive *store.Store) (err error) {
		c := &caller{joiner: lookup.New(archive, b.Log)}
		defer c.joiner.Close()
		c.joiner.Apply(config.Config{Lists: config.Lists{Sources: []config.Source{source}}})
		c.pipeline, err = pipeline.Open(ctx, pipeline.Options{
			Store: archive, Joiner: c.joiner, Log: b.Log, Clock: pipeline.MachineClock(),
			Settings: events.Settings{KeyOf: archive.TagProduct},
		})
		if err != nil {
			return err
		}
		c.pipeline.AddPreview(c.output)
		err = b.fill(ctx, func() error { return c.sweep(ctx, b.Plan, table) }, table)
		return errors.Join(err, c.pipeline.Close())
	})
}

// caller asks for each product only once, so that the cache never answers.
type caller struct {
	joiner   *lookup.Joiner
	pipeline *pipeline.Pipeline
	asked    int

	mutex sync.Mutex
	// joined holds the tags of the named tuples, in the order in which they came out.
	joined     []string
	lastOutput time.Time
}

func (c *caller) sweep(ctx context.Context, plan Plan, table *Table) error {
	const samples = 20
	// The first calls open the connections.
	if _, err := c.stream(ctx, asynchronous, 2*lookup.Window, 0); err != nil {
		return err
	}
	took, err := c.stream(ctx, synchronous, samples, 0)
	if err != nil {
		return err
	}
	call := took / samples
	for _, interval := range plan.Intervals {
		unordered := math.NaN()
		for _, way := range []calling{synchronous, asynchronous, ordered} {
			took, err := c.stream(ctx, way, plan.Tuples, interval)
			if err != nil {
				return err
			}
			formula := joinTime(way, plan.Tuples, interval, call)
			table.add([]string{number(inMS(interval)), string(way)},
				inMS(took), inMS(formula), inMS(call), 100*(inMS(took)/unordered-1), float64(overtaken(c.joined)))
			if way == asynchronous {
				unordered = inMS(took)
			}
		}
	}
	return nil
}

// stream times n tuples, from the first one's arrival to the last result.
func (c *caller) stream(ctx context.Context, way calling, n int, interval time.Duration) (time.Duration, error) {
	c.joined = nil
	var calls sync.WaitGroup
	began := time.Now()
	for i := 0; i < n && ctx.Err() == nil; i++ {
		time.Sleep(time.Duration(i)*interval - time.Since(began))
		c.asked++
		tag := tagOf(c.asked * itemsOfProduct)
		switch way {
		case synchronous:
			c.join(tag)
		case asynchronous:
			calls.Go(func() { c.join(tag) })
		case ordered:
			c.pipeline.Submit(events.Report{Reader: tupleReader, Reads: []events.Read{{Kind: events.ReadTap, Tag: tag}}})
		}
	}
	calls.Wait()
	if err := errors.Join(ctx.Err(), c.pipeline.Flush(ctx)); err != nil {
		return 0, err
	}
	if len(c.joined) < n {
		return 0, fmt.Errorf("PostgreSQL answered %d of %d look-ups; check --postgres, and that it allows %d connections",
			len(c.joined), n, lookup.Window)
	}
	return c.lastOutput.Sub(began), nil
}

// join looks one tuple up with no pipeline around it.
func (c *caller) join(tag string) {
	batch := []events.Event{{Kind: events.Scanned, Tag: tag, Product: events.ProductKey(epc.GTINOf(tag)).Product()}}
	wait := c.joiner.Join(time.Now(), batch)
	wait()
	c.output(batch)
}

func (c *caller) output(batch []events.Event) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, event := range batch {
		if event.Kind == events.Scanned && event.Product.Name != "" {
			c.joined = append(c.joined, event.Tag)
			c.lastOutput = time.Now()
		}
	}
}

// overtaken counts the tuples that came out after a later one. A later tuple has a greater tag.
func overtaken(tags []string) (count int) {
	for i, tag := range tags {
		if tag < slices.Max(tags[:i+1]) {
			count++
		}
	}
	return count
}
