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

// heard is a sighting in the form that is cheap to keep for every read.
type heard struct {
	tag     string
	at      time.Time
	value   float64
	antenna int
	kind    events.ReadKind
	hasRSSI bool
}

func (h heard) sighting() Sighting {
	sighting := Sighting{Tag: h.tag, Antenna: h.antenna, Time: h.at}
	if h.kind == events.ReadWeight {
		sighting.Grams = &h.value
	} else if h.hasRSSI {
		sighting.RSSI = &h.value
	}
	return sighting
}

type antennaLog struct {
	reads        uint64
	last         heard
	disconnected bool
}

type place struct {
	tag     string
	antenna int
}

type watched struct {
	last  heard
	since time.Time
	reads int
}

// sightings feeds the installer's live view. Per-tag figures cost a map
// update a read, so they run only while someone is looking.
type sightings struct {
	antennas   []antennaLog
	recent     [recentReads]heard
	count      uint64
	watched    map[place]*watched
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
	last := heard{tag: read.Tag, at: now, value: read.RSSI, antenna: max(read.Antenna, 1), kind: read.Kind, hasRSSI: read.HasRSSI}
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

func (s *sightings) track(last heard) {
	if last.at.After(s.watchUntil) {
		s.watched = nil
		return
	}
	key := place{last.tag, last.antenna}
	entry := s.watched[key]
	if entry == nil {
		if len(s.watched) == maxWatched {
			return
		}
		entry = &watched{since: last.at}
		s.watched[key] = entry
	}
	entry.last = last
	entry.reads++
}

func (s *sightings) watch(now time.Time) []Sighting {
	idle := s.watched == nil || now.After(s.watchUntil)
	s.watchUntil = now.Add(watchFor)
	if idle {
		s.watched = map[place]*watched{}
		for _, last := range slices.Backward(s.newest()) {
			s.track(last)
		}
	}
	maps.DeleteFunc(s.watched, func(_ place, entry *watched) bool { return now.Sub(entry.last.at) > watchFor })
	list := make([]Sighting, 0, len(s.watched))
	for _, entry := range s.watched {
		sighting := entry.last.sighting()
		sighting.Since, sighting.Reads = entry.since, entry.reads
		list = append(list, sighting)
	}
	slices.SortFunc(list, func(a, b Sighting) int {
		return cmp.Or(b.Since.Compare(a.Since), cmp.Compare(a.Tag, b.Tag), cmp.Compare(a.Antenna, b.Antenna))
	})
	return list
}

func (s *sightings) newest() []heard {
	list := make([]heard, min(s.count, recentReads))
	for age := range list {
		list[age] = s.recent[(s.count-1-uint64(age))%recentReads]
	}
	return list
}

func (s *sightings) fill(status *Status) {
	status.Antennas, status.Recent = []Antenna{}, []Sighting{}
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
