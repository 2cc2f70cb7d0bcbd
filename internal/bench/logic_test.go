package bench

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"math"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/events/epc"
	"shelfd/internal/pipeline"
)

func TestTableGivesTheMedianAndSpreadOfRuns(t *testing.T) {
	table := &Table{Name: "t", Title: "Title", Labels: []string{"mode"}, Columns: []string{"rows_per_s", "loss_%", "absent"}}
	for _, rate := range []float64{31_234, 10_000, 20_060} {
		table.add([]string{"A"}, rate, -0.001, math.NaN())
	}
	var text, lines bytes.Buffer
	require.NoError(t, table.WriteText(&text))
	require.Regexp(t, `MODE +ROWS PER S +LOSS % +ABSENT\nA +20,100 \(10,000 to 31,200\) +0 +-\n`, text.String())

	require.NoError(t, table.WriteJSON(&lines))
	var line Line
	require.NoError(t, json.Unmarshal(lines.Bytes(), &line))
	require.Equal(t, "A", line.Case["mode"])
	require.Equal(t, Figure{Median: 20_060, Min: 10_000, Max: 31_234, Runs: 3}, line.Figures["rows_per_s"])
	require.NotContains(t, line.Figures, "absent")
}

func TestQuantileIsAValueThatWasMeasured(t *testing.T) {
	var values []float64
	for n := 200; n > 0; n-- {
		values = append(values, float64(n))
	}
	require.Equal(t, 100.0, quantile(values, 0.5))
	require.Equal(t, 198.0, quantile(values, 0.99))
	require.True(t, math.IsNaN(quantile(nil, 0.5)))
}

func TestModel(t *testing.T) {
	m := model{flush: 0.020, row: 0.00001}
	require.InDelta(t, 49.98, m.singleRowLimit(), 0.01)
	require.InDelta(t, 67_192, m.bulkLimit(), 1)
	require.InDelta(t, 0.020, m.latency(0.1, 0.99), 0.0001, "an idle writer takes one flush")
	require.InDelta(t, 0.040, m.latency(500, 0.99), 0.0005, "a busy one up to two")
	require.InDelta(t, 0.060, m.latency(50_000, 0.5), 0.0001, "rows lengthen each commit")
	require.InDelta(t, pipeline.MaxUnstored/m.bulkLimit(), m.latency(1e6, 0.5), 1e-9, "past the limit the whole buffer is ahead")
}

func TestJoinFormulas(t *testing.T) {
	const ms = time.Millisecond
	require.Equal(t, 1000*ms, joinTime(synchronous, 100, 5*ms, 10*ms))
	require.Equal(t, 1990*ms, joinTime(synchronous, 100, 20*ms, 10*ms))
	require.Equal(t, 505*ms, joinTime(ordered, 100, 5*ms, 10*ms))
}

func TestOvertakenCountsTheTuplesThatCameLate(t *testing.T) {
	require.Zero(t, overtaken([]string{tagOf(10), tagOf(20), tagOf(300)}))
	require.Equal(t, 2, overtaken([]string{tagOf(300), tagOf(10), tagOf(20)}))
}

func TestTagsAreRealSGTINs(t *testing.T) {
	require.Equal(t, "00614141000012", epc.GTINOf(tagOf(19)))
	require.Equal(t, productOf(10), productOf(19))
	require.NotEqual(t, productOf(19).Key, productOf(20).Key)
}

func TestVerdictTimeReadsTheEventsOwnForm(t *testing.T) {
	at := time.UnixMilli(1_700_000_000_123).UTC()
	for kind, timed := range map[events.Kind]bool{events.PickedUp: true, events.PutBack: true, events.StockCount: false} {
		body, err := json.Marshal(events.Event{ID: "e-1", Time: events.Time{Time: at}, Kind: kind})
		require.NoError(t, err)
		got, ok := verdictTime(append([]byte("data: "), body...))
		require.Equal(t, timed, ok)
		require.Equal(t, timed, got.Equal(at))
	}
}

func TestSizingVerdict(t *testing.T) {
	for name, c := range map[string]struct {
		box  Sizing
		tags int
		says string
	}{
		"ample":       {Sizing{ShelvesCores: 0.1, KeptUp: true, ToBrowserP99MS: 9}, 100_000, "feels immediate"},
		"slow cores":  {Sizing{ShelvesCores: 2, BrokerCores: 1, KeptUp: true, ToBrowserP99MS: 300}, 33_000, "a faster box"},
		"slow flash":  {Sizing{ShelvesCores: 1, KeptUp: true, ToBrowserP99MS: 300, FlushMS: 90}, 100_000, "a faster disk"},
		"fell behind": {Sizing{ShelvesCores: 1}, 25_000, "fell behind"},
	} {
		c.box.Cores = 4
		c.box.TriedTags = 50_000
		got := c.box.judged()
		require.Equal(t, c.tags, got.Tags, name)
		require.Contains(t, got.Verdict, c.says, name)
	}
}

func TestPlotIsWellFormedAndScaled(t *testing.T) {
	table := &Table{
		Name: "t", Labels: []string{"x", "line"}, Columns: []string{"y"},
		plots: []plot{{name: "p", title: "a < b", x: "x", series: "line", y: "y", logY: true}},
	}
	for x, y := range map[string]float64{"0": 1, "5": 10, "10": 100} {
		table.add([]string{x, "<one>"}, y)
		table.add([]string{x, "two"}, 10)
	}
	dir := t.TempDir()
	require.NoError(t, table.WritePlots(dir, "-20ms"))
	svg, err := os.ReadFile(filepath.Join(dir, "t-p-20ms.svg"))
	require.NoError(t, err)
	require.NoError(t, xml.Unmarshal(svg, new(struct{})))
	for _, corner := range []string{"90.0,310.0", "300.0,175.0", "510.0,40.0"} {
		require.Contains(t, string(svg), corner)
	}
}
