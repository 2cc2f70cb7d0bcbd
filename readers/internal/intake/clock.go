package intake

import "time"

const (
	// jump is a change of offset too large to be the network's doing.
	jump = 3 * time.Second
	// settled is how near the usual offset a replay must come to be over.
	settled = 1500 * time.Millisecond
	// An offset that shrinks by less than drift in one trial is a clock's, not a backlog's.
	trial = time.Second
	drift = 200 * time.Millisecond
)

// Clock tells a replayed backlog from a wrong clock, and never trusts the
// device's time. What it watches is the offset, our time less the device's.
// A wrong clock keeps its offset; a backlog's shrinks as the device catches up.
type Clock struct {
	usual      time.Duration
	lastArrive time.Time
	lastStamp  time.Time

	doubting   bool
	trialStart time.Time
	// The least offset in this trial and the one before; the least has the least network delay in it.
	least, leastBefore time.Duration
}

// Stale says whether a message that the device stamped so, arriving now, is old news.
func (c *Clock) Stale(now, stamp time.Time) bool {
	// Sub saturates, and halving the range keeps differences from overflowing.
	offset := min(max(now.Sub(stamp), -1<<61), 1<<61)
	elapsed, stopped := now.Sub(c.lastArrive), stamp.Equal(c.lastStamp)
	c.lastArrive, c.lastStamp = now, stamp
	switch {
	case offset.Abs() < settled, c.doubting && (offset-c.usual).Abs() < settled:
		c.doubting, c.usual = false, offset
	case c.doubting:
		c.try(now, offset)
	case (offset-c.usual).Abs() > jump && !stopped:
		c.doubting, c.trialStart, c.least, c.leastBefore = true, now, offset, offset
	default:
		// Following a fall slowly lets a quick run of small falls add up to a jump.
		c.usual = max(offset, c.usual-min(elapsed, time.Minute)/10)
	}
	return c.doubting
}

func (c *Clock) try(now time.Time, offset time.Duration) {
	c.least = min(c.least, offset)
	if now.Sub(c.trialStart) < trial {
		return
	}
	if c.leastBefore-c.least < drift {
		c.doubting, c.usual = false, offset
		return
	}
	c.trialStart, c.leastBefore = now, c.least
}

// Offset is how far the device's clock is behind ours, as last established.
func (c *Clock) Offset() time.Duration { return c.usual }
