package events

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestALiftedItemThatIsStillRead(t *testing.T) {
	for _, change := range []float64{-15, 15} {
		s, tags := stocked(t, LifeNone, 6)
		tags[0].dBm += change
		s.wait(3 * second)
		s.expect("picked_up A0")
		s.wait(7 * second)
		tags[0].dBm -= change
		s.wait(2 * second)
		s.expect("put_back A0")
	}
}

func TestAnItemSetDownElsewhereOnItsShelf(t *testing.T) {
	s, tags := stocked(t, LifeNone, 6)
	tags[0].dBm -= 15
	s.wait(5 * time.Minute)
	s.expect("picked_up A0", "put_back A0?")

	s.hide(10*second, tags[0])
	tags[0].dBm += 15
	s.wait(time.Minute)
	s.expect("picked_up A0", "put_back A0")
}

func TestABodyThatDimsManyTagsLiftsNone(t *testing.T) {
	s, tags := stocked(t, LifeNone, 8)
	for _, change := range []float64{-15, 15} {
		for _, r := range tags[:4] {
			r.dBm += change
		}
		s.wait(45 * second)
	}
	s.expect()
}

func TestATagHeardByTwoShelvesDoesNotFlap(t *testing.T) {
	s, _ := stocked(t, LifeBeat, 4)
	far, near := s.place("B1", 2, -58), s.place("B1", 1, -55)
	s.wait(time.Minute)
	require.Equal(t, "r/1", s.take(Appeared)[0].Shelf)
	for range 10 {
		far.dBm, near.dBm = near.dBm, far.dBm
		s.wait(20 * second)
		s.hide(5*second, near)
	}
	s.restart(time.Minute)
	s.wait(time.Minute)
	s.expect("appeared B1")
	s.hide(10*second, near, far)
	s.wait(10 * second)
	s.expect("picked_up B1", "put_back B1")
}

func TestAMoveBetweenOverlappingShelves(t *testing.T) {
	for _, difference := range []float64{8, 20} {
		s, _ := stocked(t, LifeBeat, 4)
		from, to := s.place("B1", 1, -50), s.place("B1", 2, -50-difference)
		s.wait(30 * second)
		from.dBm, to.dBm = to.dBm, from.dBm
		s.wait(6 * second)
		require.Len(t, s.take(Moved), 1)
		s.wait(5 * time.Minute)
		require.Len(t, s.take(PickedUp), 1)
		require.Equal(t, "r/2", s.saved.items["B1"].Shelf)
	}
}

func TestAMoveIsNotAPassingBy(t *testing.T) {
	s, tags := stocked(t, LifeBeat, 8)
	silence(tags[0])
	s.wait(3 * second)
	passing := s.place("A0", 2, -60)
	s.wait(second)
	silence(passing)
	s.wait(3 * second)
	s.place("A0", 3, -60)
	s.wait(3 * second)
	moved := s.take(Moved)
	s.expect("picked_up A0", "moved A0")
	require.Equal(t, []string{"r/1", "r/3"}, []string{moved[0].From, moved[0].Shelf})
}

func TestAMoveStraightToTheNextShelf(t *testing.T) {
	s, tags := stocked(t, LifeBeat, 8)
	tags[0].antenna = 2
	s.wait(3 * second)
	s.expect("picked_up A0", "moved A0")
	s.wait(10 * second)
	tags[0].antenna = 1
	s.wait(3 * second)
	s.expect("picked_up A0", "moved A0")
}

func TestAMoveDuringDowntime(t *testing.T) {
	s, tags := stocked(t, LifeBeat, 4)
	s.restart(time.Hour)
	tags[0].antenna = 2
	s.wait(10 * second)
	s.expect("picked_up A0?", "moved A0?")
}

func TestOnChangeDevicesAreBelievedAtOnce(t *testing.T) {
	s := withReader(t, LifeNone)
	s.absent(1, "A9")
	s.present(1, "A1", "A1")
	s.wait(time.Minute)
	s.absent(1, "A1", "A1")
	s.present(1, "A1")
	s.expect("reader_up r", "appeared A1", "picked_up A1", "put_back A1")

	s.present(2, "A1") // the news of its leaving comes late
	s.absent(1, "A1")
	s.expect("picked_up A1?", "moved A1")
	s.restart(0)
	s.wait(2 * time.Minute)
	s.absent(2, "A1")
	s.expect("picked_up A1")
}

func TestOnChangeAntennasThatOverlap(t *testing.T) {
	s := newStore(t, Settings{Readers: []Reader{{Name: "r"}}, Shelves: []Shelf{{ID: "s", Antennas: []string{"r/1", "r/2"}}}})
	s.present(1, "A1")
	s.present(2, "A1")
	s.absent(1, "A1")
	s.expect("reader_up r", "appeared A1")
	for range 5 {
		s.present(3, "A1")
		s.wait(second)
		s.present(2, "A1")
	}
	s.expect("picked_up A1?", "moved A1")
}

func TestARetainedMessageOnlySetsTheStart(t *testing.T) {
	s := withReader(t, LifeNone)
	retained := Read{Kind: ReadPresent, Tag: "A1", Retained: true}
	s.say(retained, Read{Kind: ReadAbsent, Tag: "A1", Retained: true}, Read{Kind: ReadTap, Tag: "B1", Retained: true})
	s.absent(1, "A1")
	s.say(retained)
	s.expect("appeared A1", "reader_up r", "picked_up A1")
}

func TestATapIsScannedOnce(t *testing.T) {
	s := withReader(t, LifeNone)
	for range 2 {
		for range 10 {
			s.say(Read{Kind: ReadTap, Tag: "A1"})
			s.wait(100 * milli)
		}
		s.wait(5 * second)
	}
	s.expect("reader_up r", "scanned A1", "scanned A1")
}
