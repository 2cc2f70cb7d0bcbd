package standing

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/query/sandbox"
)

func run(t *testing.T, engine *Engine) {
	ctx, stop := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- engine.Run(ctx) }()
	t.Cleanup(func() {
		stop()
		require.NoError(t, <-ended)
	})
}

func TestARunawayIsStoppedAndOthersGoOn(t *testing.T) {
	const counting = "WITH RECURSIVE c(n) AS (SELECT seq FROM events [ROWS 1] UNION ALL SELECT n + 1 FROM c %s) "
	for code, sql := range map[string]string{
		sandbox.CodeTimedOut: "ISTREAM(" + fmt.Sprintf(counting, "") + "SELECT max(n) FROM c)",
		sandbox.CodeBadSQL:   "ISTREAM(SELECT json(shelf) FROM events [ROWS 1])",
		codeFlood:            "RSTREAM(" + fmt.Sprintf(counting, "LIMIT 6000") + "SELECT n FROM c)",
	} {
		archive, engine := newEngine(t)
		if code == sandbox.CodeTimedOut {
			engine.timeout = time.Second
		}
		engine.Apply(config.Config{Lists: config.Lists{Queries: []config.Query{
			{Name: "runaway", SQL: sql},
			{Name: "expiry", SQL: "DSTREAM(SELECT seq FROM events [RANGE 50 MS])"},
		}}})
		run(t, engine)
		appendEvents(t, archive, some(1, events.PickedUp, "a")...)
		testrig.WaitFor(t, "one query stops and the other alerts", func() bool {
			return engine.Queries()[0].State == Stopped && engine.Queries()[1].Alerts == 1
		})
		require.Equal(t, code, engine.Queries()[0].Fault.Code)
		_, pinned, err := archive.Position(t.Context(), follower("runaway"))
		require.NoError(t, err)
		require.False(t, pinned)

		require.NoError(t, engine.Resume("runaway"))
		require.Equal(t, Running, engine.Queries()[0].State)
		engine.Apply(config.Config{})
		testrig.WaitFor(t, "no state is left", func() bool {
			names, err := savedNames(t.Context(), archive)
			return err == nil && len(names) == 0
		})
	}
}

func TestASteadyFloodRunsOutOfCredit(t *testing.T) {
	out := output{credit: maxCredit}
	result := make([]string, 1000)
	for range 20 {
		require.NoError(t, out.allow(result, 1, 0))
	}
	require.ErrorContains(t, out.allow(result, 1, 0), "alerts an event")
}

func TestTryReplaysThePastAndStoresNothing(t *testing.T) {
	r := newRig(t, "ISTREAM(SELECT 1 FROM events [ROWS 1] WHERE 0)")
	r.add(some(5, events.PickedUp, "a")...).pass(time.Minute).add(some(4, events.PickedUp, "a")...)
	swept := r.pass(time.Minute).add(some(5, events.PickedUp, "b")...).now.Wall
	trial, err := r.pass(time.Hour).engine.Try(t.Context(), sweep, 100)
	require.NoError(t, err)
	require.Equal(t, int64(14), trial.Events)
	require.Equal(t, 2, trial.Total)
	require.Equal(t, ReplayAlert{events.Time{Time: swept}, 14, []byte(`{"shelf":"b"}`)}, trial.Alerts[1])
	require.Equal(t, int64(14), r.store.Head())
}
