package bench

import (
	"context"
	"math"
	"strconv"
)

const (
	fullSpeed = "full speed"
	measured  = "measured"
	predicted = "predicted"
)

// archiveTables is the first paper's experiment.
type archiveTables struct{ sweep, paced, limits *Table }

func newArchiveTables() archiveTables {
	labels := []string{"input_per_s", "share_%", "mode"}
	columns := []string{"reads_per_s", "loss_%", "cpu_%", "p50_ms", "p99_ms", "model_p50_ms", "model_p99_ms", "unstored_rows"}
	sweep := func(name, column, title string, log bool) plot {
		return plot{name: name, title: title, x: "share_%", series: "mode", y: column, logX: true, logY: log}
	}
	return archiveTables{
		sweep: &Table{
			Name: "archive", Title: "Archive modes with input at full speed. Loss is against NA; CPU is of one core.",
			Labels: labels, Columns: columns,
			plots: []plot{
				sweep("throughput", "reads_per_s", "Input throughput against the archived share", true),
				sweep("latency", "p99_ms", "Latency at the 99th percentile against the archived share", true),
			},
		},
		paced: &Table{
			Name:    "archive-paced",
			Title:   "Archive modes with input at a fixed rate.",
			Labels:  labels,
			Columns: columns,
		},
		limits: &Table{
			Name: "archive-limits", Title: "The archive's limits, beside the model's prediction from a flush's and a row's cost.",
			Labels:  []string{"source"},
			Columns: []string{"flush_ms", "row_us", "single_rows_per_s", "bulk_rows_per_s", "bulk_over_single"},
		},
	}
}

// Archive measures the five modes on the paper's workload.
func (b *Bench) Archive(ctx context.Context) error {
	_, err := b.archive(ctx)
	return err
}

func (b *Bench) archive(ctx context.Context) (archiveTables, error) {
	t := newArchiveTables()
	ids := preloadTuples()
	return t, b.fill(ctx, func() error {
		m, err := b.measureLimits(ctx, t.limits, ids)
		if err != nil {
			return err
		}
		for _, l := range b.Plan.loads() {
			table := t.sweep
			if l.rate > 0 {
				table = t.paced
			}
			if err := b.compareModes(ctx, table, ids, l, m); err != nil {
				return err
			}
		}
		return nil
	}, t.sweep, t.paced, t.limits)
}

func (p Plan) loads() (loads []load) {
	for _, share := range p.Shares {
		loads = append(loads, load{selected: share, length: p.Burst})
	}
	for _, rate := range p.Rates {
		for _, share := range p.RateShares {
			loads = append(loads, load{selected: share, rate: rate, length: p.Paced})
		}
	}
	return loads
}

// measureLimits selects every tuple, so that the archive alone sets the pace.
func (b *Bench) measureLimits(ctx context.Context, table *Table, ids []uint16) (model, error) {
	m, err := b.fitModel(ctx)
	if err != nil {
		return m, err
	}
	single, err := b.runExperiment(ctx, ids, load{mode: modeSSS, selected: tupleIDs, length: b.Plan.Paced})
	if err != nil {
		return m, err
	}
	bulk, err := b.runExperiment(ctx, ids, load{mode: modeASBS, selected: tupleIDs, length: 2 * b.Plan.Paced})
	table.add([]string{measured}, m.flush*1e3, m.row*1e6,
		single.rowsPerSecond, bulk.rowsPerSecond, bulk.rowsPerSecond/single.rowsPerSecond)
	table.add([]string{predicted}, math.NaN(), math.NaN(),
		m.singleRowLimit(), m.bulkLimit(), m.bulkLimit()/m.singleRowLimit())
	return m, err
}

func (b *Bench) compareModes(ctx context.Context, table *Table, ids []uint16, l load, m model) error {
	input := fullSpeed
	if l.rate > 0 {
		input = strconv.Itoa(l.rate)
	}
	var without outcome
	for _, l.mode = range modes() {
		got, err := b.runExperiment(ctx, ids, l)
		if err != nil {
			return err
		}
		modelP50 := math.NaN()
		modelP99 := math.NaN()
		switch l.mode {
		case modeNA:
			without = got
		case modeASBS:
			// The prediction starts from what NA is offered, and uses nothing of this run.
			modelP50 = m.latency(without.rowsPerSecond, 0.5) * 1e3
			modelP99 = m.latency(without.rowsPerSecond, 0.99) * 1e3
		}
		table.add([]string{input, number(float64(l.selected) / 10), string(l.mode)},
			got.tuplesPerSecond, lossPercent(got.tuplesPerSecond, without.tuplesPerSecond), got.cpuPercent,
			quantile(got.latencies, 0.5), quantile(got.latencies, 0.99), modelP50, modelP99, float64(got.unstored))
	}
	return nil
}
