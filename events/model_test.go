package events

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// eachRemodelling runs a test with the change made while running, and between two runs.
func eachRemodelling(t *testing.T, from ReadKind, test func(s *store, remodel func(ReadKind))) {
	for _, restart := range []bool{false, true} {
		s := newStore(t, Settings{Readers: []Reader{{Name: "r", Life: LifeBeat, Profile: "old", Reports: from}}})
		test(s, func(to ReadKind) {
			s.log = nil
			s.config.Readers[0].Profile = "new"
			s.config.Readers[0].Reports = to
			if restart {
				s.restart(second)
			} else {
				s.Configure(s.clock, s.config)
			}
		})
	}
}

func TestAReaderThatStopsRepeatingLiftsNothing(t *testing.T) {
	for to, kept := range map[ReadKind]int{ReadPresent: 2, ReadTap: 0, ReadWeight: 0} {
		eachRemodelling(t, ReadSeen, func(s *store, remodel func(ReadKind)) {
			s.place("A0", 1, -55)
			s.place("A1", 1, -55)
			s.wait(10 * second)
			remodel(to)
			s.hide(3*time.Minute, s.radios...)
			s.expect()
			require.Len(t, s.saved.items, kept)
		})
	}
}

func TestAReaderThatStartsRepeatingFindsWhatIsAbsent(t *testing.T) {
	eachRemodelling(t, ReadPresent, func(s *store, remodel func(ReadKind)) {
		s.present(1, "A0", "A1")
		remodel(ReadSeen)
		s.place("A0", 1, -55)
		s.wait(20 * second)
		s.expect("picked_up A1?")
	})
}

func TestAModelUnderWhichNothingIsReadLiftsNothing(t *testing.T) {
	eachRemodelling(t, ReadPresent, func(s *store, remodel func(ReadKind)) {
		s.present(1, "A0", "A1")
		remodel(ReadSeen)
		s.wait(30 * second)
		require.Len(t, s.saved.items, 2)
		s.wait(time.Minute)
		require.Empty(t, s.saved.items)
		s.expect()
	})
}

func TestAnotherProfileMayGiveAScaleAnotherZero(t *testing.T) {
	eachRemodelling(t, ReadWeight, func(s *store, remodel func(ReadKind)) {
		s.loads(1000)
		remodel(ReadWeight)
		s.loads(400, 400)
		s.expect()
	})
}
