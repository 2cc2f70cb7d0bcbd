package events

import (
	"fmt"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// life is where an item's events say that it is.
type life struct {
	state ItemState
	shelf string
	// withStaff marks an item that may be forgotten with no event.
	withStaff bool
}

// follow applies an event to an item's story, and reports whether it may come next.
func (l *life) follow(e Event) bool {
	was, here, away := l.state, e.Shelf == l.shelf, l.state == ItemInHand || l.state == ItemMissing
	legal := false
	switch e.Kind {
	case Appeared:
		l.state, legal = ItemOnShelf, was == "" || l.withStaff
	case PickedUp:
		l.state, legal = ItemInHand, was == ItemOnShelf && here
	case Retracted:
		l.state, legal = ItemOnShelf, was == ItemInHand && here
	case PutBack:
		l.state, legal = ItemOnShelf, away && here
	case Moved:
		l.state, legal = ItemOnShelf, away && !here && e.From == l.shelf
	case Missing:
		l.state, legal = ItemMissing, was == ItemInHand && here
	case Sold:
		l.state, legal = ItemSold, was != ItemSold && here || (was == "" || l.withStaff) && e.Shelf == ""
	case Returned:
		l.state, legal = "", was == ItemSold && here || (was == "" || l.withStaff) && e.Shelf == ""
	}
	l.withStaff = e.Kind == PickedUp && e.Restocking
	if l.shelf = e.Shelf; e.Shelf == "" {
		l.state = "" // the till named a tag that no shelf knows
	}
	return legal
}

// stir makes one random thing happen in the store.
func (s *store) stir() {
	r := s.radios[s.dice.IntN(len(s.radios))]
	tag, antenna := fmt.Sprint("AB"[s.dice.IntN(2):][:1], s.dice.IntN(6)), 1+s.dice.IntN(3)
	switch s.dice.IntN(25) {
	case 0, 1, 2, 3, 4:
		r.off = !r.off
	case 5, 6:
		r.antenna = antenna
	case 7, 8:
		r.dBm = -40 - 40*s.dice.Float64()
	case 9:
		s.present(antenna, tag)
	case 10:
		s.absent(antenna, tag)
	case 11:
		s.sell("r", lineOf(tag[:1], s.dice.IntN(4)-1))
	case 12:
		s.sell("r", SaleLine{Tag: tag, Quantity: s.dice.IntN(3) - 1})
	case 13:
		s.restart(time.Duration(s.dice.IntN(100)-20) * second)
	case 14:
		s.skip(5 * second)
		s.Pause(s.clock)
	case 15:
		kinds := []ReadKind{ReadLost, ReadRestarted, ReadAntennaDown, ReadAntennaUp}
		s.say(Read{Kind: kinds[s.dice.IntN(len(kinds))], Antenna: antenna})
	case 16:
		s.SetRestocking(s.clock, "", time.Duration(s.dice.IntN(10))*second)
	case 17:
		s.hide(time.Duration(s.dice.IntN(12))*second, s.radios[s.dice.IntN(len(s.radios)):]...)
	case 18, 19:
		s.carry(time.Duration(s.dice.IntN(30))*100*milli, 0.2, r)
	case 20:
		s.StartTest(s.clock, fmt.Sprint("r/", antenna), time.Duration(s.dice.IntN(10))*second)
	case 21:
		s.configure(func(c *Settings) { c.Readers[0].Reports = ReadSeen + ReadKind(s.dice.IntN(2)) })
	case 22:
		_ = s.SetCount(s.clock, fmt.Sprint("r/", antenna), []ProductKey{productOf(tag)}, s.dice.IntN(3))
	default:
		s.say(Read{Kind: ReadWeight, Antenna: 4, Sparse: true, Grams: float64(s.dice.IntN(20)) * 125})
	}
	s.wait(time.Duration(1+s.dice.IntN(300)) * step)
}

func TestEveryItemHasALegalLifeStory(t *testing.T) {
	seen := map[Kind]bool{}
	for seed := range uint64(24) {
		signs := []LifeSign{LifeNone, LifeBeat, LifeWill}
		s := newStore(t, Settings{MissingAfter: 20 * second, VisitGap: 3 * second, Readers: []Reader{{Name: "r", Life: signs[seed%3]}}})
		s.dice = rand.New(rand.NewPCG(seed, 0))
		for i := range 12 {
			r := s.place(fmt.Sprint("AB"[i%2:][:1], i/2%5), 1+i%3, -60)
			r.random, r.every = true, time.Duration(1+i%4)*100*milli
			r.channels = i % 3
		}
		for range 300 {
			s.stir()
		}
		stories := map[string]life{}
		for i, e := range s.log {
			seen[e.Kind] = true
			if story := stories[e.Tag]; e.Tag != "" {
				require.True(t, story.follow(e), "seed %d, event %d: %+v after %+v", seed, i, e, stories[e.Tag])
				stories[e.Tag] = story
			}
		}
		for tag, story := range stories {
			if saved := s.saved.items[tag]; story.state != "" && !story.withStaff || saved.State != "" {
				require.Equal(t, story, life{saved.State, saved.Shelf, story.withStaff}, "seed %d, tag %s", seed, tag)
			}
		}
	}
	for _, kind := range []Kind{Appeared, PickedUp, Retracted, PutBack, Moved, Missing, Sold, Returned, Interest, StockCount} {
		require.True(t, seen[kind], "no story had a %s", kind)
	}
}
