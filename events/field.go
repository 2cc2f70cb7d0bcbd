package events

import (
	"slices"
	"strings"
	"time"
)

const (
	// runGap is the silence after which a tag has left an exit's or a desk's field.
	runGap = 3 * time.Second
	// sightingLife is how long a tag is remembered after that. It outlasts the slowest verdict of a shelf.
	sightingLife = 2 * poorWait
	// maxSightings bounds the tags that one exit or desk remembers. Further ones count as refused.
	maxSightings = 20_000
	sweepEvery   = 5 * time.Second
)

// field is what an exit or a desk hears. Its tags are not its items, and nothing of it is saved.
type field struct {
	role Role
	tags map[string]*sighting
	// undecided are the tags of items that may yet turn out to have passed an exit.
	undecided []string
	sweptAt   time.Duration
}

// sighting is the latest run of reads of one tag in a field.
type sighting struct {
	tag         string
	antenna     *antenna
	first, last time.Duration
	reads       int
	// presentAt lists the on-change antennas that say that the tag is there.
	presentAt []*antenna
	// told marks a run that a device announced, so that one read is as good as many.
	told bool
	// stranger marks a run that began before the tag was an item. It may be on a shopper's own coat.
	stranger bool
	// level is the signal now, in dBm, if hasRSSI.
	level   float32
	hasRSSI bool

	undecided bool
	rest      rest
}

// present reports whether an on-change reader's word still stands. After an outage it does not.
func (s *sighting) present() bool {
	return slices.ContainsFunc(s.presentAt, func(ant *antenna) bool { return ant.works() && s.last >= ant.resumed })
}

func (s *sighting) running(now time.Duration) bool { return s.present() || now-s.last < runGap }

// heardUntil is the last time at which the tag is known to have been in the field.
func (s *sighting) heardUntil(now time.Duration) time.Duration {
	if s.present() {
		return now
	}
	return s.last
}

func (s *sighting) note(now time.Duration, ant *antenna, r *Read) {
	if !s.running(now) && r.Kind != ReadAbsent {
		*s = sighting{tag: s.tag, first: now, undecided: s.undecided, rest: s.rest}
	}
	s.antenna = ant
	s.last = now
	s.reads++
	s.told = s.told || r.Kind != ReadSeen
	s.presentAt = slices.DeleteFunc(s.presentAt, func(other *antenna) bool { return other == ant })
	if r.Kind == ReadPresent {
		s.presentAt = append(s.presentAt, ant)
	}
	if !r.HasRSSI || !(r.RSSI > -200 && r.RSSI < 300) {
		return
	}
	if !s.hasRSSI {
		s.level = float32(r.RSSI)
		s.hasRSSI = true
	}
	s.level += (float32(r.RSSI) - s.level) / 2
}

// sight notes a read in a field. It gives nil for a read that says nothing new, or that there is no room for.
func (d *Detector) sight(ant *antenna, r *Read) *sighting {
	f := ant.shelf.field
	s := f.tags[r.Tag]
	switch {
	case r.Kind == ReadWeight, r.Kind == ReadAbsent && (s == nil || len(s.presentAt) == 0):
		return nil
	case s != nil:
	case len(f.tags) >= maxSightings:
		ant.device.refused++
		return nil
	default:
		s = &sighting{tag: strings.Clone(r.Tag), last: never}
		f.tags[s.tag] = s
	}
	s.note(d.now, ant, r)
	return s
}

func (d *Detector) observeField(ant *antenna, r *Read) {
	it := d.items[r.Tag]
	if it != nil && it.stage == candidate {
		it = nil
	}
	switch {
	case ant.shelf.Role == RoleDesk:
		d.seeAtDesk(ant, r, it)
	case it != nil:
		d.seeAtExit(ant, r, it)
	case r.Kind != ReadSeen:
		if s := d.sight(ant, r); s != nil {
			s.stranger = true
		}
	}
}

func (d *Detector) advanceField(sh *shelf) {
	f := sh.field
	f.undecided = slices.DeleteFunc(f.undecided, func(tag string) bool { return d.reviewPassage(sh, tag) })
	if d.now-f.sweptAt < sweepEvery {
		return
	}
	f.sweptAt = d.now
	for tag, s := range f.tags {
		if !s.undecided && !s.running(d.now) && !s.rest.holds(d.items[tag]) {
			delete(f.tags, tag)
		}
	}
}
