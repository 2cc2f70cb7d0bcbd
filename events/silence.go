package events

import "time"

const (
	// crowdWait is the longest that a verdict waits for a body to move on. After it, the crowd is a sweep.
	crowdWait = 4400 * time.Millisecond
	// stallWait is the same for a shelf that reads nothing at all, though its reader lives.
	stallWait = 8 * time.Second
	// minUnseenWait is how long after downtime an item has to be read again.
	minUnseenWait = 6 * time.Second
	// emptyWait replaces it when none of a shelf's many tags has been read again.
	emptyWait = time.Minute
	// poorWait is the shortest silence that takes a tag with poor coverage off its shelf.
	poorWait = 5 * time.Minute
	// youngGaps is how many gaps it takes for patience to settle.
	youngGaps = 16
	// signalLife is how long a tag is read without an antenna before it no longer depends on it.
	signalLife = time.Minute
)

// evidence is what the readers that an item depends on have proved.
type evidence struct {
	// resumed is when they were last all trusted again.
	resumed time.Duration
	// quietest is the one whose last sign of life is oldest.
	quietest *device
	// broken is an antenna that is not working, if any.
	broken *antenna
}

func (e *evidence) add(ant *antenna) {
	e.resumed = max(e.resumed, ant.resumed)
	if e.quietest == nil || ant.device.lastSign < e.quietest.lastSign {
		e.quietest = ant.device
	}
	if !ant.works() {
		e.broken = ant
	}
}

func (it *item) evidence() evidence {
	e := evidence{resumed: never}
	for i := range it.signals.count() {
		sig := it.signals.get(i)
		if sig.antenna.shelf == it.shelf && !sig.antenna.device.removed && it.last-sig.last < signalLife {
			e.add(sig.antenna)
		}
	}
	if e.quietest == nil {
		e.add(it.home)
	}
	return e
}

// reviewSilence decides whether a resting item has been silent for too long.
func (d *Detector) reviewSilence(it *item) {
	if it.onChange {
		return
	}
	patience := it.rhythm.patience()
	if wait := patience - it.shelf.view.silence(it, d.now); wait > 0 {
		if it.rhythm.gaps < youngGaps || wait > crowdWait {
			// Patience can shrink meanwhile, so the wait is taken in parts.
			wait = min(wait, max(recheck, wait/2))
		}
		d.timers.set(it, d.now+wait)
		return
	}
	if wait := d.judge(it, patience); wait > 0 {
		d.timers.set(it, d.now+wait)
	}
}

// judge picks up an overdue item, or says how long to wait before asking again.
func (d *Detector) judge(it *item, patience time.Duration) (wait time.Duration) {
	if it.shelf.trial != nil {
		return recheck
	}
	e := it.evidence()
	if e.broken != nil {
		return d.waitForAntenna(it, e.broken)
	}
	if it.unconfirmed() {
		return d.awaitConfirmation(it)
	}
	if dev := e.quietest; it.last >= e.resumed && dev.lastRepeat < e.resumed {
		// Since its return the reader has named no tag twice, so silence is all that it may ever send.
		if d.now-it.last > repeatWait {
			dev.unrepeated = min(dev.unrepeated+1, onceOnlyTags)
		}
		return recheck
	}
	if e.quietest.reportsOnce() {
		return recheck
	}
	if sig := d.neighbour(it); sig != nil {
		if d.now-max(it.last, e.resumed) < neighbourWait {
			return patience / 2
		}
		d.handOver(it, sig.antenna, d.now, true)
		return 0
	}
	from, silence, need, inferred := d.measure(it, e.resumed, patience)
	proven, alone := d.proveLife(e.quietest, d.now-(silence-need)-patience/4)
	if silence < need || !proven && !alone {
		return it.shelf.holdFor(silence, need)
	}
	trust := it.rhythm.trustAfter()
	if need > patience {
		trust = max(trust, maxTrust, need+time.Second/2)
	}
	d.pickUp(it, from, from+trust, inferred || !proven && !e.quietest.proven)
	return 0
}

// holdFor is how long a held verdict waits before the next look. A stall, or a crowd
// on a large shelf, holds many at once, so each is looked at less often.
func (sh *shelf) holdFor(silence, need time.Duration) time.Duration {
	wait := max(wheelTick, silence/32)
	if sh.view.stalled || len(sh.items) > 2*witnesses {
		wait = max(wait, min(need-silence, recheck/2))
	}
	return min(wait, recheck)
}

// measure gives the start and length of the silence that counts against an item, and the length that convicts it.
func (d *Detector) measure(it *item, resumed, patience time.Duration) (from, silence, need time.Duration, inferred bool) {
	from = max(it.last, resumed)
	switch {
	case it.rhythm.poor():
		return from, d.now - from, max(poorWait, 4*patience), true
	case it.last < resumed || it.rhythm.gaps == 0:
		return from, d.now - from, d.unseenWait(it, resumed, patience), it.last < resumed
	}
	silence = it.shelf.view.silence(it, d.now)
	need = d.allowForCrowd(it, silence, patience)
	return from, silence, need, it.shelf.view.stalled
}

// waitForAntenna leaves an item alone while its shelf is unknown, unless it turns up on another.
func (d *Detector) waitForAntenna(it *item, ant *antenna) time.Duration {
	if dev := ant.device; dev.state == StateWaiting && d.now-dev.since > emptyWait {
		d.lose(dev, "nothing has been heard from it since the start")
	}
	// After a restart nothing is known of who used to overhear the tag, so only a later arrival counts.
	sig := it.signals.best(d.now, nil)
	if sig != nil && sig.antenna.shelf != it.shelf && sig.settled() && !it.familiar(sig) && sig.first > sig.antenna.resumed+minUnseenWait {
		d.handOver(it, sig.antenna, sig.first, true)
		return 0
	}
	return recheck
}

// unseenWait is the patience for an item that has not been read since downtime.
func (d *Detector) unseenWait(it *item, resumed, patience time.Duration) time.Duration {
	if it.shelf.view.lastRead < resumed && len(it.shelf.items) >= 3 {
		return max(emptyWait, 2*patience)
	}
	return max(minUnseenWait, patience+patience/3)
}

// allowForCrowd lengthens the wait for an item that did not fall silent alone.
func (d *Detector) allowForCrowd(it *item, silence, patience time.Duration) time.Duration {
	v := &it.shelf.view
	stallLimit, limit := max(stallWait, 2*patience), max(crowdWait, patience+2*time.Second)
	// When thousands fall silent together, what the first of them learned holds for the rest.
	if v.stalled {
		return stallLimit
	}
	if v.hiddenUntil == d.now && len(it.shelf.items) > 2*witnesses {
		return limit
	}
	t := d.askWitnesses(it, silence)
	if t.watched >= 2 && t.heard == 0 && t.surprise >= stallSurprise && d.now-v.lastRead > patience/2 {
		v.stalled = true
		return stallLimit
	}
	if t.crowded() {
		if it.last > v.hiddenUntil || d.now-v.hiddenUntil > recheck {
			v.hiddenFrom = it.last
		}
		v.hiddenUntil = d.now
		return limit
	}
	return min(limit, patience+v.hidden(it))
}

// proveLife reports whether the reader has shown life since a time. If it has not
// and cannot, its few tags are alone in their silence, while many mean that it is down.
func (d *Detector) proveLife(dev *device, since time.Duration) (proven, alone bool) {
	if dev.lastSign >= min(since, d.now-wheelTick) {
		return true, false
	}
	if dev.beats() {
		return false, false
	}
	many := 2
	if dev.hasWill() {
		many = 3
	}
	if !dev.watches(many) {
		return false, true
	}
	if d.now-dev.lastSign > dev.downAfter() {
		d.fallSilent(dev, "all of its tags fell silent at once")
	}
	return false, false
}

// watches reports whether the reader has at least n well-read items on its shelves.
func (dev *device) watches(n int) bool {
	for _, ant := range dev.antennas {
		if ant == nil {
			continue
		}
		for it := range ant.shelf.sample(nil) {
			if it.home == ant && !it.onChange && !it.rhythm.poor() {
				if n--; n == 0 {
					return true
				}
			}
		}
	}
	return false
}
