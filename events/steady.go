package events

import (
	"math"
	"time"
)

const (
	// steadyTime is how long a load stays level before it counts. quickTime is enough
	// for a load that no leaning hand could make, from a scale that sends quickWeights in that time.
	steadyTime   = 1750 * time.Millisecond
	quickTime    = 800 * time.Millisecond
	quickWeights = 6
	// smoothTime is the time over which a fast scale's weights are averaged, since a real shelf shakes.
	smoothTime = 90 * time.Millisecond
	// levelMemory is how many weights a level averages, so that it follows drift.
	levelMemory = 16
	// minBand is the least that a level may wander, in grams, while the item's weight is unknown.
	minBand = 5
	// rebootGap is the shortest break in a stream of weights that could hide a reboot.
	rebootGap = 2 * time.Second
	// A scale that repeats one load streamRepeats times, evenly and for streamTime, does not speak only on change.
	streamRepeats = 10
	streamTime    = 3 * time.Second
)

// platform follows one load cell's weights, and finds the levels among them.
type platform struct {
	antenna  *antenna
	smoother smoother
	// level is the mean of the weights since began.
	level       float64
	began, last time.Duration
	weights     int
	sparse      bool
	// previous is the last weight, noise the usual change between two, and pace the usual seconds between them.
	previous, noise, pace float64
	// repeats counts the weights of this level that came at its pace, in a row.
	repeats int
}

// smoother averages the weights that come in quick succession.
type smoother struct {
	// sum and count are of the weights held back, and sumBefore and countBefore of those last given out.
	sum, sumBefore     float64
	count, countBefore int
	// latest is the newest weight, which came at latestAt.
	latest   float64
	latestAt time.Duration
}

func (s *smoother) add(now time.Duration, grams float64) {
	s.sum += grams
	s.count++
	s.latest = grams
	s.latestAt = now
}

// mean gives out the weights held back. Those of a fast scale are averaged with the batch before too.
func (s *smoother) mean() float64 {
	mean := s.sum / float64(s.count)
	if s.count > 2 && s.countBefore > 2 {
		mean = (s.sum + s.sumBefore) / float64(s.count+s.countBefore)
	}
	*s = smoother{sumBefore: s.sum, countBefore: s.count, latest: s.latest, latestAt: s.latestAt}
	return mean
}

// add takes a weight, and reports whether it followed a break in a steady stream.
func (p *platform) add(now time.Duration, r *Read, itemGrams float64) (afterBreak bool) {
	p.sparse = r.Sparse
	if p.weights == 0 || now-p.smoother.latestAt > 3*smoothTime {
		p.smoother = smoother{}
	}
	p.smoother.add(now, r.Grams)
	if p.weights > 0 && now-p.last < smoothTime {
		return false
	}
	return p.follow(now, p.smoother.mean(), itemGrams)
}

// takeLastWord follows the final weight of a burst from a scale that speaks only on change.
func (p *platform) takeLastWord(now time.Duration, itemGrams float64) {
	s := &p.smoother
	quiet := now-s.latestAt > 3*smoothTime
	if quiet && p.weights > 0 && s.latest != p.previous && p.silenceConfirms() {
		p.follow(s.latestAt, s.latest, itemGrams)
	}
}

func (p *platform) follow(now time.Duration, grams, itemGrams float64) (afterBreak bool) {
	if p.weights > 0 {
		gap := (now - p.last).Seconds()
		afterBreak = p.pace > 0 && p.pace < 2 && gap > rebootGap.Seconds() && gap > 8*p.pace && p.weights >= 5
		p.learnPace(gap)
		p.noise += (min(math.Abs(grams-p.previous), 2*p.noise+1) - p.noise) / 8
	}
	if p.weights == 0 || afterBreak || math.Abs(grams-p.level) > p.band(itemGrams) {
		p.began = now
		p.weights = 0
		p.repeats = 0
	}
	p.weights++
	p.level += (grams - p.level) / float64(min(p.weights, levelMemory))
	p.previous = grams
	p.last = now
	return afterBreak
}

func (p *platform) learnPace(gap float64) {
	if p.pace == 0 {
		p.pace = gap
	}
	p.repeats++
	if math.Abs(gap-p.pace) > p.pace/2+smoothTime.Seconds() {
		p.repeats = 0
	}
	p.pace += (gap - p.pace) / 4
}

// streams reports whether the scale sends its load whether or not that changes.
func (p *platform) streams() bool { return p.repeats >= streamRepeats && p.last-p.began >= streamTime }

// band is how far a weight may be from the level and still belong to it.
func (p *platform) band(itemGrams float64) float64 {
	if itemGrams == 0 {
		return max(minBand, min(3*p.noise, 10*minBand))
	}
	return max(0.1*itemGrams, min(3*p.noise, 0.3*itemGrams))
}

// steady reports whether the level counts. A sparse scale's silence confirms its last weight.
func (p *platform) steady(now time.Duration) bool {
	switch {
	case p.weights == 0 || now-p.began < steadyTime:
		return false
	case p.last-p.began >= steadyTime/2:
		return true
	case !p.silenceConfirms():
		return false
	}
	busy := p.pace > 0 && p.pace < 0.5 && p.weights >= 3
	return !busy || now-p.last >= steadyTime
}

// silenceConfirms reports whether no news is no change. A scale that repeats itself
// only seldom may also speak on change, but a quick one that falls silent has failed.
func (p *platform) silenceConfirms() bool {
	dev := p.antenna.device
	return p.sparse && (!dev.streams() || dev.streamGap > steadyTime/2)
}

// settling reports whether the level counts if no hand could have made it.
func (p *platform) settling() bool { return p.weights >= quickWeights && p.last-p.began >= quickTime }
