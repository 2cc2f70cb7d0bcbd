package events

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func (s *store) testOf(shelf string) ShelfTest {
	test, ok := s.Test(shelf)
	require.True(s, ok)
	return test
}

func TestTestLiftsAreCountedAndChangeNothing(t *testing.T) {
	s, tags := phased(t, 1)
	require.False(t, s.StartTest(s.clock, "nowhere", time.Minute))
	require.True(t, s.StartTest(s.clock, "r/1", 5*time.Minute))
	s.writes = 0
	for i := range 4 {
		s.lift(tags[i%2])
	}
	s.hide(10*second, tags[2])
	s.wait(5 * second)
	s.carry(300*milli, 0.4, tags[3])
	s.carry(300*milli, -0.4, tags[3])
	s.wait(5 * second)
	s.EndTest(s.clock, "r/1")
	s.wait(time.Minute)
	require.Zero(t, s.writes)

	test := s.testOf("r/1")
	require.False(t, test.Running)
	require.Equal(t, 1, test.Nudges)
	var methods []Method
	for _, lift := range test.Lifts {
		methods = append(methods, lift.By)
		require.True(t, lift.Back)
		require.InDelta(t, 0.7, lift.Delay.Seconds(), 0.65)
	}
	require.Equal(t, []Method{ByMovement, ByMovement, ByMovement, ByMovement, ByLeaving}, methods)
	s.lift(tags[0])
	s.expect("picked_up A0", "put_back A0")
}

func TestATestEndsByItselfAndLosesNoRealChange(t *testing.T) {
	s, tags := phased(t, 1)
	s.StartTest(s.clock, "r/1", 20*second)
	silence(tags[0])
	s.place("B1", 1, -55)
	s.wait(19 * second)
	require.True(t, s.testOf("r/1").Running)
	s.expect()
	s.wait(2*guestTime + 10*second)
	s.expect("picked_up A0?", "appeared B1")
}

func TestATestOfAnOnChangeShelf(t *testing.T) {
	s := withReader(t, LifeNone)
	s.present(1, "A0", "A1")
	s.present(2, "A2")
	s.log = nil
	s.StartTest(s.clock, "r/1", time.Minute)
	s.absent(1, "A0", "A1")
	s.absent(2, "A2")
	s.wait(second)
	s.present(1, "A0", "B1", "B2")
	s.wait(second)
	s.expect("picked_up A2")
	require.Len(t, s.testOf("r/1").Lifts, 2)
	s.EndTest(s.clock, "r/1")
	s.absent(1, "B2")
	s.wait(time.Minute)
	s.expect("appeared B1", "picked_up A1")
}

func TestAnItemInHandWhenATestEndsMayStillBePutBack(t *testing.T) {
	s := withReader(t, LifeNone)
	s.present(1, "A0", "A1")
	s.log = nil
	s.StartTest(s.clock, "r/1", time.Minute)
	s.absent(1, "A0")
	s.wait(second)
	s.EndTest(s.clock, "r/1")
	s.wait(10 * second)
	s.present(1, "A0")
	s.wait(second)
	s.expect()
	s.absent(1, "A1")
	s.wait(second)
	s.expect("picked_up A1")
}

func TestATestOfAScale(t *testing.T) {
	s := weighed(t, 250)
	s.StartTest(s.clock, "jam", time.Minute)
	s.loads(750, 1000, 750, 1000)
	s.EndTest(s.clock, "jam")
	s.loads(1000)
	s.expect()
	lifts := s.testOf("jam").Lifts
	require.Len(t, lifts, 2)
	require.Equal(t, ByWeight, lifts[0].By)
	require.InDelta(t, 1, lifts[0].Delay.Seconds(), 0.3)
}

func TestRenamingAShelfInATestInventsNothing(t *testing.T) {
	s, _ := phased(t, 1)
	s.StartTest(s.clock, "r/1", time.Minute)
	s.wait(20 * second)
	s.configure(func(c *Settings) { c.Shelves = []Shelf{{ID: "phones", Antennas: []string{"r/1"}}} })
	s.wait(2 * time.Minute)
	s.expect()
}

func TestAWavedTagFindsItsAntennaAndIsNoStock(t *testing.T) {
	s, _ := phased(t, 1)
	require.True(t, s.StartWave(s.clock, "r", time.Minute))
	s.wait(second)
	waves, running := s.Waves("r")
	require.True(t, running)
	require.Empty(t, waves)

	waved := s.place("B1", 3, -45)
	s.wait(5 * second)
	waved.antenna = 2
	s.wait(5 * second)
	waves, _ = s.Waves("r")
	require.Len(t, waves, 2)
	require.Equal(t, []string{"r/2", "B1", "r/3"}, []string{waves[0].Antenna, waves[0].Tag, waves[1].Antenna})

	s.configure(func(c *Settings) { c.Shelves = []Shelf{{ID: "phones", Antennas: []string{"r/2"}}} })
	s.EndWave(s.clock, "r")
	s.wait(10 * second)
	silence(waved)
	s.wait(2 * time.Minute)
	require.Empty(t, s.log)
}
