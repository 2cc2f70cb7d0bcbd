package events

import "time"

const (
	// maxLinks is how many antennas are followed for one tag.
	maxLinks = 8
	// freshFor is how long an antenna counts as hearing a quickly read tag after a read.
	freshFor = 2 * time.Second
	// levelTime and restTime are the time constants, in seconds, of a link's two averages.
	levelTime = 0.4
	restTime  = 30
	// restReads is how many reads make a resting level.
	restReads = 12
)

// link is how one antenna hears one tag.
type link struct {
	antenna *antenna
	// first began the present run of reads.
	first, last time.Duration
	// level is the signal now, and rest where it has long been, in dBm.
	level, rest float32
	// pace is the usual gap in seconds.
	pace float32
	// overheard is for how many seconds it has heard the tag while another shelf, its owner, did too.
	overheard float32
	// reads counts all reads, and run those since first. Both stop at 255.
	reads, run uint8
	hasRSSI    bool
}

func (l *link) note(now time.Duration, r *Read) {
	gap := seconds(now - l.last)
	if !l.fresh(now) {
		l.first, l.run = now, 0
		if now-l.last > linkLife {
			l.overheard = 0
		}
	}
	if l.reads == 1 {
		l.pace = min(gap, 30)
	} else if l.reads > 1 {
		// One absence must not pass for a slow pace.
		l.pace += (min(gap, 3*l.pace+1) - l.pace) / float32(min(l.reads, 8))
	}
	l.last, l.reads, l.run = now, min(l.reads, 254)+1, min(l.run, 254)+1
	// A NaN or an absurd strength would spoil the averages for good.
	if !r.HasRSSI || !(r.RSSI > -200 && r.RSSI < 300) {
		return
	}
	rssi := float32(r.RSSI)
	if !l.hasRSSI {
		l.level, l.rest, l.hasRSSI = rssi, rssi, true
	}
	l.level += (rssi - l.level) * max(gap/(gap+levelTime), 0.05)
	if l.reads <= restReads {
		l.rest += (rssi - l.rest) / float32(l.reads)
	} else if abs(l.shift()) < 0.7*liftShift {
		l.rest += (rssi - l.rest) * max(min(gap, 1)/restTime, 1/float32(l.reads)-1/255.0)
	}
}

// fresh reports whether the antenna still hears the tag.
func (l *link) fresh(now time.Duration) bool {
	return now-l.last <= max(freshFor, duration(3*l.pace))
}

// settled reports whether the antenna has heard the tag for long enough to claim it.
func (l *link) settled() bool { return l.run >= 3 && l.last-l.first >= settleTime }

// shift is how far the signal is from its resting level, in dB.
func (l *link) shift() float32 {
	if l.reads <= restReads {
		return 0
	}
	return l.level - l.rest
}

// score ranks antennas by signal, marking down one that hardly ever reads the tag.
func (l *link) score(busiest uint8) float32 {
	share := float32(l.run) / float32(busiest)
	if !l.hasRSSI {
		return -60 + 10*share
	}
	return l.level - 40*max(0, 0.3-share)
}

// links keeps the first link in place, because most tags have no other.
type links struct {
	one  link
	more []link
}

func (s *links) count() int {
	if s.one.antenna == nil {
		return 0
	}
	return 1 + len(s.more)
}

func (s *links) get(i int) *link {
	if i == 0 {
		return &s.one
	}
	return &s.more[i-1]
}

// at finds or makes the link to an antenna. When all are taken, the stalest makes way.
func (s *links) at(ant *antenna, now time.Duration) *link {
	l := &s.one
	for i := range s.count() {
		if other := s.get(i); other.antenna == ant {
			return other
		} else if other.last < l.last {
			l = other
		}
	}
	if n := s.count(); n > 0 && n < maxLinks {
		s.more = append(s.more, link{})
		l = s.get(n)
	}
	*l = link{antenna: ant, first: now, last: now}
	return l
}

func (s *links) drop(ant *antenna) {
	n := s.count()
	for i := range n {
		if s.get(i).antenna != ant {
			continue
		}
		*s.get(i) = *s.get(n - 1)
		if n == 1 {
			s.one = link{}
		} else {
			s.more = s.more[:n-2]
		}
		return
	}
}

// best is the link that hears the tag best now, on one shelf or, given nil, on any.
func (s *links) best(now time.Duration, on *shelf) *link {
	var best *link
	busiest := uint8(1)
	for i := range s.count() {
		if l := s.get(i); l.fresh(now) {
			busiest = max(busiest, l.run)
		}
	}
	for i := range s.count() {
		l := s.get(i)
		if !l.fresh(now) || on != nil && l.antenna.shelf != on || l.antenna.device.removed {
			continue
		}
		if best == nil || l.score(busiest) > best.score(busiest) {
			best = l
		}
	}
	return best
}

func (s *links) spanShelves() bool {
	for i := range s.more {
		if s.more[i].antenna.shelf != s.one.antenna.shelf {
			return true
		}
	}
	return false
}

func (s *links) forgetOverhearing() {
	for i := range s.count() {
		s.get(i).overheard = 0
	}
}

// restHere takes the present signal as the resting one.
func (s *links) restHere() {
	for i := range s.count() {
		l := s.get(i)
		l.rest = l.level
	}
}

func abs(x float32) float32 { return max(x, -x) }
