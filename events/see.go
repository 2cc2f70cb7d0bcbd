package events

import "time"

const (
	// returnTime is how long an item is read again before it is back, so that a stray read ends no trip.
	returnTime = 250 * time.Millisecond
	// repeatsToWatch is how many gaps show that an on-change reader has begun to repeat its tags.
	repeatsToWatch = 8
)

// see takes one read from a reader that repeats its tags. It is the hot path.
func (d *Detector) see(ant *antenna, r *Read) {
	if ant.lastRead < ant.resumed {
		// A reader may answer long before it reads, and only from now has a tag had its chance.
		ant.resumed = d.now
	}
	ant.lastRead = d.now
	ant.shelf.view.noteRead(d.now)
	it := d.items.get(r.Tag)
	if it == nil {
		d.newCandidate(ant, r.Tag).links.at(ant, d.now).note(d.now, r)
		return
	}
	l := it.links.at(ant, d.now)
	if l.reads > 0 && d.now > l.last && l.last >= ant.resumed {
		ant.device.unrepeated, ant.device.lastRepeat = 0, d.now
	}
	l.note(d.now, r)
	switch {
	case it.phase == candidate:
		d.seeCandidate(it)
	case it.phase != onShelf:
		d.seeAway(it, l)
	case ant.shelf == it.shelf:
		d.seeAtHome(it, l)
	default:
		d.seeElsewhere(it, l)
	}
}

func (d *Detector) seeAtHome(it *item, l *link) {
	if it.last >= l.antenna.resumed {
		it.shelf.view.teach(it, it.shelf.view.ownGap(it, d.now))
	}
	it.last, it.darkThen = d.now, it.shelf.view.dark
	if it.rhythm.gaps <= repeatsToWatch {
		d.startWatching(it)
	}
	if it.shiftedAt != never || abs(l.shift()) >= liftShift {
		d.weighShift(it)
	}
}

// startWatching brings the timer forward while the first gaps shorten the tag's patience.
func (d *Detector) startWatching(it *item) {
	if it.onChange && it.rhythm.gaps == repeatsToWatch {
		it.onChange = false
		d.touch(it)
	}
	d.timers.set(it, d.now+recheck)
}

// seeAway takes a read of an item that is off its shelf.
func (d *Detector) seeAway(it *item, l *link) {
	ant := l.antenna
	switch {
	case d.now < it.trip.deafUntil:
	case ant.shelf == it.shelf && it.phase == inHand:
		d.seeReturning(it, l)
	case it.phase == inHand && d.now < it.trip.trustAt && !it.trip.stillRead && it.familiar(l):
		// A neighbour hears it just as before, so it never left.
		d.comeBack(it, it.home, d.now, false)
	case l.settled() && d.claims(it, l):
		it.onChange = false
		d.comeBack(it, ant, max(l.first, it.since), it.foundAfterDowntime(l))
		it.links.restHere()
	case ant.shelf == it.shelf && it.rhythm.poor():
		d.comeBack(it, ant, d.now, true)
	}
}

// seeReturning takes a read of an item in hand by its own shelf.
func (d *Detector) seeReturning(it *item, l *link) {
	t, gap, patience := it.trip, d.now-it.last, it.rhythm.patience()
	silent := !t.stillRead || gap >= max(patience, freshFor)
	if silent && (t.returnAt == never || gap > 2*patience) {
		if t.returnAt == never && it.last >= l.antenna.resumed && !it.onChange {
			it.rhythm.learnAbsence(it.shelf.view.ownGap(it, d.now), d.now < t.trustAt)
		}
		t.returnAt, t.stillRead = d.now, false
	}
	it.last, it.darkThen = d.now, it.shelf.view.dark
	if t.stillRead {
		d.seeLifted(it, l)
		return
	}
	brief := t.returnAt < t.trustAt
	if d.outshone(it, l) || !brief && d.now-t.returnAt < returnTime && !it.rhythm.poor() {
		return
	}
	it.onChange = false
	d.comeBack(it, l.antenna, t.returnAt, it.foundAfterDowntime(l))
	if !brief {
		// It may stand elsewhere on the shelf now, so its resting signal is learned anew.
		it.links = links{more: it.links.more[:0]}
	}
}

// foundAfterDowntime reports whether the item was already there when the reader began to read again.
func (it *item) foundAfterDowntime(l *link) bool {
	up := l.antenna.device.since
	return l.first-up < freshFor && (l.first >= it.since || it.last < up)
}
