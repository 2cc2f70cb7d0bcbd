package events

import "math"

// takeLevel explains a steady load: as the baseline, drift, a new zero, items, or something else on the shelf.
func (d *Detector) takeLevel(sh *shelf, grams float64) {
	s := sh.scale
	step := grams - s.Base
	switch {
	case !s.HasBase:
		s.Base, s.HasBase = grams, true
		d.recount(sh)
	case math.Abs(step) <= s.slack():
		s.rebase(grams)
	case s.rebooted || s.unseen && math.Abs(grams) <= s.slack():
		s.rebase(grams)
		d.touchShelf(sh)
	case s.odd != 0 && math.Abs(step-s.odd) <= s.slack():
		s.odd = step
		d.settleOddLoad(sh)
	default:
		d.takeStep(sh, step)
	}
}

// settleOddLoad decides what a lasting load that is no whole number of items was.
func (d *Detector) settleOddLoad(sh *shelf) {
	s, lasted := sh.scale, d.now-sh.scale.oddAt
	switch {
	case s.itemGrams == 0 && lasted >= leanTime:
		// Stock for a shelf that has yet to learn what one item weighs.
		s.Base, s.odd = s.Base+s.odd, 0
	case s.itemGrams > 0 && s.odd >= refillUnits*s.itemGrams && lasted >= refillTime:
		units := int(min(math.Round(s.odd/s.itemGrams), maxUnits))
		s.Base, s.odd = s.Base+s.odd, 0
		d.returnUnits(sh, units)
	case lasted >= oddLoadTime:
		s.rebase(s.Base + s.odd)
	}
}

// slack is the largest change of load that is only drift.
func (s *scale) slack() float64 {
	if s.itemGrams > 0 && !s.Learned {
		return wholeSlack * s.itemGrams
	}
	slack := float64(minLearnedGrams)
	for _, p := range s.platforms {
		slack = max(slack, 3*p.noise)
	}
	return max(slack, 0.05*s.itemGrams)
}

// rebase takes a new load to stand for the same items.
func (s *scale) rebase(grams float64) {
	s.Tare += grams - s.Base
	s.Base, s.odd = grams, 0
}

func (d *Detector) takeStep(sh *shelf, step float64) {
	s := sh.scale
	s.lastStep = step - s.odd
	if sh.ItemGrams == 0 && s.odd == 0 && !s.unseen {
		d.learnItem(sh, step)
	}
	units, whole := s.units(step)
	if more, ok := s.units(step - s.odd); !whole && ok && d.now-s.oddAt >= leanTime {
		// Items came or went while something else lay on the shelf.
		units, step = more, step-s.odd
	} else if whole || step < 0 && units != 0 && !s.unseen {
		// A hand can only add load, so an uneven loss is items too.
		s.odd = 0
	} else {
		s.odd, s.oddAt = step, d.now
		return
	}
	s.Base += step
	if units < 0 {
		d.takeUnits(sh, -units, -step)
	} else {
		d.returnUnits(sh, units)
	}
}

// units is the number of items nearest to a step, and whether it explains the step.
func (s *scale) units(step float64) (n int, whole bool) {
	if last := len(s.lifts) - 1; last >= 0 && math.Abs(step-s.lifts[last].Grams) <= s.slack() {
		return s.lifts[last].Quantity, true
	}
	if s.itemGrams == 0 || math.Abs(step/s.itemGrams) > maxUnits {
		return 0, false
	}
	exact := step / s.itemGrams
	near := math.Round(exact)
	// Items differ a little, so a handful may be further off than one.
	return int(near), near != 0 && math.Abs(exact-near) <= min(0.3, wholeSlack/2+0.03*math.Abs(near))
}

// learnItem takes the first loss for one item, and a later one that divides it for a better guess.
func (d *Detector) learnItem(sh *shelf, step float64) {
	s, loss := sh.scale, -step
	if loss <= 0 {
		return
	}
	if s.itemGrams == 0 {
		s.itemGrams, s.Learned = loss, true
		d.recount(sh)
		return
	}
	// The earlier guess may have been a handful of up to five.
	for parts := 1.0; parts <= 5; parts++ {
		guess := s.itemGrams / parts
		n := math.Round(loss / guess)
		if guess < minLearnedGrams || n == 0 || math.Abs(loss/guess-n) > 0.12 || parts > 1 && n > 3 {
			continue
		}
		s.itemGrams = guess + (loss/n-guess)/4
		if parts > 1 {
			for i := range s.lifts {
				s.lifts[i].Quantity *= int(parts)
			}
			d.recount(sh)
		}
		return
	}
}
