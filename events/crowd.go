package events

import (
	"iter"
	"time"
)

var (
	pShare   = 0.25
	pHoldExp = 2.0
	pDarkExp = 5.0
	pMinLate = 1
)

// witnesses is how many other tags are asked before a silent one is judged.
const witnesses = 32

// view is how well a shelf sees its tags as a whole.
type view struct {
	lastRead time.Duration
	// dark is the total time for which the shelf read nothing though it should have.
	dark time.Duration
	// stalled says that such a time is running now.
	stalled bool
	// hiddenFrom and hiddenUntil bound the latest time when many tags were late together.
	hiddenFrom, hiddenUntil time.Duration
	// dimmedAt is when many signals were last away from rest together.
	dimmedAt time.Duration
}

func (v *view) noteRead(now time.Duration) {
	if v.stalled {
		v.stalled = false
		v.dark += now - v.lastRead
	}
	v.lastRead = now
}

// silence is the time since the item's last read, less the shelf's past stalls.
func (v *view) silence(it *item, now time.Duration) time.Duration {
	return max(0, now-it.last-(v.dark-it.darkThen))
}

// hidden is how much of the item's silence it shared with a crowd.
func (v *view) hidden(it *item) time.Duration {
	return max(0, v.hiddenUntil-max(v.hiddenFrom, it.last))
}

// ownGap is the part of a gap that tells of the tag itself. A gap shared with a
// crowd barely lengthens the longest, so that a lasting slowdown is still learned.
func (v *view) ownGap(it *item, now time.Duration) time.Duration {
	gap := v.silence(it, now)
	if hidden := v.hidden(it); hidden > 0 {
		return min(gap, max(gap-hidden, duration(1.1*it.rhythm.longest)))
	}
	return gap
}

// sample yields the shelf's other items, or an even spread of them.
func (sh *shelf) sample(except *item) iter.Seq[*item] {
	return func(yield func(*item) bool) {
		// An odd stride does not fall in step with tags that alternate.
		for i, stride := 0, len(sh.items)/witnesses|1; i < len(sh.items); i += stride {
			if it := sh.items[i]; it != except && !yield(it) {
				return
			}
		}
	}
}

// testimony is what the other tags of a shelf say about one tag's silence.
type testimony struct {
	// able tags are read often enough to be late by now, and late ones are.
	able, late int
	// watched tags are read well enough to be judged, and rate is their reads a second.
	watched int
	rate    float64
}

func (d *Detector) askWitnesses(it *item, silence time.Duration) (t testimony) {
	v := &it.shelf.view
	for other := range it.shelf.sample(it) {
		if other.onChange || other.rhythm.gaps < 2 || other.rhythm.poor() {
			continue
		}
		t.watched++
		t.rate += 1 / float64(other.rhythm.mean)
		lateAfter := other.rhythm.lateAfter()
		if lateAfter > silence {
			continue
		}
		t.able++
		if v.silence(other, d.now) > lateAfter {
			t.late++
		}
	}
	return t
}

// crowded reports whether so many tags are late that something is probably in the way.
func (t testimony) crowded() bool {
	return t.late >= pMinLate && float64(t.late) >= pShare*float64(t.able)
}
