package events

import "time"

const (
	// liftShift is the change of signal, in dB, that is a lift once it has lasted for liftTime.
	liftShift = 10
	liftTime  = 1750 * time.Millisecond
	// homeShift is how close, in dB, a lifted item's signal must come to its resting level to be back.
	homeShift = 4
	// newRestAfter is how long a changed signal lasts before it is the new resting level.
	newRestAfter = 30 * time.Second
)

// shifted is how far the tag's signal is from rest on the antenna of its shelf
// where it changed least. A reflection changes one antenna's view; a lift changes all.
func (it *item) shifted(now time.Duration) (least, most float32) {
	least = -1
	for i := range it.links.count() {
		l := it.links.get(i)
		if l.antenna.shelf != it.shelf || l.reads <= restReads || !l.fresh(now) {
			continue
		}
		shift := abs(l.shift())
		if most = max(most, shift); least < 0 || shift < least {
			least = shift
		}
	}
	return max(least, 0), most
}

// weighShift looks at a resting item whose signal has changed strongly.
func (d *Detector) weighShift(it *item) {
	least, most := it.shifted(d.now)
	switch {
	case most < liftShift*0.8:
		it.shiftedAt = never
	case it.shiftedAt == never:
		it.shiftedAt = d.now
	case d.now-it.shiftedAt >= newRestAfter:
		it.shiftedAt = never
		it.links.restHere()
	case d.now-it.shiftedAt < liftTime:
	case least >= liftShift*0.8 && most >= liftShift && d.shiftedAlone(it):
		d.pickUp(it, it.shiftedAt, it.shiftedAt+2*minTrust, false)
		it.trip.stillRead = true
	}
}

// shiftedAlone tells a lift from a body in the way, which dims or hides the neighbours too.
func (d *Detector) shiftedAlone(it *item) bool {
	// Neighbours recover at different moments, so a shift that began in a crowd stays excused.
	if it.shiftedAt <= it.shelf.view.dimmedAt {
		return false
	}
	var others, dimmed int
	for other := range it.shelf.sample(it) {
		if other.onChange || other.rhythm.poor() || other.rhythm.gaps < restReads {
			continue
		}
		others++
		if least, _ := other.shifted(d.now); least >= homeShift || d.now-other.last > other.rhythm.patience() {
			dimmed++
		}
	}
	if dimmed > 0 && dimmed*5 >= others {
		it.shelf.view.dimmedAt = d.now
		return false
	}
	return true
}

// seeLifted takes a read of an item that is in hand but still in range of its shelf.
func (d *Detector) seeLifted(it *item, l *link) {
	if d.outshone(it, l) {
		return
	}
	if _, most := it.shifted(d.now); most <= homeShift {
		d.comeBack(it, l.antenna, d.now, false)
	} else if d.now-it.since >= newRestAfter {
		d.comeBack(it, l.antenna, d.now, true)
		it.links.restHere()
	}
}
