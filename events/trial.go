package events

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

const (
	// maxTrialTime ends a test or a wave that nobody ends.
	maxTrialTime = 10 * time.Minute
	// maxTestLifts is how many lifts one test lists.
	maxTestLifts = 100
)

// ShelfTest is what the latest test of a shelf has seen.
type ShelfTest struct {
	Running bool
	// Until is when it ends, or ended.
	Until time.Time
	// Lifts are in order of time. One that was retracted is not among them, and counts as a nudge.
	Lifts  []TestLift
	Nudges int
}

// TestLift is one lift during a test.
type TestLift struct {
	// Tag is empty for a scale.
	Tag  string
	Time time.Time
	By   Method
	// Delay is from the first sign of the lift in the reads to the verdict.
	Delay time.Duration
	// Back says that the item was seen to be put back.
	Back bool
}

// StartTest begins a test of a shelf, afresh if one is running, and reports whether the shelf has any antenna.
// Until it ends, after length or ten minutes at most, lifts there are counted and timed but change nothing.
// An item in hand then has 30 seconds to come back. What is really gone or new is found as after downtime.
// A test does not outlast a restart.
func (d *Detector) StartTest(now Moment, shelf string, length time.Duration) bool {
	d.setClock(now)
	sh := d.shelves[shelf]
	if sh == nil || len(sh.antennas) == 0 {
		return false
	}
	sh.test = ShelfTest{}
	sh.testUntil = d.now + min(length, maxTrialTime)
	d.syncTrial(sh)
	return true
}

// EndTest ends a shelf's test, if one is running.
func (d *Detector) EndTest(now Moment, shelf string) {
	d.setClock(now)
	if sh := d.shelves[shelf]; sh != nil {
		sh.testUntil = min(sh.testUntil, d.now)
		d.syncTrial(sh)
	}
}

// Test gives the running or latest test of a shelf, if it has had one.
func (d *Detector) Test(shelf string) (ShelfTest, bool) {
	sh := d.shelves[shelf]
	if sh == nil || sh.testUntil == never {
		return ShelfTest{}, false
	}
	test := sh.test
	test.Running = d.now < sh.testUntil
	test.Until = d.wallAt(sh.testUntil)
	test.Lifts = slices.Clone(test.Lifts)
	return test, true
}

// trial sets a shelf aside for a test or a wave. Its reads go to a second
// detector, which starts with the shelf's items and whose changes are never stored.
type trial struct {
	detector *Detector
	began    time.Duration
	// wantedAt is when a test or a wave last asked for it.
	wantedAt time.Duration
	// words holds what on-change readers last said of each tag, which they will not say again.
	words map[word]ReadKind
}

type word struct {
	tag     string
	antenna *antenna
}

func (d *Detector) wantsTrial(sh *shelf) bool {
	waving := slices.ContainsFunc(sh.antennas, func(ant *antenna) bool { return d.now < ant.device.waveUntil })
	return waving || d.now < sh.testUntil && len(sh.antennas) > 0
}

// syncTrial begins or ends a shelf's trial, as its test and its readers' waves ask.
func (d *Detector) syncTrial(sh *shelf) {
	switch t := sh.trial; {
	case d.wantsTrial(sh):
		if t == nil {
			d.beginTrial(sh)
		}
		sh.trial.wantedAt = d.now
	case t != nil && (d.now-t.wantedAt >= guestTime || !t.awaitsStock(sh)):
		d.endTrial(sh)
	}
}

// awaitsStock reports whether the installer has yet to put back some of the shelf's own items.
func (t *trial) awaitsStock(sh *shelf) bool {
	if s := t.detector.shelf(sh.ID).scale; s != nil && len(s.lifts) > 0 {
		return true
	}
	return slices.ContainsFunc(sh.items, func(it *item) bool {
		twin := t.detector.items[it.tag]
		return twin != nil && twin.stage == inHand
	})
}

func (d *Detector) moment() Moment { return Moment{Elapsed: d.now, Wall: d.wall} }

func (d *Detector) trialSettings(sh *shelf) Settings {
	s := Settings{Shelves: []Shelf{sh.Shelf}}
	for _, ant := range sh.antennas {
		s.Readers = append(s.Readers, Reader{Name: ant.device.Name, Life: LifeBeat})
	}
	return s
}

func (d *Detector) beginTrial(sh *shelf) {
	t := &trial{began: d.now, words: map[word]ReadKind{}}
	t.detector = NewDetector(d.moment(), d.trialSettings(sh), State{})
	sh.trial = t
	t.followReaders(sh)
	for _, ant := range sh.antennas {
		t.twin(ant).device.channels = ant.device.channels
	}
	for _, it := range sh.items {
		t.copyItem(it)
	}
	if sh.scale != nil {
		t.copyScale(sh)
	}
}

// twin is the trial's own antenna for a real one.
func (t *trial) twin(ant *antenna) *antenna {
	return t.detector.antenna(t.detector.devices[ant.device.Name], ant.number)
}

// copyItem hands the item's signals over, since it will stand a little elsewhere afterwards.
func (t *trial) copyItem(it *item) {
	d := t.detector
	twin := d.newCandidate(t.twin(it.home), it.tag)
	d.followTry(twin, twin.shelf, d.now, true)
	d.shelve(twin, twin.home)
	twin.rhythm = it.rhythm
	twin.onChange = it.onChange
	twin.watchFrom = it.watchFrom
	for i := range it.signals.count() {
		if sig := *it.signals.get(i); sig.antenna.shelf == it.shelf {
			sig.antenna = t.twin(sig.antenna)
			*twin.signals.at(sig.antenna, d.now) = sig
		}
	}
	it.signals.relearn()
}

func (t *trial) copyScale(sh *shelf) {
	s := *sh.scale
	s.OtherGrams = slices.Clone(s.OtherGrams)
	s.lifts = nil
	s.platforms = nil
	for _, p := range sh.scale.platforms {
		twin := *p
		twin.antenna = t.twin(p.antenna)
		s.platforms = append(s.platforms, &twin)
	}
	t.detector.shelf(sh.ID).scale = &s
}

// followReaders makes the trial's readers and cables work while the real ones do.
func (t *trial) followReaders(sh *shelf) {
	for _, ant := range sh.antennas {
		twin := t.twin(ant)
		if ant.device.state == StateUp {
			t.detector.hearBeat(twin.device)
		} else {
			t.detector.lose(twin.device, ant.device.reason)
		}
		twin.unplugged = ant.unplugged
		twin.resumed = max(twin.resumed, ant.resumed)
	}
}

// setAside takes a read that a trial keeps from changing anything, and reports whether it was one.
func (d *Detector) setAside(ant *antenna, r *Read) bool {
	if ant.shelf.trial == nil && d.now < ant.device.waveUntil {
		d.beginTrial(ant.shelf)
	}
	if ant.shelf.trial != nil {
		d.observeTrial(ant, r)
		return true
	}
	return d.guests.take(ant, r)
}

// observeTrial takes a read by a shelf that is set aside.
func (d *Detector) observeTrial(ant *antenna, r *Read) {
	t := ant.shelf.trial
	it := d.items[r.Tag]
	if overheard := it != nil && it.stage == onShelf && it.shelf != ant.shelf; !overheard {
		t.detector.setClock(d.moment())
		t.detector.observe(t.twin(ant).device, r)
	}
	if r.Kind == ReadWeight {
		d.weigh(ant, r)
		return
	}
	if it == nil || it.stage == candidate {
		d.admitGuest(r.Tag)
	}
	if (r.Kind == ReadPresent || r.Kind == ReadAbsent) && len(t.words) < maxCandidates {
		t.words[word{tag: strings.Clone(r.Tag), antenna: ant}] = r.Kind
	}
	d.noteWave(ant, r)
}

func (d *Detector) advanceTrial(sh *shelf) {
	t := sh.trial
	t.detector.setClock(d.moment())
	t.followReaders(sh)
	t.detector.Advance(d.moment())
	for _, e := range t.detector.Drain().Events {
		if d.now < sh.testUntil {
			sh.test.note(e, t.detector)
		}
	}
	d.syncTrial(sh)
}

// note takes an event of the trial's detector.
func (test *ShelfTest) note(e Event, from *Detector) {
	open := slices.IndexFunc(test.Lifts, func(l TestLift) bool { return l.Tag == e.Tag && !l.Back })
	switch {
	case e.Kind == PickedUp && !e.Inferred && len(test.Lifts) < maxTestLifts:
		test.Lifts = append(test.Lifts, from.describeLift(e))
	case open < 0:
	case e.Kind == PutBack:
		test.Lifts[open].Back = true
	case e.Kind == Retracted:
		test.Lifts = slices.Delete(test.Lifts, open, open+1)
		test.Nudges++
	}
}

func (d *Detector) describeLift(e Event) TestLift {
	lift := TestLift{Tag: e.Tag, Time: e.Time.Time, By: ByLeaving}
	if e.Tag == "" {
		lift.By = ByWeight
		lift.Delay = d.now - d.shelves[e.Shelf].scale.levelSince()
	} else if it := d.items[e.Tag]; it != nil && it.trip != nil {
		lift.Delay = it.since - it.trip.left
		if it.trip.inField {
			lift.By = ByMovement
		}
	}
	return lift
}

// endTrial lets the shelf find out what has really changed, as after downtime.
func (d *Detector) endTrial(sh *shelf) {
	words := sh.trial.words
	sh.trial = nil
	for _, ant := range sh.antennas {
		ant.resumed = d.now
	}
	for _, it := range sh.items {
		it.signals.relearn()
		it.watchFrom = d.now + calmTime
	}
	if sh.scale != nil {
		sh.scale.unseen = true
	}
	// Arrivals come first, so that an item that changed antennas never seems to have left.
	inOrder := func(a, b word) int {
		return cmp.Or(cmp.Compare(words[a], words[b]), cmp.Compare(a.tag, b.tag), cmp.Compare(a.antenna.name, b.antenna.name))
	}
	for _, w := range slices.SortedFunc(maps.Keys(words), inOrder) {
		if !w.antenna.device.removed {
			d.observeShelf(w.antenna, &Read{Kind: words[w], Tag: w.tag})
		}
	}
}

// restartTrials follows new settings. Only the trial of a shelf that they changed starts again.
func (d *Detector) restartTrials() {
	for _, sh := range d.shelfList {
		if t := sh.trial; t != nil && !t.fits(sh) {
			d.endTrial(sh)
		}
		d.syncTrial(sh)
	}
}

func (t *trial) fits(sh *shelf) bool {
	was := t.detector.settings.Shelves[0]
	same := was.ItemGrams == sh.ItemGrams && was.IgnoreMovement == sh.IgnoreMovement && was.Role == sh.Role
	return same && slices.Equal(was.Antennas, sh.Antennas) && !slices.ContainsFunc(sh.antennas, func(ant *antenna) bool {
		return t.detector.devices[ant.device.Name] == nil || ant.device.remodelledAt > t.began
	})
}
