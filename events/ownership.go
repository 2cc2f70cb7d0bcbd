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
func (d *Detector) seeElsewhere(it *item, rival *link) {
	d.overhear(it, rival)
	if best := it.links.best(d.now, nil); best != rival {
		if best == nil || best.antenna.shelf == it.shelf {
			it.outshoneAt = never
		}
		return
	}
	if it.onChange && rival.settled() && rival.first > it.last+settleTime && it.home.device.state == StateDown {
		it.onChange = false
		d.handOver(it, rival.antenna, rival.first, true)
		return
	}
	home, margin := it.links.best(d.now, it.shelf), float32(takeOverMargin)
	if home == nil || !home.hasRSSI || !rival.hasRSSI {
		it.outshoneAt = never
		return
	}
	if !d.risen(rival, home) {
		margin *= 2
	}
	switch {
	case rival.level-home.level < margin || !rival.settled():
		it.outshoneAt = never
	case it.outshoneAt == never:
		it.outshoneAt = d.now
	case d.now-it.outshoneAt >= takeOverTime:
		d.handOver(it, rival.antenna, it.outshoneAt, false)
		it.links.restHere()
	}
}

// overhear counts the time for which a neighbour has heard the tag along with its own shelf.
// One that has done so from the start needs no more proof.
func (d *Detector) overhear(it *item, l *link) {
	if d.now-it.last > max(freshFor/2, duration(2*it.rhythm.mean)) || l.run > 1 && it.last < l.first {
		return
	}
	l.overheard = min(l.overheard+min(l.pace, 2), familiarAfter)
	if it.last >= l.antenna.resumed && d.now < max(it.since, l.antenna.resumed)+takeOverTime && it.last > l.first {
		l.overheard = familiarAfter
	}
}

// risen reports whether a rival hears the tag better than it used to, or has begun to as its own shelf hears it worse.
func (d *Detector) risen(rival, home *link) bool {
	began := rival.first > max(home.first, rival.antenna.resumed)+takeOverTime && d.now-rival.first < newcomerFor
	return began && home.shift() <= -risenBy/2 || rival.shift() >= risenBy
}

// outshone reports whether another shelf hears a returning item much better than its own.
func (d *Detector) outshone(it *item, home *link) bool {
	best := it.links.best(d.now, nil)
	return best != nil && best.antenna.shelf != it.shelf && best.hasRSSI && home.hasRSSI &&
		best.level-home.level >= takeOverMargin
}

// claims reports whether a link's shelf may take an item that is away.
func (d *Detector) claims(it *item, l *link) bool {
	if best := it.links.best(d.now, nil); best == nil || best.antenna.shelf != l.antenna.shelf {
		return false
	}
	home := it.links.best(d.now, it.shelf)
	return it.phase != inHand || home == nil || d.outshone(it, home)
}

// familiar reports whether a link already heard the item, as well as now, while it rested on its shelf.
func (it *item) familiar(l *link) bool {
	return l.shift() < risenBy && l.overheard >= familiarAfter
}

// neighbour is a link of another shelf that still hears a silent item where it always did, or nil.
func (d *Detector) neighbour(it *item) *link {
	for i := range it.links.count() {
		l := it.links.get(i)
		if l.antenna.shelf != it.shelf && l.fresh(d.now) && d.now-l.last < (d.now-it.last)*3/4 && it.familiar(l) {
			return l
		}
	}
	return nil
}
