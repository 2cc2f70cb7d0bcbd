package intake

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// play sends a message every 100 ms for the span, and returns how long the messages were judged stale.
func play(clock *Clock, now *time.Time, span time.Duration, offset func(elapsed time.Duration) time.Duration) (stale time.Duration) {
	const step = 100 * time.Millisecond
	for elapsed := time.Duration(0); elapsed < span; elapsed += step {
		*now = now.Add(step)
		if clock.Stale(*now, now.Add(-offset(elapsed))) {
			stale += step
		}
	}
	return stale
}

func steady(offset time.Duration) func(time.Duration) time.Duration {
	return func(time.Duration) time.Duration { return offset }
}

func TestAWrongClockIsBelievedAfterASecond(t *testing.T) {
	const year = 365 * 24 * time.Hour
	for _, offset := range []time.Duration{26 * year, -year, 9 * time.Hour, 10 * time.Second} {
		var clock Clock
		now := time.Unix(1_800_000_000, 0)
		require.Equal(t, time.Second, play(&clock, &now, time.Minute, steady(offset)), offset)
		require.Equal(t, offset, clock.Offset())
		require.Equal(t, time.Second, play(&clock, &now, time.Minute, steady(offset+time.Hour)), "a step")
		require.Zero(t, play(&clock, &now, time.Minute, steady(0)), "set right")
	}
}

func TestABacklogIsStaleUntilItHasCaughtUp(t *testing.T) {
	for _, wrongBy := range []time.Duration{0, 9 * time.Hour, -9 * time.Hour} {
		for _, heardBefore := range []time.Duration{0, 10 * time.Second} {
			var clock Clock
			now := time.Unix(1_800_000_000, 0)
			play(&clock, &now, heardBefore, steady(wrongBy))
			now = now.Add(time.Minute)
			// It replays four seconds of reads a second, so it needs twenty to catch up.
			catchingUp := func(elapsed time.Duration) time.Duration { return wrongBy + max(time.Minute-3*elapsed, 0) }
			require.Equal(t, 19*time.Second, play(&clock, &now, 19*time.Second, catchingUp))
			require.LessOrEqual(t, play(&clock, &now, time.Minute, steady(wrongBy)), 2*time.Second)
		}
	}
}

func TestAStoppedClockDoesNotSilenceAReader(t *testing.T) {
	var clock Clock
	now := time.Unix(1_800_000_000, 0)
	require.Zero(t, play(&clock, &now, time.Minute, func(elapsed time.Duration) time.Duration { return elapsed }))
	require.False(t, clock.Stale(now.Add(time.Hour), clock.lastStamp))
}

func TestFiltersMatchAsBrokersDo(t *testing.T) {
	for pair, want := range map[[2]string]bool{
		{"a/#", "a"}: true, {"a/#", "a/b/c"}: true, {"a/+/c", "a/b/c"}: true, {"a/+", "a/"}: true, {"#", "a"}: true,
		{"a/#", "ab"}: false, {"a/+", "a"}: false, {"a/+", "a/b/c"}: false, {"a", "a/b"}: false, {"a/b", "a"}: false,
	} {
		require.NoError(t, CheckFilter(pair[0]))
		require.Equal(t, want, Matches([]string{pair[0]}, pair[1]), pair)
	}
	for _, filter := range []string{"a/#/b", "a#", "a/b+", "a\x00"} {
		require.Error(t, CheckFilter(filter))
	}
}

func FuzzATopicMatchesItselfAndItsBranch(f *testing.F) {
	f.Add("readers/r1/data")
	f.Fuzz(func(t *testing.T, topic string) {
		require.True(t, Matches([]string{topic}, topic))
		require.True(t, Matches([]string{topic + "/#"}, topic+"/x"))
	})
}
