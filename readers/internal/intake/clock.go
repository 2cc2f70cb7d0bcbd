package intake

import (
	"fmt"
	"time"

	"shelfd/readers/internal/device"
)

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
	elapsed := now.Sub(c.lastArrive)
	stopped := stamp.Equal(c.lastStamp)
	c.lastArrive = now
	c.lastStamp = stamp
	switch {
	case offset.Abs() < settled, c.doubting && (offset-c.usual).Abs() < settled:
		c.believe(offset)
	case c.doubting:
		c.try(now, offset)
	case (offset-c.usual).Abs() > jump && !stopped:
		c.doubting = true
		c.trialStart = now
		c.least = offset
		c.leastBefore = offset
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
		c.believe(offset)
		return
	}
	c.trialStart = now
	c.leastBefore = c.least
}

func (c *Clock) believe(offset time.Duration) {
	c.doubting = false
	c.usual = offset
}

// Offset is how far the device's clock is behind ours, as last established.
func (c *Clock) Offset() time.Duration { return c.usual }

// WrongClockBeyond is how far a device's clock may be off before the installer is told.
const WrongClockBeyond = 2 * time.Minute

// ShowClock raises or withdraws the warning about a device's clock.
func ShowClock(session *device.Session, offset time.Duration) {
	const code = "clock_wrong"
	if offset.Abs() <= WrongClockBeyond {
		session.ClearWarning(code)
		return
	}
	deviceTime := time.Now().Add(-offset).UTC().Format("2006-01-02 15:04 MST")
	session.Warn(device.Fault{
		Code:    code,
		Message: fmt.Sprintf("The reader's clock says %s. shelfd goes by its own.", deviceTime),
		Mend:    "Set a time server on whichever of the two is wrong.",
	})
}
