package events

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// weighed has 1 kg of jam on a scale.
func weighed(t *testing.T, itemGrams float64) *store {
	s := newStore(t, Settings{
		MissingAfter: time.Minute, Readers: []Reader{{Name: "r"}},
		Shelves: []Shelf{{ID: "jam", Antennas: []string{"r/1"}, ItemGrams: itemGrams, Product: SKUKey("J")}},
	})
	s.loads(1000)
	s.expect("reader_up r")
	return s
}

// stream sends ten noisy weights a second.
func (s *store) stream(length time.Duration, noise float64, grams func(share float64) float64) {
	for at := time.Duration(0); at < length; at += 100 * milli {
		s.say(Read{Kind: ReadWeight, Sparse: true, Grams: grams(at.Seconds()/length.Seconds()) + noise*(2*s.dice.Float64()-1)})
		s.wait(100 * milli)
	}
}

func (s *store) hold(length time.Duration, grams float64) {
	s.stream(length, 3, func(float64) float64 { return grams })
}

func (s *store) loads(levels ...float64) {
	for _, grams := range levels {
		s.hold(2*second, grams)
	}
}

func TestWeightStepsAreItems(t *testing.T) {
	s := weighed(t, 250)
	s.loads(497, 752, 1500)
	require.True(t, s.take(PutBack)[2].Restocking)
	s.expect("picked_up 2", "put_back 1", "put_back 1", "put_back 2")
	require.Equal(t, 6, s.saved.scales["jam"].Quantity)
}

func TestAHandNoiseAndDriftAreNoItems(t *testing.T) {
	s := weighed(t, 250)
	s.hold(1500*milli, 1500)
	s.loads(1000)
	s.stream(8*second, 3, func(x float64) float64 { return 1500 + 120*math.Sin(40*x) })
	s.loads(1000, 1620, 1370)
	s.loads(1000, 1620, 1000)
	s.stream(time.Minute, 30, func(float64) float64 { return 1000 })
	s.stream(10*time.Minute, 3, func(x float64) float64 { return 1000 - 400*x })
	s.say(Read{Kind: ReadWeight, Grams: math.NaN()}, Read{Kind: ReadWeight, Grams: math.Inf(1)})
	s.restart(0)
	s.loads(600)
	s.expect()
	s.loads(350)
	s.expect("picked_up 1")
}

func TestARestingScaleWritesNothing(t *testing.T) {
	s := weighed(t, 250)
	s.hold(10*second, 1000)
	s.writes = 0
	s.hold(5*time.Minute, 1000)
	require.Zero(t, s.writes)
}

func TestARebootThatTaresIsNoPickUp(t *testing.T) {
	for name, reboot := range map[string]func(*store){
		"announced":    func(s *store) { s.say(Read{Kind: ReadRestarted}) },
		"by its will":  func(s *store) { s.say(Read{Kind: ReadLost}) },
		"unannounced":  func(s *store) { s.wait(4 * second) },
		"with our own": func(s *store) { s.restart(time.Minute) },
	} {
		s := weighed(t, 250)
		reboot(s)
		s.loads(0, 0)
		require.Empty(t, s.take(PickedUp), name)
		s.log = nil
		s.loads(-250)
		s.expect("picked_up 1")
		require.Equal(t, 3, s.saved.scales["jam"].Quantity, name)
	}
}

func TestTakingEverythingIsAPickUp(t *testing.T) {
	s := weighed(t, 250)
	s.loads(0)
	s.expect("picked_up 4")
}

func TestAWeightChangeDuringDowntimeIsInferred(t *testing.T) {
	s := weighed(t, 250)
	s.restart(time.Hour)
	s.loads(750)
	s.expect("picked_up 1?")
}

func TestAScaleThatSpeaksOnlyOnChange(t *testing.T) {
	s := newStore(t, Settings{Shelves: []Shelf{{ID: "jam", Antennas: []string{"r/1"}, ItemGrams: 250}}})
	s.say(Read{Kind: ReadWeight, Grams: 1000, Sparse: true, Retained: true})
	for _, grams := range []float64{750, 1000, 0} {
		s.say(Read{Kind: ReadWeight, Grams: 1500, Sparse: true})
		s.wait(500 * milli)
		s.say(Read{Kind: ReadWeight, Grams: grams, Sparse: true})
		s.wait(time.Minute)
	}
	s.expect("reader_up r", "picked_up 1", "put_back 1", "picked_up 4")
}

func TestAShelfLearnsItsItemsWeight(t *testing.T) {
	s := weighed(t, 0)
	s.loads(600, 1000, 800)
	s.restart(0)
	s.loads(800, 200)
	s.expect("picked_up 1", "put_back 1", "picked_up 1", "picked_up 3")
	require.InDelta(t, 200, s.Shelves()[0].ItemGrams, 3)
	require.Equal(t, 1, s.Shelves()[0].Items)
}

func TestNamingAScalesShelfKeepsItsLoad(t *testing.T) {
	s := withReader(t, LifeNone)
	s.say(Read{Kind: ReadWeight, Grams: 1000, Sparse: true})
	s.wait(5 * second)
	s.configure(func(c *Settings) { c.Shelves = []Shelf{{ID: "jam", Antennas: []string{"r/1"}, ItemGrams: 250}} })
	s.wait(5 * second)
	require.Equal(t, 4, s.saved.scales["jam"].Quantity)
	s.expect("reader_up r")
}

func TestWeighedGoodsAreSoldOrGoMissing(t *testing.T) {
	s := weighed(t, 250)
	s.loads(250)
	s.sell("r-1", lineOf("J", 1))
	s.hold(2*time.Minute, 250)
	s.sell("r-2", lineOf("J", 1))
	require.Equal(t, "jam", s.take(Sold)[1].Shelf)
	require.Len(t, s.take(Interest), 1)
	s.loads(500)
	s.expect("picked_up 3", "sold 1", "missing 2", "sold 1", "put_back 1")
}

func TestALargeRefillNeedNotBeExact(t *testing.T) {
	s := weighed(t, 250)
	s.hold(time.Minute, 6100)
	s.expect("put_back 20")
}

func TestAShelfThatStartsEmptyLearnsToo(t *testing.T) {
	s := withReader(t, LifeNone)
	s.loads(0)
	s.hold(10*second, 1200)
	s.loads(900)
	s.expect("reader_up r", "picked_up 1")
	require.Equal(t, 3, s.Shelves()[0].Items)
}

func TestALiftUnderABagStillCounts(t *testing.T) {
	s := weighed(t, 250)
	s.hold(10*second, 1370)
	s.loads(1120, 750)
	s.expect("picked_up 1")
}

// shake sends a load sixty times a second from a shelf that rings by 150 g.
func (s *store) shake(length time.Duration, grams float64) {
	for i := range int(length / (50 * milli)) {
		for j, gap := range []time.Duration{20 * milli, 10 * milli, 20 * milli} {
			ring := 150 * math.Sin(2*math.Pi*13*float64(3*i+j)/60)
			s.say(Read{Kind: ReadWeight, Sparse: true, Grams: grams + ring + 20*s.dice.NormFloat64()})
			s.wait(gap)
		}
	}
}

func TestAFastScaleOnAShakingShelfReportsQuickly(t *testing.T) {
	s := weighed(t, 250)
	s.shake(20*second, 1000)
	s.expect()
	s.shake(1500*milli, 750)
	s.expect("picked_up 1")
	s.shake(1500*milli, 1000)
	s.expect("put_back 1")
	s.wait(5 * second)
	s.expect()
}

func TestTheLastWeightOfABurstCounts(t *testing.T) {
	s := newStore(t, Settings{Shelves: []Shelf{{ID: "jam", Antennas: []string{"r/1"}, ItemGrams: 250}}})
	s.say(Read{Kind: ReadWeight, Grams: 1000, Sparse: true, Retained: true})
	s.wait(time.Minute)
	for _, grams := range []float64{1400, 1600, 1100, 750} {
		s.say(Read{Kind: ReadWeight, Grams: grams, Sparse: true})
		s.wait(20 * milli)
	}
	s.wait(time.Minute)
	s.expect("reader_up r", "picked_up 1")
}

func TestAShelfLearnsTwoKindsOfItem(t *testing.T) {
	for _, kinds := range [][2]float64{{325, 412}, {530, 200}, {120, 400}, {600, 400}} {
		a, b := kinds[0], kinds[1]
		s := withReader(t, LifeNone)
		full := 3*a + 3*b
		s.loads(full, full-a, full-a-b, full-b, full)
		s.expect("reader_up r", "picked_up 1", "picked_up 1", "put_back 1", "put_back 1")
		s.restart(0)
		s.loads(full, full-b, full-2*b-a, 0)
		require.Equal(t, []int{1, 2}, []int{s.take(PickedUp)[0].Quantity, s.take(PickedUp)[1].Quantity}, kinds)
		require.Zero(t, s.Shelves()[0].Items, kinds)
	}
}

func TestASteadyScaleThatStopsIsDown(t *testing.T) {
	s := weighed(t, 250)
	s.hold(5*second, 1000)
	s.wait(15 * second)
	s.expect("reader_down r")
	require.False(t, s.Shelves()[0].Known)
	s.loads(750)
	s.expect("reader_up r", "picked_up 1?")
}

func TestAScaleThatRepeatsSeldomIsBelievedOnChange(t *testing.T) {
	s := weighed(t, 250)
	for range 30 {
		s.wait(20 * second)
		s.say(Read{Kind: ReadWeight, Grams: 1000, Sparse: true})
	}
	s.wait(3 * second)
	s.say(Read{Kind: ReadWeight, Grams: 750, Sparse: true})
	s.wait(2 * second)
	s.expect("picked_up 1")
	s.wait(time.Minute)
	s.expect("reader_down r")
}
