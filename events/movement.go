package events

import "time"

const (
	// calmTime is how long a newly shelved item, or a shaken shelf, must be calm before movement counts.
	calmTime = 1500 * time.Millisecond
	// stirredProgress is the share of a lift at which a tag counts as moving.
	stirredProgress = 0.5
	// minShaken is how many other tags must be moving to show that the shelf or its antenna is.
	minShaken = 3
	// maxExtraProgress is the most by which disturbed neighbours raise what a lift takes.
	maxExtraProgress = 0.75

	// An item is at rest once it has been still for a time, which is longer the less its signal is as it was.
	restAsBefore  = time.Second
	restNearby    = 3 * time.Second
	restElsewhere = 8 * time.Second
	// restSwaying is the same for an item whose phase never gets quite still.
	restSwaying = 2 * time.Minute
	// maxCarry is how long another shelf reads an item that never lies still before it has it.
	maxCarry = 30 * time.Second
	// maxHold ends the hold of an item that its shelf has read all along. By then it lies on something that shakes.
	maxHold = 15 * time.Minute

	// samePhase and sameLevel, in radians and dB, bound a signal that is as it was before the lift.
	samePhase = 0.3
	sameLevel = 1.5
	// A nudge ends within shortNudge, or within minTrust if it leaves the item where it was.
	shortNudge = time.Second
)

// followPhase gives a read's phase to the tag's motion at that antenna, and reports whether it made a step.
func (d *Detector) followPhase(it *item, sig *signal, r *Read) bool {
	dev := sig.antenna.device
	if !r.hasPhase() {
		if sig.motion != nil && dev.lastPhase < d.now-freshFor {
			sig.motion = nil
		}
		return false
	}
	dev.lastPhase = d.now
	channel := dev.channels.number(r)
	if sig.motion == nil {
		// Stray and invented tags are not worth the memory.
		if sig.reads < 3 {
			return false
		}
		sig.motion = newMotion(d.now, channel)
	}
	sig.motion.swing = max(sig.motion.swing, sig.swing(r))
	return sig.motion.note(d.now, r, channel, it.stage == inHand)
}

// tracks reports whether a signal is one by which the item's shelf could see it move.
func (it *item) tracks(sig *signal) bool {
	return sig.antenna.shelf == it.shelf && !it.shelf.IgnoreMovement && sig.motion.usable()
}

// tracked reports whether the item's shelf could see it move.
func (it *item) tracked() bool {
	for i := range it.signals.count() {
		if sig := it.signals.get(i); it.tracks(sig) && it.last-sig.last < signalLife {
			return true
		}
	}
	return false
}

// movement is how much of a lift the item has lately made, and when that began.
// It is the mean over its shelf's antennas, since a lift shows on all and a reflection on one.
func (it *item) movement(now time.Duration) (progress float32, began time.Duration) {
	var antennas float32
	began = now
	for i := range it.signals.count() {
		if sig := it.signals.get(i); it.tracks(sig) && sig.fresh(now) {
			antennas++
			progress += sig.motion.progress()
			began = min(began, sig.motion.calmAt)
		}
	}
	return progress / max(1, antennas), began
}

// checkMovement picks up a resting item that has moved.
func (d *Detector) checkMovement(it *item) {
	progress, began := it.movement(d.now)
	switch {
	case progress < stirredProgress:
	case d.now < it.watchFrom:
		// The hand that brought it has not let go yet.
		it.watchFrom = d.now + calmTime
		it.signals.calm(d.now)
	case d.now < it.shelf.view.shakenUntil:
		it.signals.calm(d.now)
	case progress >= 1:
		d.judgeMovement(it, progress, began)
	}
}

// judgeMovement compares an item's movement with that of the shelf's other tags.
func (d *Detector) judgeMovement(it *item, progress float32, began time.Duration) {
	var others, stirred int
	var most float32
	for other := range it.shelf.sample(it) {
		if !other.tracked() {
			continue
		}
		others++
		theirs, _ := other.movement(d.now)
		most = max(most, theirs)
		if theirs >= stirredProgress {
			stirred++
		}
	}
	switch {
	case stirred >= minShaken && 2*stirred > others:
		// The shelf or its antenna was knocked.
		it.shelf.view.shakenUntil = d.now + calmTime
		it.signals.calm(d.now)
	case progress < 1+min(most, maxExtraProgress):
		// Something bends a neighbour's phase too, and may have done as much to this one.
	default:
		d.pickUp(it, began, began+minTrust, false)
		it.trip.inField = true
		it.trip.moved = true
		it.trip.stillSince = d.now
		it.shelf.stock.doubt(it.trip.trustAt + restNearby)
	}
}

// awaitRest takes a read of an item in hand by a shelf that sees it move, and ends the trip once it lies still.
func (d *Detector) awaitRest(it *item, sig *signal) {
	t := it.trip
	if progress, _ := it.movement(d.now); progress >= 1 {
		t.moved = true
		t.inField = true
	}
	still, swaying, samePlace := it.stillness(d.now)
	shift := it.shifts(d.now).most
	asBefore := samePlace && shift <= sameLevel
	need := restElsewhere
	switch {
	case asBefore:
		need = restAsBefore
	case shift <= homeShift || !t.moved:
		need = restNearby
	}
	if sig.motion.hops() {
		// Each hop hides a part of what a hand does.
		need *= 2
	}
	switch {
	case d.now-still >= need:
		nudged := asBefore || shift <= sameLevel && d.held(it)-(d.now-still) < shortNudge
		if !t.moved && t.returnAt < t.trustAt {
			still = t.returnAt
		} else if !nudged {
			t.trustAt = never
		}
		d.comeToRest(it, sig, still, it.foundAfterDowntime(sig))
	case d.now-swaying >= restSwaying:
		t.trustAt = never
		d.comeToRest(it, sig, swaying, false)
	case d.now-max(it.since, t.returnAt) >= maxHold:
		d.comeToRest(it, sig, d.now, true)
		it.signals.relearn()
	}
}

// stillness gives since when the item has been still, and since when it has at most swayed, on all antennas of its shelf.
func (it *item) stillness(now time.Duration) (still, swaying time.Duration, samePlace bool) {
	still = it.trip.stillSince
	swaying = still
	samePlace = true
	for i := range it.signals.count() {
		sig := it.signals.get(i)
		m := sig.motion
		if sig.antenna.shelf != it.shelf || !sig.fresh(now) || m == nil || m.noisy() {
			continue
		}
		still = max(still, m.still.since)
		swaying = max(swaying, m.swaying.since)
		samePlace = samePlace && m.usable() && !m.hops() && abs((m.smooth-m.restingAt).radians()) <= samePhase
	}
	return still, swaying, samePlace
}

func (d *Detector) comeToRest(it *item, sig *signal, at time.Duration, inferred bool) {
	it.onChange = false
	d.comeBack(it, sig.antenna, at, inferred)
	it.signals.restHere(d.now)
	it.watchFrom = d.now
}

// carried reports whether another shelf, which hears an item in hand, sees that it is still on the move.
func (d *Detector) carried(it *item, sig *signal) bool {
	m := sig.motion
	if m == nil || it.stage != inHand || sig.antenna.shelf.IgnoreMovement || m.noisy() {
		return false
	}
	return d.now-m.still.since < restAsBefore && d.now-sig.first < maxCarry
}
