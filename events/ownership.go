package events

import "time"

const (
	// takeOverMargin is by how many dB another shelf must hear a tag better to take it.
	// It doubles when that shelf's signal has not risen, because then the tag has hardly moved.
	takeOverMargin = 6
	takeOverTime   = 3 * time.Second
	// risenBy is the rise in dB that shows a tag has come closer.
	risenBy = 4
	// newcomerFor is how long an antenna that has begun to hear a tag counts as having risen.
	newcomerFor = 15 * time.Second
	// familiarAfter is for how many seconds a neighbour overhears a resting tag before that is usual.
	familiarAfter = 5
	// neighbourWait is how long a tag stays on a shelf that has lost it while a neighbour hears it unchanged.
	neighbourWait = time.Minute
)

// seeElsewhere takes a read of a resting item by a shelf that does not own it.
func (d *Detector) seeElsewhere(it *item, rival *signal) {
	d.overhear(it, rival)
	if best := it.signals.best(d.now, nil); best != rival {
		if best == nil || best.antenna.shelf == it.shelf {
			it.rivalSince = never
		}
		return
	}
	if it.onChange && rival.settled() && rival.first > it.last+settleTime && it.home.device.state == StateDown {
		it.onChange = false
		d.handOver(it, rival.antenna, rival.first, true)
		return
	}
	home, margin := it.signals.best(d.now, it.shelf), float32(takeOverMargin)
	if home == nil || !home.hasRSSI || !rival.hasRSSI {
		it.rivalSince = never
		return
	}
	if !d.risen(rival, home) {
		margin *= 2
	}
	switch {
	case rival.level-home.level < margin || !rival.settled():
		it.rivalSince = never
	case it.rivalSince == never:
		it.rivalSince = d.now
	case d.now-it.rivalSince >= takeOverTime:
		d.handOver(it, rival.antenna, it.rivalSince, false)
		it.signals.restHere(d.now)
	}
}

// overhear counts the time for which a neighbour has heard the tag along with its own shelf.
// One that has done so from the start needs no more proof.
func (d *Detector) overhear(it *item, sig *signal) {
	if d.now-it.last > max(freshFor/2, duration(2*it.rhythm.mean)) || sig.run > 1 && it.last < sig.first {
		return
	}
	sig.overheard = min(sig.overheard+min(sig.pace, 2), familiarAfter)
	if it.last >= sig.antenna.resumed && d.now < max(it.since, sig.antenna.resumed)+takeOverTime && it.last > sig.first {
		sig.overheard = familiarAfter
	}
}

// risen reports whether a rival hears the tag better than it used to, or has begun to as its own shelf hears it worse.
func (d *Detector) risen(rival, home *signal) bool {
	began := rival.first > max(home.first, rival.antenna.resumed)+takeOverTime && d.now-rival.first < newcomerFor
	return began && home.shift() <= -risenBy/2 || rival.shift() >= risenBy
}

// strongerElsewhere reports whether another shelf hears a returning item much better than its own.
func (d *Detector) strongerElsewhere(it *item, home *signal) bool {
	best := it.signals.best(d.now, nil)
	return best != nil && best.antenna.shelf != it.shelf && best.hasRSSI && home.hasRSSI &&
		best.level-home.level >= takeOverMargin
}

// claims reports whether a signal's shelf may take an item that is away.
func (d *Detector) claims(it *item, sig *signal) bool {
	if best := it.signals.best(d.now, nil); best == nil || best.antenna.shelf != sig.antenna.shelf {
		return false
	}
	home := it.signals.best(d.now, it.shelf)
	return it.stage != inHand || home == nil || d.strongerElsewhere(it, home)
}

// familiar reports whether a signal already heard the item, as well as now, while it rested on its shelf.
func (it *item) familiar(sig *signal) bool {
	return sig.shift() < risenBy && sig.overheard >= familiarAfter
}

// neighbour is a signal of another shelf that still hears a silent item where it always did, or nil.
func (d *Detector) neighbour(it *item) *signal {
	for i := range it.signals.count() {
		sig := it.signals.get(i)
		if sig.antenna.shelf != it.shelf && sig.fresh(d.now) && d.now-sig.last < (d.now-it.last)*3/4 && it.familiar(sig) {
			return sig
		}
	}
	return nil
}
