package events

import (
	"math"
	"slices"
)

const (
	// maxKinds is how many weights of item one shelf learns.
	maxKinds = 3
	// maxKindRatio is how much heavier a new kind may be than those known. More is likelier a handful.
	maxKindRatio = 5.5
	// maxMixed is the most of each kind that explain one step together.
	maxMixed = 2
	// One item is within itemSpread of its kind's weight, and each of a handful within handfulSpread.
	itemSpread    = 0.1
	handfulSpread = 0.03
)

// kinds lists the weights of item on the shelf.
func (s *scale) kinds() []float64 {
	if s.itemGrams == 0 {
		return nil
	}
	return append([]float64{s.itemGrams}, s.OtherGrams...)
}

// lightest is the weight of the lightest item, or zero while that is unknown.
func (s *scale) lightest() float64 {
	lightest := s.itemGrams
	for _, grams := range s.OtherGrams {
		lightest = min(lightest, grams)
	}
	return lightest
}

// fewestItems is the least number of items of these kinds that weigh so much, or zero if none do.
func fewestItems(grams float64, kinds []float64) (fewest int) {
	consider := func(n int, weight, spread float64) {
		if n > 0 && math.Abs(grams-weight) <= spread && (fewest == 0 || n < fewest) {
			fewest = n
		}
	}
	for i, kind := range kinds {
		consider(1, kind, itemSpread*kind)
		n := min(math.Round(grams/kind), maxUnits)
		consider(int(n), n*kind, min(handfulSpread*n, 0.3)*kind)
		for _, other := range kinds[:i] {
			for a := 1; a <= maxMixed; a++ {
				for b := 1; b <= maxMixed; b++ {
					weight := float64(a)*kind + float64(b)*other
					consider(a+b, weight, handfulSpread*weight)
				}
			}
		}
	}
	return fewest
}

// units is the number of items nearest to a step, and whether it explains the step.
func (s *scale) units(step float64) (n int, whole bool) {
	if i := s.liftOf(step); i >= 0 {
		return s.lifts[i].Quantity, true
	}
	if s.itemGrams == 0 || math.Abs(step/s.itemGrams) > maxUnits {
		return 0, false
	}
	if len(s.OtherGrams) > 0 {
		n = fewestItems(math.Abs(step), s.kinds())
		if n > 0 {
			return int(math.Copysign(float64(n), step)), true
		}
	}
	exact := step / s.itemGrams
	near := math.Round(exact)
	// Items differ a little, so a handful may be further off than one.
	return int(near), near != 0 && math.Abs(exact-near) <= min(0.3, itemSpread+handfulSpread*math.Abs(near))
}

// liftOf finds the newest handful in hand that weighs as much as a step, or gives -1.
func (s *scale) liftOf(step float64) int {
	for i, l := range slices.Backward(s.lifts) {
		if math.Abs(step-l.Grams) <= s.slack() {
			return i
		}
	}
	return -1
}

// learnItem takes the first loss for one item. A later one that no known items explain
// is a better guess if it divides their weights, and else another kind of item.
func (d *Detector) learnItem(sh *shelf, loss float64) {
	s := sh.scale
	kinds := s.kinds()
	switch {
	case loss <= 0:
	case len(kinds) == 0:
		s.itemGrams = loss
		s.Learned = true
		d.recount(sh)
	case fewestItems(loss, kinds) > 0:
		s.refine(loss)
	case divides(loss, kinds):
		for i, l := range s.lifts {
			s.lifts[i].Quantity = max(1, int(math.Round(l.Grams/loss)))
		}
		s.itemGrams = loss
		s.OtherGrams = nil
		d.recount(sh)
	case len(kinds) < maxKinds && loss <= maxKindRatio*slices.Max(kinds):
		s.OtherGrams = append(s.OtherGrams, loss)
	}
}

// divides reports whether each kind may have been a handful of up to five items of this weight.
func divides(grams float64, kinds []float64) bool {
	return !slices.ContainsFunc(kinds, func(kind float64) bool {
		n := fewestItems(kind, []float64{grams})
		return n == 0 || n > 5
	})
}

// refine moves a kind's weight towards that of one item of it.
func (s *scale) refine(grams float64) {
	nearest := &s.itemGrams
	for i, other := range s.OtherGrams {
		if math.Abs(grams-other) < math.Abs(grams-*nearest) {
			nearest = &s.OtherGrams[i]
		}
	}
	if math.Abs(grams-*nearest) <= itemSpread**nearest {
		*nearest += (grams - *nearest) / 4
	}
}

// boundCount keeps the count of a mixed shelf, which its load alone cannot give, to what that load allows.
func (d *Detector) boundCount(sh *shelf) {
	s := sh.scale
	if len(s.OtherGrams) == 0 {
		return
	}
	load := max(0, s.Base-s.Tare)
	least := math.Round(load / slices.Max(s.kinds()))
	most := math.Round(load / s.lightest())
	d.setQuantity(sh, int(min(max(float64(s.quantity), least), most, maxUnits)))
}
