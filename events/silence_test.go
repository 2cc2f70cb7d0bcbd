package events

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestALiftIsReportedInAboutASecond(t *testing.T) {
	s, tags := stocked(t, LifeNone, 8)
	s.hide(1100*milli, tags[0])
	s.expect("picked_up A0")
	s.hide(8900*milli, tags[0])
	s.wait(second)
	require.InDelta(t, 10_000, s.take(PutBack)[0].HeldMS, 200)
	s.expect("put_back A0")
}

func TestABriefAbsenceIsRetractedAndCountsNowhere(t *testing.T) {
	s, tags := stocked(t, LifeNone, 8)
	s.hide(2*second, tags[0])
	s.wait(time.Minute)
	require.Empty(t, s.take(Interest))
	require.Empty(t, s.take(StockCount))
	s.expect("picked_up A0", "retracted A0")

	s.hide(2*second, tags[0])
	s.expect("picked_up A0") // one quick hand has not made the tag slow
}

func TestARecurringGapIsLearnedAndLaterForgotten(t *testing.T) {
	s, tags := stocked(t, LifeNone, 3)
	for round := range 6 {
		if round == 4 {
			s.log = nil
		}
		s.hide(2*second, tags[0])
		s.wait(20 * second)
	}
	s.expect()
	s.wait(45 * time.Minute)
	s.hide(1200*milli, tags[0])
	s.expect("picked_up A0")
}

func TestRandomGapsMakeFewFalsePickUpsAndNoWrites(t *testing.T) {
	s := withReader(t, LifeBeat)
	for i := range 6 {
		s.place(fmt.Sprint("A", i), 1, -55).random = true
	}
	s.wait(time.Minute)
	s.log, s.writes = nil, 0
	s.wait(30 * time.Minute)
	require.LessOrEqual(t, len(s.take(PickedUp)), 1)
	require.Len(t, s.take(Retracted), len(s.take(PickedUp)))
	require.Equal(t, len(s.log), s.writes)
	s.log = nil
	s.hide(2*second, s.radios[0])
	s.expect("picked_up A0")
}

func TestSlowReaders(t *testing.T) {
	for _, period := range []time.Duration{second, 2 * second, 10 * second} {
		s := withReader(t, LifeNone)
		for i := range 5 {
			s.place(fmt.Sprint("A", i), 1, 0).every = period
		}
		s.wait(3*period + second)
		require.Len(t, s.take(Appeared), 5, period)
		s.wait(20 * period)
		require.Empty(t, s.take(PickedUp), period)
		s.log = nil
		s.hide(4*period+second/2, s.radios[0])
		s.expect("picked_up A0")
	}
}

func TestABodyOrAStallMakesNoPickUps(t *testing.T) {
	for _, life := range []LifeSign{LifeNone, LifeBeat, LifeWill} {
		s, tags := stocked(t, life, 10)
		s.hide(4*second, tags[:5]...)
		s.wait(10 * second)
		s.hide(4*second, tags...)
		s.wait(10 * second)
		s.expect()
		s.hide(1300*milli, tags[0])
		s.expect("picked_up A0") // neither was learned as the tags' own rhythm
	}
}

func TestASweepIsReportedWithinFiveSeconds(t *testing.T) {
	for _, n := range []int{6, 200} {
		s, tags := stocked(t, LifeNone, n)
		s.hide(4800*milli, tags[:n/2]...)
		require.Len(t, s.take(PickedUp), n/2)
	}
}

func TestTwoHandsOnABusyShelfAreNoCrowd(t *testing.T) {
	s, tags := stocked(t, LifeNone, 12)
	s.hide(1200*milli, tags[:2]...)
	require.Len(t, s.take(PickedUp), 2)
}

func TestAShelfEmptiedUnderALivingReader(t *testing.T) {
	s, tags := stocked(t, LifeBeat, 5)
	s.hide(7*second, tags...)
	s.wait(10 * second)
	s.expect()
	s.hide(9*second, tags...)
	require.Len(t, s.take(PickedUp), 5)
	require.Empty(t, s.take(ReaderDown))
}

func TestAReaderThatRestsBetweenBursts(t *testing.T) {
	s, tags := stocked(t, LifeNone, 6)
	cycle := func(radios []*radio) {
		s.hide(3*second, radios...)
		s.wait(second)
	}
	for range 20 {
		cycle(tags)
	}
	s.expect()
	silence(tags[0])
	for range 3 {
		cycle(tags[1:])
	}
	s.expect("picked_up A0")
}

func TestTheOnlyItemStillCounts(t *testing.T) {
	for life, want := range map[LifeSign]string{LifeBeat: "picked_up A0", LifeWill: "picked_up A0", LifeNone: "picked_up A0?"} {
		s, tags := stocked(t, life, 1)
		s.hide(10*second, tags[0])
		s.expect(want)
		s.wait(second)
		s.expect("put_back A0")
	}
}

func TestManyTagsFallingSilentMeanTheReaderIsDown(t *testing.T) {
	for _, life := range []LifeSign{LifeNone, LifeWill, LifeBeat} {
		s, tags := stocked(t, life, 4)
		beating := s.beating
		s.beating = nil
		s.hide(time.Minute, tags...)
		s.expect("reader_down r")
		require.False(t, s.Shelves()[0].Known)
		s.beating = beating
		silence(tags[3])
		s.wait(10 * second)
		s.expect("reader_up r", "picked_up A3?")
	}
}

func TestALostLinkMakesNoItemEvents(t *testing.T) {
	s, tags := stocked(t, LifeNone, 1)
	s.say(Read{Kind: ReadLost, Detail: "the broker is gone"})
	s.hide(time.Minute, tags...)
	require.Equal(t, "the broker is gone", s.Readers()[0].Reason)
	s.wait(time.Minute)
	s.expect("reader_down r", "reader_up r")
}

func TestAFreezeAndAClockStepMakeNoEvents(t *testing.T) {
	s, tags := stocked(t, LifeBeat, 2)
	s.skip(time.Minute)
	s.Pause(s.clock)
	s.hide(3*second, tags...)
	for _, jump := range []time.Duration{48 * time.Hour, -9000 * time.Hour} {
		s.clock.Wall = s.clock.Wall.Add(jump)
		s.wait(10 * second)
	}
	s.expect()
}

func TestReplayedReadsProveNothing(t *testing.T) {
	s, tags := stocked(t, LifeWill, 1)
	silence(tags...)
	for range 100 {
		s.say(Read{Kind: ReadSeen, Tag: "B1", Stale: true}, Read{Kind: ReadSeen, Tag: "B2", Retained: true})
		s.wait(200 * milli)
	}
	s.expect()
}

func TestALooseAntennaMakesItsShelfUnknown(t *testing.T) {
	s, tags := stocked(t, LifeBeat, 2)
	s.say(Read{Kind: ReadAntennaDown, Antenna: 1}, Read{Kind: ReadAntennaDown, Antenna: 4})
	s.hide(time.Minute, tags...)
	require.Len(t, s.Shelves(), 1)
	require.False(t, s.Shelves()[0].Known)
	require.Equal(t, []int{1}, s.Readers()[0].AntennasDown)
	s.wait(time.Minute)
	require.True(t, s.Shelves()[0].Known)
	s.expect()
}

func TestARestartAnnouncesOnlyWhatChanged(t *testing.T) {
	s, tags := stocked(t, LifeBeat, 4)
	s.restart(time.Hour)
	s.writes = 0
	s.hide(20*second, tags...) // the reader answers before it reads
	s.wait(time.Minute)
	require.Zero(t, s.writes)

	silence(tags[0])
	s.restart(time.Hour)
	s.wait(9 * second)
	s.expect("picked_up A0?")
	s.wait(20 * second)
	tags[0].off = false
	s.restart(time.Hour)
	s.wait(20 * second)
	s.expect("put_back A0?")
}

func TestAReaderThatNeverReturnsAfterARestartIsDown(t *testing.T) {
	s, tags := stocked(t, LifeNone, 1)
	s.restart(0)
	s.hide(2*time.Minute, tags...)
	s.expect("reader_down r")
}

func TestAReaderThatReportsOnceIsFlagged(t *testing.T) {
	s := withReader(t, LifeBeat)
	for i := range 20 {
		s.say(Read{Kind: ReadSeen, Tag: fmt.Sprint("A", i)})
	}
	s.wait(3 * time.Minute)
	s.expect("reader_up r")
	require.True(t, s.Readers()[0].ReportsOnce)
	s.place("B1", 1, -50)
	s.wait(5 * second)
	require.False(t, s.Readers()[0].ReportsOnce)
}

func TestStrayReadsMakeNoItemAndEndNoTrip(t *testing.T) {
	s, tags := stocked(t, LifeNone, 8)
	silence(tags[0])
	s.wait(10 * second)
	for _, gap := range []time.Duration{0, 100 * milli, 100 * milli, 20 * second} {
		s.wait(gap)
		s.say(Read{Kind: ReadSeen, Tag: "B1"})
	}
	s.say(Read{Kind: ReadSeen, Tag: "A0"})
	s.wait(2 * time.Minute)
	s.expect("picked_up A0")
	require.False(t, s.Readers()[0].ReportsOnce)
	require.Empty(t, s.candidates.items)
}

func TestAWeakTagIsPoorCoverage(t *testing.T) {
	s, _ := stocked(t, LifeNone, 4)
	weak := s.place("B1", 1, -80)
	weak.every, weak.random = 3*second, true
	s.wait(10 * time.Minute)
	require.Empty(t, s.take(PutBack))
	require.Equal(t, []string{"B1"}, s.Shelves()[0].PoorCoverage)
	s.log = nil
	s.hide(6*time.Minute, weak)
	s.expect("picked_up B1?")
}

func TestAReaderThatStopsRepeatingAfterARestart(t *testing.T) {
	s, tags := stocked(t, LifeBeat, 5)
	s.restart(0)
	s.wait(step)
	s.hide(5*time.Minute, tags...)
	s.expect()
	require.True(t, s.Readers()[0].ReportsOnce)
}

func TestAReaderThatAnswersLongBeforeItReads(t *testing.T) {
	s, tags := stocked(t, LifeBeat, 5)
	s.restart(0)
	s.hide(20*second, tags...)
	s.hide(3*second, tags[1:]...)
	s.wait(time.Minute)
	s.expect()
}

func TestABurstOfReadsAndThenSingleRoundsMakeItems(t *testing.T) {
	s := withReader(t, LifeNone)
	for round := range 26 {
		s.say(Read{Kind: ReadSeen, Tag: "A1"})
		s.wait([]time.Duration{20 * milli, 400 * milli}[round/20])
	}
	s.expect("reader_up r", "appeared A1")
}

func TestThePauseOfAnArrivalIsNotLearned(t *testing.T) {
	s, _ := stocked(t, LifeNone, 4)
	s.say(Read{Kind: ReadSeen, Tag: "B1"})
	s.wait(4 * second)
	arrived := s.place("B1", 1, -55)
	s.wait(10 * second)
	s.hide(1100*milli, arrived)
	s.expect("appeared B1", "picked_up B1")
}
