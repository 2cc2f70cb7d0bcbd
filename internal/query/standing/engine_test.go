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

func TestEachExampleAlertsOnItsOwnStory(t *testing.T) {
	r := newRig(t, "ISTREAM(SELECT 1 FROM events [ROWS 1] WHERE 0)")
	phone := &events.Product{Key: "sku:PHONE", SKU: "PHONE", Name: "Phone", Price: "499.00"}
	tea := &events.Product{Key: "sku:TEA", SKU: "TEA", Name: "Tea", Price: "30.00"}
	_, err := r.store.AddProducts(t.Context(), *phone, *tea)
	require.NoError(t, err)
	tell := func(count int, event events.Event) {
		for n := range count {
			if event.Kind == events.Moved {
				event.Tag = fmt.Sprint("M", n)
			}
			r.pass(time.Second).add(event)
		}
	}
	tell(5, events.Event{Kind: events.PickedUp, Shelf: "swept", Product: tea})
	tell(5, events.Event{Kind: events.PickedUp, Shelf: "refilled", Product: phone, Restocking: true})
	tell(1, events.Event{Kind: events.StockCount, Shelf: "low", Counts: []events.Count{{Product: tea, Quantity: 2}, {Product: phone, Quantity: 9}}})
	tell(1, events.Event{Kind: events.StockCount, Shelf: "bare", Counts: []events.Count{}})
	tell(1, events.Event{Kind: events.PickedUp, Shelf: "phones", Tag: "T1", Product: phone})
	tell(1, events.Event{Kind: events.PickedUp, Shelf: "teas", Tag: "T2", Product: tea})
	tell(10, events.Event{Kind: events.PutBack, Shelf: "teas", Tag: "T2", Product: tea})
	tell(3, events.Event{Kind: events.Missing, Shelf: "razors"})
	tell(5, events.Event{Kind: events.Sold, Product: phone})
	tell(3, events.Event{Kind: events.Moved, Shelf: "till"})
	tell(3, events.Event{Kind: events.ReaderDown, Reader: "r1"})
	r.pass(2 * time.Hour)

	want := map[string]string{
		"sweep": `{"shelf":"swept"}`, "low-stock": `{"shelf":"low","product":"Tea"}`, "empty-shelf": `{"shelf":"bare"}`,
		"held-long": `{"shelf":"phones","tag":"T1","product":"Phone"}`, "costly-item": `{"shelf":"phones","product":"Phone","price":"499.00",`,
		"losses": `{"shelf":"razors"}`, "not-selling": `"product":"Tea"`, "selling-fast": `"product":"Phone"`,
		"untidy-shelf": `{"shelf":"till"}`, "flaky-reader": `{"reader":"r1"}`,
	}
	examples, err := Examples()
	require.NoError(t, err)
	require.Len(t, examples, len(want))
	for _, example := range examples {
		trial, err := r.engine.Try(t.Context(), example.SQL, 100)
		require.NoError(t, err, example.Name)
		require.Equal(t, Incremental, trial.Evaluation, example.Name)
		require.Len(t, trial.Alerts, 1, example.Name)
		require.Contains(t, string(trial.Alerts[0].Row), want[example.Name])
	}
}
