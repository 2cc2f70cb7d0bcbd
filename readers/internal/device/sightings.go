package device

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"shelfd/events"
)

const (
	// MaxAntenna is the highest antenna number that a read may name.
	MaxAntenna = 256

	recentReads = 32
	maxWatched  = 5000
	// watchFor is how long one look at the live view keeps per-tag figures running.
	watchFor = 30 * time.Second
)

// sample is a sighting in the form that is cheap to keep for every read.
type sample struct {
	tag     string
	at      time.Time
	value   float64
	antenna int
	kind    events.ReadKind
	hasRSSI bool
}

func (s sample) sighting() Sighting {
	sighting := Sighting{Tag: s.tag, Antenna: s.antenna, Time: s.at}
	if s.kind == events.ReadWeight {
		sighting.Grams = &s.value
	} else if s.hasRSSI {
		sighting.RSSI = &s.value
	}
	return sighting
}

type antennaLog struct {
	reads        uint64
	last         sample
	disconnected bool
}

type tagAtAntenna struct {
	tag     string
	antenna int
}

type tagTotals struct {
	last  sample
	since time.Time
	reads int
}

// sightings feeds the installer's live view. Per-tag figures cost a map
// update a read, so they run only while someone is looking.
type sightings struct {
	antennas   []antennaLog
	recent     [recentReads]sample
	count      uint64
	watched    map[tagAtAntenna]*tagTotals
	watchUntil time.Time
}

func (s *sightings) antenna(number int) *antennaLog {
	number = min(max(number, 1), MaxAntenna)
	for len(s.antennas) < number {
		s.antennas = append(s.antennas, antennaLog{})
	}
	return &s.antennas[number-1]
}

func (s *sightings) note(now time.Time, read *events.Read) {
	last := sample{
		tag:     read.Tag,
		at:      now,
		value:   read.RSSI,
		antenna: max(read.Antenna, 1),
		kind:    read.Kind,
		hasRSSI: read.HasRSSI,
	}
	if read.Kind == events.ReadWeight {
		last.value = read.Grams
	}
	antenna := s.antenna(read.Antenna)
	*antenna = antennaLog{reads: antenna.reads + 1, last: last}
	s.recent[s.count%recentReads] = last
	s.count++
	if s.watched != nil {
		s.track(last)
	}
}

func (s *sightings) track(last sample) {
	if last.at.After(s.watchUntil) {
		s.watched = nil
		return
	}
	key := tagAtAntenna{last.tag, last.antenna}
	entry := s.watched[key]
	if entry == nil {
		if len(s.watched) == maxWatched {
			return
		}
		entry = &tagTotals{since: last.at}
		s.watched[key] = entry
	}
	entry.last = last
	entry.reads++
}

func (s *sightings) watch(now time.Time) []Sighting {
	idle := s.watched == nil || now.After(s.watchUntil)
	s.watchUntil = now.Add(watchFor)
	if idle {
		s.watched = map[tagAtAntenna]*tagTotals{}
		for _, last := range slices.Backward(s.newest()) {
			s.track(last)
		}
	}
	maps.DeleteFunc(s.watched, func(_ tagAtAntenna, entry *tagTotals) bool { return now.Sub(entry.last.at) > watchFor })
	list := make([]Sighting, 0, len(s.watched))
	for _, entry := range s.watched {
		sighting := entry.last.sighting()
		sighting.Since = entry.since
		sighting.Reads = entry.reads
		list = append(list, sighting)
	}
	slices.SortFunc(list, func(a, b Sighting) int {
		return cmp.Or(b.Since.Compare(a.Since), cmp.Compare(a.Tag, b.Tag), cmp.Compare(a.Antenna, b.Antenna))
	})
	return list
}

func (s *sightings) newest() []sample {
	list := make([]sample, min(s.count, recentReads))
	for age := range list {
		list[age] = s.recent[(s.count-1-uint64(age))%recentReads]
	}
	return list
}

func (s *sightings) fill(status *Status) {
	status.Antennas = []Antenna{}
	status.Recent = []Sighting{}
	for index, log := range s.antennas {
		if log.reads == 0 && !log.disconnected {
			continue
		}
		antenna := Antenna{Antenna: index + 1, Disconnected: log.disconnected, Reads: log.reads}
		if log.reads > 0 {
			antenna.Last = log.last.sighting()
		}
		status.Antennas = append(status.Antennas, antenna)
	}
	for _, last := range s.newest() {
		status.Recent = append(status.Recent, last.sighting())
	}
}
