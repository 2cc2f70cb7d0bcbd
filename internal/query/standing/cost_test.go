//go:build unix

package standing

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

// cpuTime is the process's, which other programs on the machine disturb less than the wall's.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	require.NoError(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

func (r *rig) timeRound(b *testing.B) time.Duration {
	start := cpuTime(b)
	require.NoError(b, r.runner.round(b.Context()))
	return cpuTime(b) - start
}

// steadyWindow keeps a query's longest window at one size: as an event comes, another leaves.
type steadyWindow struct {
	*rig
	kinds []string
	gap   time.Duration
	made  int
	spent time.Duration
}

func newSteadyWindow(b *testing.B, sql string, size int) *steadyWindow {
	w := &steadyWindow{rig: newRig(b, sql)}
	catalogue := make([]events.Product, 5000)
	for n := range catalogue {
		catalogue[n] = events.Product{SKU: fmt.Sprint(n), Name: "Tea", Price: "3.00"}
	}
	_, err := w.store.AddProducts(b.Context(), catalogue...)
	require.NoError(b, err)
	first := w.runner.machine.plan.windows[0]
	w.kinds = first.kinds[:min(2, len(first.kinds))]
	w.gap = first.span / time.Duration(size)
	past := make([]events.Event, size)
	for i := range past {
		past[i] = w.next()
	}
	appendEvents(b, w.store, past...)
	w.crash()
	w.timeRound(b)
	require.InEpsilon(b, size, len(w.runner.machine.windows[0].held), 0.01)
	return w
}

func (w *steadyWindow) next() events.Event {
	item := w.made / len(w.kinds) % 2000
	product := events.SKUKey(fmt.Sprint(item % 200)).Product()
	event := events.Event{
		Time: events.Time{Time: w.pass(w.gap).now.Wall}, Kind: events.Kind(w.kinds[w.made%len(w.kinds)]),
		Shelf: fmt.Sprint(item % 20), Tag: fmt.Sprint(item), Reader: "r", Product: product,
	}
	if event.Kind == events.StockCount {
		event.Counts = []events.Count{{Product: product, Quantity: 9}}
	}
	w.made++
	return event
}

// BenchmarkWindowCost gives each example's cost of an event with 1,000 in its window and with 50,000.
// The last case is the first run the full way.
func BenchmarkWindowCost(b *testing.B) {
	examples, err := Examples()
	require.NoError(b, err)
	full := Example{Name: "sweep-in-full", SQL: strings.TrimSuffix(examples[0].SQL, ")") + " LIMIT -1)"}
	for _, example := range append(examples, full) {
		b.Run(example.Name, func(b *testing.B) {
			small, large := newSteadyWindow(b, example.SQL, 1000), newSteadyWindow(b, example.SQL, 50_000)
			runtime.GC()
			for b.Loop() {
				for _, w := range []*steadyWindow{small, large} {
					appendEvents(b, w.store, w.next())
					w.spent += w.timeRound(b)
				}
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(float64(small.spent.Microseconds())/float64(b.N), "µs/event-at-1k")
			b.ReportMetric(float64(large.spent.Microseconds())/float64(b.N), "µs/event-at-50k")
			b.ReportMetric(float64(large.spent)/float64(small.spent), "ratio")
		})
	}
}

// BenchmarkReads gives the share of a core that a query takes at 50,000 reads a second, and what a reader pays for a read.
func BenchmarkReads(b *testing.B) {
	const perSecond, tags = 50_000, 10_000
	for _, c := range []struct{ name, sql string }{
		{"unwatched", sweep},
		{"paper", "ISTREAM(SELECT * FROM reads [ROWS 1000] WHERE rssi_dbm > -30)"},
		{"by-antenna", "ISTREAM(SELECT antenna FROM reads [RANGE 2 SECONDS] GROUP BY antenna HAVING avg(rssi_dbm) > -30)"},
		{"by-tag", "ISTREAM(SELECT tag FROM reads [RANGE 2 SECONDS] GROUP BY tag HAVING avg(rssi_dbm) > -30)"},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := newRig(b, c.sql)
			reads := make([]events.Read, tags)
			for i := range reads {
				reads[i] = seen(fmt.Sprintf("%024X", i), -60)
				reads[i].Antenna = 1 + i%4
			}
			reads[0].RSSI = -20
			const inRound = int(perSecond * gatherReadsFor / time.Second)
			var inQuery, inReader time.Duration
			for first := 0; b.Loop(); first = (first + inRound) % tags {
				start := cpuTime(b)
				r.pass(gatherReadsFor).hear(reads[first : first+inRound]...)
				inReader += cpuTime(b) - start
				inQuery += r.timeRound(b)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(100*float64(inQuery)/float64(b.N)/float64(gatherReadsFor), "%core")
			b.ReportMetric(float64(inReader)/float64(b.N*inRound), "reader-ns/read")
		})
	}
}
