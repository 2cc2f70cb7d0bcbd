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
	// neighbourWait is how long a tag stays on a shelf that has lost it while a neighbour hears it unchanged.
	neighbourWait = 2 * time.Minute
)

// seeElsewhere takes a read of a resting item by a shelf that does not own it.
func (d *Detector) seeElsewhere(it *item, rival *link) {
	if rival != it.links.best(d.now, nil) {
		if best := it.links.best(d.now, nil); best == nil || best.antenna.shelf == it.shelf {
			it.outshoneAt = never
		}
		return
	}
	if it.onChange && rival.settled() && rival.first > it.last+settleTime && it.home.device.state == StateDown {
		it.onChange = false
		d.handOver(it, rival.antenna, rival.first)
		return
	}
	home, margin := it.links.best(d.now, it.shelf), float32(takeOverMargin)
	if home == nil || !home.hasRSSI || !rival.hasRSSI {
		it.outshoneAt = never
		return
	}
	if !d.risen(rival, home.first) {
		margin *= 2
	}
	switch {
	case rival.level-home.level < margin || !rival.settled():
		it.outshoneAt = never
	case it.outshoneAt == never:
		it.outshoneAt = d.now
	case d.now-it.outshoneAt >= takeOverTime:
		d.handOver(it, rival.antenna, it.outshoneAt)
		it.links.restHere()
	}
}

// risen reports whether a link hears the tag better than it used to, or only began to well after a time.
func (d *Detector) risen(l *link, since time.Duration) bool {
	began := l.first > max(since, l.antenna.resumed)+takeOverTime && d.now-l.first < newcomerFor && l.run == l.reads
	return began || l.shift() >= risenBy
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
	if it.phase != inHand {
		return true
	}
	if home := it.links.best(d.now, it.shelf); home != nil {
		return d.outshone(it, home)
	}
	// A neighbour that heard it all along, no better than now, may only be filling a gap.
	return d.now >= it.trip.trustAt || !it.familiar(l)
}

// familiar reports whether a link already heard the item, as well as now, while it rested on its shelf.
func (it *item) familiar(l *link) bool {
	return l.shift() < risenBy && (l.first < it.last-settleTime || l.reads-l.run >= restReads)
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
