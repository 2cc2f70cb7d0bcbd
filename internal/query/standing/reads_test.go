package standing

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
)

func (r *rig) hear(reads ...events.Read) *rig {
	r.engine.Observe(events.Report{Reader: "r", Reads: reads})
	return r
}

func seen(tag string, rssi float64) events.Read {
	return events.Read{Kind: events.ReadSeen, Tag: tag, RSSI: rssi, HasRSSI: true}
}

func TestAQuerySeesTagsAndWeightsAndNothingElse(t *testing.T) {
	r := newRig(t, "ISTREAM(SELECT * FROM reads [ROWS 10])")
	r.hear(seen("A", -40.5),
		events.Read{Kind: events.ReadAbsent, Tag: "B"}, events.Read{Kind: events.ReadAlive},
		events.Read{Kind: events.ReadSeen, Tag: "C", Stale: true},
		events.Read{Kind: events.ReadWeight, Antenna: 2}, events.Read{Kind: events.ReadPresent, Tag: "D"})
	const start = `"time":"2026-03-01T10:00:00.000Z","reader":"r",`
	require.Equal(t, []string{
		`{"seq":1,` + start + `"antenna":1,"tag":"A","rssi_dbm":-40.5,"grams":null}`,
		`{"seq":2,` + start + `"antenna":2,"tag":null,"rssi_dbm":null,"grams":0}`,
		`{"seq":3,` + start + `"antenna":1,"tag":"D","rssi_dbm":null,"grams":null}`,
	}, r.alerts())
}

func TestWindowsOfReadsExpireAndStoreNothing(t *testing.T) {
	r := newRig(t, "DSTREAM(SELECT tag FROM reads [RANGE 5 SECONDS] GROUP BY tag HAVING count(*) >= 2)")
	require.Empty(t, r.hear(seen("A", 0), seen("A", 0), seen("B", 0)).alerts())
	require.Empty(t, r.pass(4*time.Second).alerts())
	require.Equal(t, []string{`{"tag":"A"}`}, r.pass(time.Second).alerts())

	require.Empty(t, r.hear(seen("A", 0), seen("A", 0)).alerts())
	r.crash()
	require.Empty(t, r.pass(time.Hour).alerts())
	saved, err := savedNames(t.Context(), r.store)
	require.NoError(t, err)
	require.Empty(t, saved)
}

func TestReadersNeverWaitAndWhatIsMissedIsCounted(t *testing.T) {
	r := newRig(t, "ISTREAM(SELECT seq FROM reads [ROWS 1000] WHERE seq % 50000 = 5)")
	for range ringReads + 10 {
		r.hear(seen("A", 0))
	}
	require.Equal(t, []string{`{"seq":50005}`, `{"seq":100005}`}, r.alerts())
	require.EqualValues(t, 10, r.query.status().MissedReads)
	require.Zero(t, r.query.status().Backlog)
}

func TestReadsAreKeptOnlyWhileAQueryWatches(t *testing.T) {
	_, engine := newEngine(t)
	run(t, engine)
	report := events.Report{Reader: "r", Reads: []events.Read{seen("A", 0)}}
	require.Zero(t, testing.AllocsPerRun(10, func() { engine.Observe(report) }))
	require.Zero(t, engine.reads.newest.Load())

	engine.Apply(config.Config{Lists: config.Lists{Queries: []config.Query{{Name: "q", SQL: "ISTREAM(SELECT seq FROM reads [ROWS 1])"}}}})
	testrig.WaitFor(t, "a read alerts", func() bool {
		engine.Observe(report)
		return engine.Queries()[0].Alerts > 0
	})
	engine.Apply(config.Config{})
	require.Nil(t, engine.reads.reads)
}

func TestAQueryCannotCopyTheReadsToTheLog(t *testing.T) {
	out := output{onReads: true, credit: maxCredit}
	var err error
	for second := 0; err == nil && second < 10; second++ {
		err = out.allow(make([]string, maxRowsAtOnce), maxRowsAtOnce, time.Duration(second)*time.Second)
	}
	require.ErrorContains(t, err, fmt.Sprint(creditPerSecond, " alerts a second"))
}
