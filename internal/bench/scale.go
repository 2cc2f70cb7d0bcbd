package bench

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"shelfd/internal/app"
)

// Scale measures how costs follow the number of tags and of events, and what a resting store writes.
func (b *Bench) Scale(ctx context.Context) error {
	plan := b.Plan
	columns := []string{"few", "many", "ratio"}
	count := func(n int) string { return number(float64(n)) }
	tags := &Table{
		Name: "scale-tags", Labels: []string{"cost"}, Columns: columns,
		Title: fmt.Sprintf("Processor time with %s and %s tags, through the built-in broker, one read a message.",
			count(plan.BrokerTags[0]), count(plan.BrokerTags[1])),
	}
	log := &Table{
		Name: "scale-events", Labels: []string{"time"}, Columns: columns,
		Title: fmt.Sprintf("Answers with %s and %s events in one year.", count(plan.Events[0]), count(plan.Events[1])),
	}
	rest := &Table{
		Name: "rest", Labels: []string{"seconds"}, Columns: []string{"reads", "new_events", "bytes_written"},
		Title: "Disk writes while every item rests and is read once a second.",
	}
	histories, err := b.histories(ctx)
	if err != nil {
		return err
	}
	if err := b.fill(ctx, func() error { return b.scaleTags(ctx, tags) }, tags); err != nil {
		return err
	}
	if err := b.fill(ctx, func() error { return b.scaleEvents(ctx, histories, log) }, log); err != nil {
		return err
	}
	return b.fill(ctx, func() error {
		closed := newSimulation(plan.Tags)
		closed.noShoppers = true
		return b.withShop(ctx, closed, durable, func(s *shop) error { return s.rest(ctx, plan.Rest, rest) })
	}, rest)
}

func (b *Bench) histories(ctx context.Context) (dirs [2]string, err error) {
	parent := cmp.Or(b.Histories, b.scratch)
	err = os.MkdirAll(parent, 0o750)
	for i := 0; err == nil && i < len(dirs); i++ {
		dirs[i], err = b.history(ctx, parent, b.Plan.Events[i])
	}
	return dirs, err
}

func (b *Bench) scaleTags(ctx context.Context, table *Table) (err error) {
	var costs [2]float64
	for i, tags := range b.Plan.BrokerTags {
		if costs[i], err = b.readCost(ctx, tags); err != nil {
			return err
		}
	}
	table.add([]string{"us a read"}, costs[0], costs[1], costs[1]/costs[0])
	return nil
}

// question is what a page asks, as one or more requests.
type question struct {
	name  string
	paths []string
}

func questions() []question {
	report := func(days int) question {
		from := time.Now().AddDate(0, 0, 1-days).Format(time.DateOnly)
		return question{fmt.Sprintf("report of %d days, ms", days), []string{"/api/v1/reports?from=" + from}}
	}
	const item = 4321
	product := productOf(item)
	return []question{
		report(7), report(30), report(365),
		{"find a product and its history, ms", []string{
			"/api/v1/find?q=" + product.GTIN,
			"/api/v1/whereabouts?product=" + product.GTIN,
			"/api/v1/history?product=" + product.GTIN,
		}},
		{"find a tag and its history, ms", []string{"/api/v1/find?q=" + tagOf(item), "/api/v1/history?tag=" + tagOf(item)}},
	}
}

func (b *Bench) scaleEvents(ctx context.Context, histories [2]string, table *Table) (err error) {
	var times [2][]float64
	for i, dir := range histories {
		if times[i], err = b.timeAnswers(ctx, dir); err != nil {
			return err
		}
	}
	for i, q := range append([]question{{name: "start until the shelves show, ms"}}, questions()...) {
		table.add([]string{q.name}, times[0][i], times[1][i], times[1][i]/times[0][i])
	}
	return nil
}

// timeAnswers gives the time of the start, and then each question's median.
func (b *Bench) timeAnswers(ctx context.Context, dir string) (times []float64, err error) {
	const repeats = 9
	m := startMeter()
	a, err := b.openAppliance(ctx, scratchConfig(dir), app.Options{})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, a.close()) }()
	if err := a.serve(ctx); err != nil {
		return nil, err
	}
	_, err = a.get(ctx, "/api/v1/shelves")
	times = append(times, inMS(m.elapsed()))
	for _, q := range questions() {
		var samples []float64
		for range repeats {
			m := startMeter()
			for i := 0; err == nil && i < len(q.paths); i++ {
				_, err = a.get(ctx, q.paths[i])
			}
			samples = append(samples, inMS(m.elapsed()))
		}
		times = append(times, quantile(samples, 0.5))
	}
	return times, err
}

// rest first lets the writes that the tags' appearance caused come to an end.
func (s *shop) rest(ctx context.Context, length time.Duration, table *Table) error {
	s.sim.play(ctx, s.Pipeline, length)
	read := s.sim.read
	head := s.Store.Head()
	written := bytesWritten()
	s.sim.play(ctx, s.Pipeline, length)
	table.add([]string{number(length.Seconds())},
		float64(s.sim.read-read), float64(s.Store.Head()-head), bytesWritten()-written)
	return nil
}
