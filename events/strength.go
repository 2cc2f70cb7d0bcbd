package events

import "time"

// Signal strength shows a lift where phase cannot. Levels are in dB.
const (
	// liftShift is the change of signal that is a lift once it has lasted for liftTime.
	liftShift = 10
	liftTime  = 1750 * time.Millisecond
	// A change of manyShift at one antenna and secondShift at another is enough, once it has lasted for manyTime.
	manyShift   = 6
	secondShift = 4
	manyTime    = 1500 * time.Millisecond
	// manyAntennas is how many a body can hardly stand in front of at once.
	manyAntennas = 3
	// dimShift is the least change that is no noise.
	dimShift = 2
	// homeShift is how close a lifted item's signal must stay to its resting level, for homeTime, to be back.
	homeShift = 4
	homeTime  = time.Second
	// minWaverBand is how far the signal of any resting tag may wander.
	minWaverBand = 1.5
	// newRestAfter is how long a changed signal lasts before it is the new resting level.
	newRestAfter = 30 * time.Second
)

// shifts sums up how far a tag's signal is from rest on the antennas of its shelf.
type shifts struct {
	least, most, second float32
	// rise is the most by which any antenna hears it better.
	rise     float32
	antennas int
}

func (it *item) shifts(now time.Duration) (s shifts) {
	for i := range it.signals.count() {
		sig := it.signals.get(i)
		if sig.antenna.shelf != it.shelf || sig.reads <= restReads || !sig.fresh(now) {
			continue
		}
		shift := abs(sig.shift())
		s.antennas++
		s.second = max(s.second, min(s.most, shift))
		s.most = max(s.most, shift)
		s.rise = max(s.rise, sig.shift())
		if s.antennas == 1 || shift < s.least {
			s.least = shift
		}
	}
	return s
}

// notable reports whether the change is large enough to be timed.
func (s shifts) notable() bool { return s.most >= 0.8*liftShift || s.widespread() }

// strong and widespread are the two signs of a lift. A reflection changes one antenna's view; a lift changes all.
func (s shifts) strong() bool { return s.least >= 0.8*liftShift && s.most >= liftShift }

// A body in the way weakens some antennas' signals. A tag that moves nears one, or leaves them all.
func (s shifts) widespread() bool {
	if s.most < manyShift || s.second < secondShift {
		return false
	}
	return s.rise >= dimShift || s.antennas >= manyAntennas && s.least >= dimShift
}

// checkStrength looks at a resting item whose signal has changed.
func (d *Detector) checkStrength(it *item, sig *signal) {
	s := it.shifts(d.now)
	switch {
	case !s.notable():
		it.shiftedAt = never
	case it.shiftedAt == never:
		it.shiftedAt = d.now
	case d.now-it.shiftedAt >= newRestAfter:
		it.shiftedAt = never
		it.signals.restHere(d.now)
	case !it.liftedBy(s, sig, d.now-it.shiftedAt):
	case it.formerLevel != 0 && abs(sig.level-it.formerLevel) <= homeShift:
		// It was in a hand all along, and only now is back in its place.
		it.formerLevel = 0
		it.shiftedAt = never
		it.signals.restHere(d.now)
	case d.shiftedAlone(it):
		d.pickUp(it, it.shiftedAt, it.shiftedAt+2*minTrust, false)
		it.trip.inField = true
		it.trip.stillSince = d.now
	}
}

// liftedBy reports whether a change of strength is a lift. A hand nearby can change it
// as much, so the phase decides where there is a good one.
func (it *item) liftedBy(s shifts, sig *signal, lasted time.Duration) bool {
	widespread := s.widespread() && lasted >= manyTime
	switch {
	case it.shelf.IgnoreMovement:
		return false
	case it.tracked():
		return widespread && sig.motion.hops()
	}
	return widespread || s.strong() && lasted >= liftTime
}

// shiftedAlone tells a lift from a hand or a body nearby, which changes or hides the neighbours' signals too.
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
		if other.shifts(d.now).least >= dimShift || d.now-other.last > other.rhythm.patience() {
			dimmed++
		}
	}
	if dimmed > 0 && dimmed*5 >= others {
		it.shelf.view.dimmedAt = d.now
		return false
	}
	return true
}

// awaitSignal takes a read of an item in hand by a shelf that has no phase to go by. The trip ends when
// the signal is as it was, or has stopped wavering as that of a tag in a hand does.
func (d *Detector) awaitSignal(it *item, sig *signal) {
	t := it.trip
	if s := it.shifts(d.now); s.most > homeShift {
		t.farAt = d.now
	} else if d.now-t.farAt >= homeTime {
		d.comeBack(it, sig.antenna, max(t.farAt, it.since), false)
		return
	}
	if sig != it.signals.oldest(d.now, it.shelf) {
		return
	}
	if abs(sig.level-t.stillLevel) > max(minWaverBand, 5*sig.waver) {
		t.stillLevel = sig.level
		t.stillSince = d.now
	}
	if d.now-t.stillSince >= newRestAfter || d.now-it.since >= maxHold {
		t.trustAt = never
		d.comeBack(it, sig.antenna, t.stillSince, true)
		it.formerLevel = sig.restingLevel()
		it.signals.restHere(d.now)
	}
}
