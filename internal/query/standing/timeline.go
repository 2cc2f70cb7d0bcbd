package standing

import (
	"time"

	"shelfd/events"
)

// timeline places events on a clock that never steps. The gap between two events
// is that between their stamps, but live events stay within the time in which they really came.
type timeline struct {
	// at and stamp are those of the last event.
	at    time.Duration
	stamp time.Time

	// live is set once the past has been read. From then on offset turns the monotonic clock into ours.
	live   bool
	offset time.Duration
	// The events being placed came between earliest and latest.
	earliest, latest time.Duration
}

func (t *timeline) place(a arrival) time.Duration {
	t.at += t.since(a.stamp)
	if t.live {
		t.at = min(max(t.at, t.earliest), t.latest)
	}
	// An old stamp on a sale is the till's time, not a step of our clock.
	if a.stamp.After(t.stamp) || a.kind != string(events.Sold) && a.kind != string(events.Returned) {
		t.stamp = a.stamp
	}
	return t.at
}

// since is cut to a time that empties any window, so that wild dates cannot overflow the clock.
func (t *timeline) since(stamp time.Time) time.Duration {
	if t.stamp.IsZero() {
		return 0
	}
	return min(max(stamp.Sub(t.stamp), 0), maxRange)
}

// goLive ties the clock to the present. If the date is now earlier than the last event's, no time has passed.
func (t *timeline) goLive(now events.Moment) {
	t.at = t.at + t.since(now.Wall)
	t.stamp = now.Wall
	t.live = true
	t.offset = t.at - now.Elapsed
}

func (t *timeline) of(now events.Moment) time.Duration { return now.Elapsed + t.offset }
