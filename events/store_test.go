package events

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	second = time.Second
	milli  = time.Millisecond
	step   = 10 * milli
)

// store is a detector with simulated radios, a clock and an archive.
type store struct {
	*testing.T
	*Detector
	config Settings
	clock  Moment
	dice   *rand.Rand

	radios []*radio
	// beating readers send a sign of life at every tick.
	beating []string

	log    []Event
	writes int
	saved  struct {
		items  map[string]Item
		scales map[string]Scale
		memos  map[string]Memo
	}
}

// radio is one antenna hearing one tag.
type radio struct {
	tag, reader string
	antenna     int
	dBm         float64
	every       time.Duration
	// random makes the gaps exponential rather than even.
	random, off bool
	next        time.Duration
	// channels is how many the reader hops among. With none, reads have no phase.
	channels int
	// metres is how far away the tag is, and bend what a reflection adds to its phase.
	metres, bend float64
}

// productOf gives the tags "A1" and "A2" the SKU "A".
func productOf(tag string) ProductKey { return SKUKey(tag[:1]) }

func newStore(t *testing.T, config Settings) *store {
	config.KeyOf = productOf
	s := &store{T: t, config: config, dice: rand.New(rand.NewPCG(1, 2))}
	s.clock.Wall = time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)
	s.saved.items, s.saved.scales, s.saved.memos = map[string]Item{}, map[string]Scale{}, map[string]Memo{}
	for _, r := range config.Readers {
		if r.Life == LifeBeat {
			s.beating = append(s.beating, r.Name)
		}
	}
	s.restart(0)
	return s
}

func withReader(t *testing.T, life LifeSign) *store {
	return newStore(t, Settings{Readers: []Reader{{Name: "r", Life: life, BeatEvery: 100 * milli}}})
}

// stocked has n tags that have rested on r/1 for 20 s, each read ten times a second.
func stocked(t *testing.T, life LifeSign, n int) (*store, []*radio) {
	s := withReader(t, life)
	if life == LifeWill {
		s.say(Read{Kind: ReadAlive})
	}
	for i := range n {
		s.place(fmt.Sprint("A", i), 1, -55)
	}
	s.wait(20 * second)
	require.Len(t, s.take(Appeared), n)
	s.log = nil
	return s, s.radios
}

func (s *store) place(tag string, antenna int, dBm float64) *radio {
	r := &radio{tag: tag, reader: "r", antenna: antenna, dBm: dBm, every: 100 * milli}
	r.next = s.clock.Elapsed + time.Duration(len(s.radios)%10)*step
	s.radios = append(s.radios, r)
	return r
}

// hide silences radios for a time.
func (s *store) hide(length time.Duration, radios ...*radio) {
	silence(radios...)
	s.wait(length)
	for _, r := range radios {
		r.off = false
	}
}

func silence(radios ...*radio) {
	for _, r := range radios {
		r.off = true
	}
}

func (s *store) skip(length time.Duration) {
	s.clock = Moment{Elapsed: s.clock.Elapsed + length, Wall: s.clock.Wall.Add(length)}
}

func (s *store) wait(length time.Duration) {
	for range length / step {
		s.skip(step)
		for _, r := range s.radios {
			s.transmit(r)
		}
		if s.clock.Elapsed%wheelTick == 0 {
			for _, name := range s.beating {
				s.Observe(s.clock, name, []Read{{Kind: ReadAlive}})
			}
			s.Advance(s.clock)
		}
		s.commit()
	}
}

func (s *store) transmit(r *radio) {
	if s.clock.Elapsed < r.next {
		return
	}
	gap := r.every
	if r.random {
		gap = time.Duration(float64(gap) * s.dice.ExpFloat64())
	}
	if r.next = s.clock.Elapsed + gap; !r.off {
		s.Observe(s.clock, r.reader, []Read{s.readOf(r)})
	}
}

func (s *store) readOf(r *radio) Read {
	read := Read{Kind: ReadSeen, Tag: r.tag, Antenna: r.antenna, RSSI: r.dBm + 1.5*s.dice.NormFloat64(), HasRSSI: r.dBm != 0}
	if r.channels == 0 {
		return read
	}
	channel := float64(7 * int(s.clock.Elapsed/(200*milli)) % r.channels)
	read.FreqMHz = 902.75 + channel/2
	roundTrip := 4 * math.Pi * r.metres * read.FreqMHz / 299.79
	flip := math.Pi * float64(s.dice.IntN(2))
	read.Phase = math.Mod(roundTrip+channel*channel+r.bend+flip+0.05*s.dice.NormFloat64(), 2*math.Pi)
	read.HasPhase = true
	return read
}

func (s *store) say(reads ...Read) {
	s.Observe(s.clock, "r", reads)
	s.commit()
}

func (s *store) present(antenna int, tags ...string) {
	for _, tag := range tags {
		s.say(Read{Kind: ReadPresent, Tag: tag, Antenna: antenna})
	}
}

func (s *store) absent(antenna int, tags ...string) {
	for _, tag := range tags {
		s.say(Read{Kind: ReadAbsent, Tag: tag, Antenna: antenna})
	}
}

func (s *store) sell(id string, line SaleLine) {
	s.Sell(s.clock, Sale{ID: id, Lines: []SaleLine{line}})
	s.commit()
}

func (s *store) configure(change func(*Settings)) {
	change(&s.config)
	s.Configure(s.clock, s.config)
	s.commit()
}

func (s *store) commit() {
	changes := s.Drain()
	if changes.Empty() {
		return
	}
	s.writes++
	s.log = append(s.log, changes.Events...)
	for _, it := range changes.Items {
		if s.saved.items[it.Tag] = it; it.State == ItemForgotten {
			delete(s.saved.items, it.Tag)
		}
	}
	for _, scale := range changes.Scales {
		s.saved.scales[scale.Shelf] = scale
	}
	for _, memo := range changes.Memos {
		if s.saved.memos[memo.Key] = memo; memo.Value == nil {
			delete(s.saved.memos, memo.Key)
		}
	}
}

// restart begins again from what was drained, with a monotonic clock that starts afresh.
func (s *store) restart(downtime time.Duration) {
	s.clock = Moment{Wall: s.clock.Wall.Add(downtime)}
	for _, r := range s.radios {
		r.next = 0
	}
	s.Detector = NewDetector(s.clock, s.config, State{Items: sorted(s.saved.items), Scales: sorted(s.saved.scales), Memos: sorted(s.saved.memos)})
}

func sorted[V any](m map[string]V) (values []V) {
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}

// take returns the logged events of one kind.
func (s *store) take(kind Kind) []Event {
	return slices.DeleteFunc(slices.Clone(s.log), func(e Event) bool { return e.Kind != kind })
}

// expect compares, and then clears, the log of items and readers. An event reads
// "kind tag", or "kind quantity" without a tag, with "?" after one that is inferred.
func (s *store) expect(want ...string) {
	s.Helper()
	var got []string
	for _, e := range s.log {
		if e.Kind == StockCount || e.Kind == Interest {
			continue
		}
		text := fmt.Sprint(e.Kind, " ", cmp.Or(e.Tag, e.Reader, fmt.Sprint(e.Quantity)))
		if e.Inferred {
			text += "?"
		}
		got = append(got, text)
	}
	require.Equal(s, strings.Join(want, ", "), strings.Join(got, ", "))
	s.log = nil
}
