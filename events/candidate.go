package events

import (
	"math/rand/v2"
	"strings"
	"time"
)

const (
	maxCandidates = 120_000
	// Past crowdedItems only a reader with fewer than fairShare items may add more, up to maxItems.
	crowdedItems = 250_000
	maxItems     = 300_000
	fairShare    = 10_000

	// settleTime is how long a tag is read, apart from its longest gap, before it belongs to a shelf.
	settleTime = 1500 * time.Millisecond
	// candidateLife is how long a tag that is not yet an item is remembered without a read.
	candidateLife = 90 * time.Second
	// repeatWait is how long a reader has to read a tag again before it is suspected of never doing so.
	repeatWait = 10 * time.Second
)

// candidatePool holds the tags that were read but are not yet items.
type candidatePool struct {
	items []*item
	// dice has a fixed seed, so that a replay always gives the same events.
	dice rand.PCG
}

// victim picks the least-read of a few candidates. Unlike the oldest, this
// gives a real tag a chance to be read again however fast invented ones come.
func (p *candidatePool) victim() *item {
	var worst *item
	for range 4 {
		it := p.items[p.dice.Uint64()%uint64(len(p.items))]
		if worst == nil || it.rhythm.gaps < worst.rhythm.gaps {
			worst = it
		}
	}
	return worst
}

func (d *Detector) newCandidate(ant *antenna, tag string) *item {
	if len(d.candidates.items) >= maxCandidates {
		d.forget(d.candidates.victim())
	}
	// The tag may be a slice of a whole message, which must not be kept alive.
	it := &item{tag: strings.Clone(tag), home: ant, shelf: ant.shelf, last: d.now, since: d.now}
	it.slot = int32(len(d.candidates.items))
	d.candidates.items = append(d.candidates.items, it)
	d.items[it.tag] = it
	d.timers.set(it, d.now+repeatWait)
	return it
}

func (d *Detector) itemCount() int { return len(d.items) - len(d.candidates.items) }

// admit reports whether there is room for one more item from this reader.
func (d *Detector) admit(dev *device) bool {
	known := d.itemCount()
	if known < crowdedItems || known < maxItems && dev.items < fairShare {
		return true
	}
	dev.refused++
	return false
}

func (d *Detector) seeCandidate(it *item) {
	it.rhythm.learn(d.now - it.last)
	it.rhythm.outpaced = it.shelf.view.outpaces(&it.rhythm)
	it.last = d.now
	r := &it.rhythm
	steady := r.gaps >= 4 || r.gaps >= 2 && r.longest < 1.3*r.mean
	if !steady || d.now-it.since-duration(r.longest) < settleTime {
		return
	}
	best := it.signals.best(d.now, nil)
	if best == nil || !d.admit(best.antenna.device) {
		return
	}
	// The rhythm so far may be that of several shelves together, or hold the pause of a hand bringing the item in.
	usual := (r.mean*float32(r.gaps) - r.longest) / float32(r.gaps-1)
	if it.signals.spanShelves() || r.gaps >= 14 && r.longest > max(2, 20*usual) {
		it.rhythm = rhythm{}
	}
	d.appear(it, best.antenna)
}

func (d *Detector) reviewCandidate(it *item) {
	dev := it.home.device
	if it.last-it.since < settleTime && d.now-it.since < 2*repeatWait && dev.lastRepeat < it.since {
		dev.unrepeated++
	}
	if due := it.last + candidateLife; d.now < due {
		d.timers.set(it, due)
		return
	}
	d.forget(it)
}
