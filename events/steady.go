package events

import (
	"math"
	"time"
)

const (
	// steadyTime is how long a load stays level before it counts.
	steadyTime = 1750 * time.Millisecond
	// levelMemory is how many weights a level averages, so that it follows drift.
	levelMemory = 16
	// minBand is the least that a level may wander, in grams, while the item's weight is unknown.
	minBand = 5
	// rebootGap is the shortest break in a stream of weights that could hide a reboot.
	rebootGap = 2 * time.Second
)

// platform follows one load cell's weights, and finds the levels among them.
type platform struct {
	antenna *antenna
	// level is the mean of the weights since began.
	level       float64
	began, last time.Duration
	weights     int
	sparse      bool
	// previous is the last weight, noise the usual change between two, and pace the usual seconds between them.
	previous, noise, pace float64
}

// add takes a weight, and reports whether it followed a break in a steady stream.
func (p *platform) add(now time.Duration, r *Read, itemGrams float64) (afterBreak bool) {
	if p.weights > 0 {
		gap := now - p.last
		afterBreak = p.pace > 0 && p.pace < 2 && gap > rebootGap && gap.Seconds() > 8*p.pace && p.weights >= 5
		if p.pace == 0 {
			p.pace = gap.Seconds()
		}
		p.pace += (gap.Seconds() - p.pace) / 4
		p.noise += (min(math.Abs(r.Grams-p.previous), 2*p.noise+1) - p.noise) / 8
	}
	if p.weights == 0 || afterBreak || math.Abs(r.Grams-p.level) > p.band(itemGrams) {
		p.began, p.weights = now, 0
	}
	p.weights++
	p.level += (r.Grams - p.level) / float64(min(p.weights, levelMemory))
	p.previous, p.last, p.sparse = r.Grams, now, r.Sparse
	return afterBreak
}

// band is how far a weight may be from the level and still belong to it.
func (p *platform) band(itemGrams float64) float64 {
	if itemGrams == 0 {
		return max(minBand, min(3*p.noise, 10*minBand))
	}
	return max(0.1*itemGrams, min(3*p.noise, 0.3*itemGrams))
}

// steady reports whether the level counts. A sparse scale's silence confirms its last weight.
func (p *platform) steady(now time.Duration) bool {
	if p.weights == 0 || now-p.began < steadyTime {
		return false
	}
	streaming := p.pace > 0 && p.pace < 0.5 && p.weights >= 3
	return p.sparse && !streaming || p.last-p.began >= steadyTime/2 || p.sparse && now-p.last >= steadyTime
}
