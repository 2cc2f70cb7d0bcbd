package events

import "slices"

// Method is how a shelf detects a lift.
type Method string

// The methods. A shelf with nothing on it to judge by has none.
const (
	// ByMovement sees a lift within the field.
	ByMovement Method = "movement"
	// ByLeaving sees one only when the item leaves the field.
	ByLeaving Method = "leaving"
	ByWeight  Method = "weight"
)

// Advice names something that would improve a shelf's detection.
type Advice string

// The pieces of advice.
const (
	// AdviceAddItems says that no item rests on the shelf, so nothing can be measured.
	AdviceAddItems Advice = "add_items"
	// AdviceAllowMovement says that the shelf has IgnoreMovement.
	AdviceAllowMovement Advice = "allow_movement"
	// AdviceRepeatTags says that the reader only tells when a tag comes and goes.
	AdviceRepeatTags Advice = "repeat_tags"
	// AdviceSendPhase says that the reads lack a phase, or the channel that it belongs to.
	AdviceSendPhase Advice = "send_phase"
	// AdviceFewerChannels says that the reader hops, which costs about a third of the lifts within the field.
	AdviceFewerChannels Advice = "fewer_channels"
	// AdviceReadFaster says that each tag is read too seldom: it takes fewer tags or antennas on the reader.
	AdviceReadFaster Advice = "read_faster"
	// AdviceImproveSignal says that many tags are weak or noisy: it takes a nearer antenna or more power.
	AdviceImproveSignal Advice = "improve_signal"
)

// goodReadRate is how many reads a second of each tag show most lifts.
const goodReadRate = 8

// Detection is how well a shelf sees lifts now.
type Detection struct {
	// Method is the one for most of its items.
	Method Method
	// ReadsPerSecond is that of its median tag, or of its slowest scale after smoothing.
	ReadsPerSecond float64
	// MovementShare is the share of its items, from 0 to 1, whose movement it can see.
	MovementShare float64
	// Advice has what would help most first.
	Advice []Advice
}

// Detection describes a shelf from a sample of its items, and reports whether there is such a shelf.
func (d *Detector) Detection(shelf string) (Detection, bool) {
	sh := d.shelves[shelf]
	switch {
	case sh == nil || !sh.declared && len(sh.antennas) == 0:
		return Detection{}, false
	case sh.trial != nil:
		return sh.trial.detector.Detection(shelf)
	case len(sh.items) > 0:
		return survey(sh).detection(sh), true
	case sh.scale != nil && len(sh.scale.platforms) > 0:
		return sh.scale.detection(), true
	}
	return Detection{Advice: []Advice{AdviceAddItems}}, true
}

func (s *scale) detection() Detection {
	var slowest float64
	for _, p := range s.platforms {
		slowest = max(slowest, p.pace)
	}
	if slowest == 0 {
		return Detection{Method: ByWeight}
	}
	return Detection{Method: ByWeight, ReadsPerSecond: 1 / slowest}
}

// census counts a sample of a shelf's items by how they are heard.
type census struct {
	items, onChange, phased, tracked, hopping, weak int
	rates                                           []float64
}

func survey(sh *shelf) (c census) {
	for it := range sh.sample(nil) {
		c.items++
		if it.onChange {
			c.onChange++
			continue
		}
		if it.rhythm.mean > 0 {
			c.rates = append(c.rates, 1/float64(it.rhythm.mean))
		}
		if it.tracked() {
			c.tracked++
		}
		m := it.homeMotion()
		if m != nil {
			c.phased++
		}
		if m.hops() {
			c.hopping++
		}
		if it.rhythm.poor() || m != nil && m.noisy() {
			c.weak++
		}
	}
	return c
}

// homeMotion is the item's motion at any antenna of its shelf, or nil.
func (it *item) homeMotion() *motion {
	for i := range it.signals.count() {
		if sig := it.signals.get(i); sig.antenna.shelf == it.shelf && sig.motion != nil {
			return sig.motion
		}
	}
	return nil
}

func (c census) detection(sh *shelf) Detection {
	most := func(n int) bool { return 2*n >= c.items }
	if sh.Role == RoleFittingRoom && most(c.onChange) {
		return Detection{Method: ByLeaving}
	}
	if most(c.onChange) {
		return Detection{Method: ByLeaving, Advice: []Advice{AdviceRepeatTags}}
	}
	detection := Detection{Method: ByLeaving, MovementShare: float64(c.tracked) / float64(c.items)}
	if most(c.tracked) {
		detection.Method = ByMovement
	}
	if len(c.rates) > 0 {
		slices.Sort(c.rates)
		detection.ReadsPerSecond = c.rates[len(c.rates)/2]
	}
	advise := func(advice Advice, applies bool) {
		if applies {
			detection.Advice = append(detection.Advice, advice)
		}
	}
	advise(AdviceAllowMovement, sh.IgnoreMovement && sh.Role != RoleFittingRoom)
	advise(AdviceSendPhase, !sh.IgnoreMovement && !most(c.phased))
	advise(AdviceReadFaster, len(c.rates) > 0 && detection.ReadsPerSecond < goodReadRate)
	advise(AdviceImproveSignal, 5*c.weak >= c.items)
	advise(AdviceFewerChannels, !sh.IgnoreMovement && most(c.hopping))
	return detection
}
