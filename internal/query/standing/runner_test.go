package standing

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

const sweep = "ISTREAM(SELECT shelf FROM events [RANGE 10 SECONDS] WHERE kind = 'picked_up' GROUP BY shelf HAVING count(*) >= 5)"

var shelfA = []string{`{"shelf":"a"}`}

func TestASweepAlertsOnceAcrossCrashes(t *testing.T) {
	r := newRig(t, sweep)
	require.Empty(t, r.add(some(4, events.PickedUp, "a")...).alerts())
	r.pass(3 * time.Second).crash()
	require.Equal(t, shelfA, r.add(some(3, events.PickedUp, "a")...).alerts())
	r.crash()
	require.Empty(t, r.add(some(1, events.PickedUp, "a")...).alerts())
	require.Empty(t, r.pass(12*time.Second).alerts())
	require.Equal(t, shelfA, r.add(some(5, events.PickedUp, "a")...).alerts())
}

func TestEventsMissedInACrashAreJudgedByTheirOwnTimes(t *testing.T) {
	r := newRig(t, sweep)
	r.add(some(5, events.PickedUp, "a")...)
	for range 6 {
		r.pass(4 * time.Second).add(some(1, events.PickedUp, "b")...)
	}
	r.now.Wall = time.Unix(0, 0) // it boots with no date
	r.crash()
	require.Equal(t, shelfA, r.alerts())
}

func TestWindowsExpireWithoutEventsAndIgnoreClockSteps(t *testing.T) {
	for _, step := range []time.Duration{0, time.Hour, -time.Hour} {
		r := newRig(t, "DSTREAM(SELECT shelf FROM events [RANGE 10 SECONDS])")
		require.Empty(t, r.add(some(1, events.PickedUp, "a")...).alerts())
		r.now.Wall = r.now.Wall.Add(step)
		require.Empty(t, r.pass(5*time.Second).alerts())
		require.Empty(t, r.add(some(1, events.PickedUp, "b")...).alerts())
		require.Empty(t, r.pass(4999*time.Millisecond).alerts())
		require.Equal(t, shelfA, r.pass(time.Millisecond).alerts(), step)
		require.Equal(t, []string{`{"shelf":"b"}`}, r.pass(5*time.Second).alerts(), step)
	}
}

func TestAlertsFeedNoQueryAndIdlingWritesNothing(t *testing.T) {
	r := newRig(t, "RSTREAM(SELECT kind FROM events [ROWS 2])")
	require.Len(t, r.add(some(3, events.Sold, "a")...).alerts(), 5)
	require.Empty(t, r.pass(time.Hour).alerts())
	saved := r.runner.savedAt
	require.Empty(t, r.pass(time.Hour).alerts())
	require.Equal(t, saved, r.runner.savedAt)
}

func TestAQueryOnTheClockIsEvaluatedAsTimePasses(t *testing.T) {
	r := newRig(t, "DSTREAM(SELECT strftime('%f', 'now') FROM events [ROWS 1])")
	r.add(some(1, events.Sold, "a")...).alerts()
	require.Eventually(t, func() bool { return len(r.alerts()) > 0 }, time.Minute, 5*time.Millisecond)
}

func TestEveryEventOfABurstIsSeen(t *testing.T) {
	for _, window := range []string{"ROWS 1", "ROWS 50", "ROWS 1000", "RANGE 1 MILLISECOND", "RANGE 1 MINUTE"} {
		for _, stream := range []stream{inserted, deleted} {
			r := newRig(t, fmt.Sprintf("%s(SELECT seq FROM events [%s] WHERE seq %% 100 = 1 AND seq < 3000)", stream, window))
			rows := r.add(some(4200, events.Appeared, "a")...).alerts()
			require.Len(t, append(rows, r.pass(time.Minute).alerts()...), 30, "%s %s", stream, window)
		}
	}
}

// The model evaluates at every change and never crashes.
func TestAlertsMatchAModelThroughRandomCrashes(t *testing.T) {
	type held struct {
		events.Event
		at time.Duration
	}
	dice := rand.New(rand.NewPCG(4, 1))
	for _, kind := range []stream{inserted, deleted} {
		for _, window := range []string{"ROWS 7", "RANGE 5 SECONDS"} {
			r := newRig(t, fmt.Sprintf("%s(SELECT shelf, count(*) n FROM events [%s] WHERE kind = 'picked_up' GROUP BY 1)", kind, window))
			var model []held
			var now time.Duration
			var last, want, got []string
			evaluate := func() {
				var result []string
				for _, shelf := range []string{"a", "b"} {
					others := func(h held) bool { return h.Kind != events.PickedUp || h.Shelf != shelf }
					if n := len(slices.DeleteFunc(slices.Clone(model), others)); n > 0 {
						result = append(result, fmt.Sprintf(`{"shelf":%q,"n":%d}`, shelf, n))
					}
				}
				from, other := result, last
				if kind == deleted {
					from, other = last, result
				}
				want = append(want, slices.DeleteFunc(slices.Clone(from), func(row string) bool { return slices.Contains(other, row) })...)
				last = result
			}
			for range 150 {
				gap := time.Duration(1+dice.IntN(1500)) * time.Millisecond
				for now += gap; window != "ROWS 7" && len(model) > 0 && model[0].at+5*time.Second <= now; evaluate() {
					model = model[1:]
				}
				event := events.Event{Kind: []events.Kind{events.PickedUp, events.PutBack}[dice.IntN(2)], Shelf: []string{"a", "b"}[dice.IntN(2)]}
				model = append(model, held{event, now})
				if window == "ROWS 7" && len(model) > 7 {
					model = model[1:]
				}
				evaluate()
				r.pass(gap).add(event)
				if dice.IntN(8) == 0 {
					r.crash()
				}
				if dice.IntN(2) == 0 {
					got = append(got, r.alerts()...)
				}
			}
			require.Equal(t, want, append(got, r.alerts()...), "%s %s", kind, window)
		}
	}
}

// BenchmarkBurst times one query over 50,000 events that arrive, and leave, all at once.
func BenchmarkBurst(b *testing.B) {
	for _, c := range []struct {
		name, sql string
		kind      events.Kind
	}{
		{"other-kind", sweep, events.Appeared},
		{"sweep", sweep, events.PickedUp},
		{"rows-1000", "ISTREAM(SELECT * FROM events [ROWS 1000] WHERE seq % 200 = 0)", events.PickedUp},
	} {
		b.Run(c.name, func(b *testing.B) {
			r := newRig(b, c.sql)
			for b.Loop() {
				b.StopTimer()
				r.add(some(50_000, c.kind, "a")...)
				b.StartTimer()
				require.NoError(b, r.runner.round(b.Context()))
				require.NoError(b, r.pass(time.Minute).runner.round(b.Context()))
			}
		})
	}
}
