package bench

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/pipeline"
)

const (
	tagsOfReport     = 50
	tagsOfShelf      = 250
	antennasOfReader = 4
	// liftOdds has about 0.2% of the reads end in an event, as in the paper.
	liftOdds = 1700
	// holdRounds is how many seconds a shopper holds an item.
	holdRounds = 12
)

// simulation is a store whose every tag is read once a second, and whose shoppers lift items.
// It owns the appliance's clock, so that it can also run faster than time.
type simulation struct {
	tags       []string
	readers    []string
	dice       *rand.Rand
	noShoppers bool
	// backAt is the round at which each item is on its shelf again. Zero is one never lifted.
	backAt        []int
	reports, read int
	reads         []events.Read

	machine func() events.Moment
	ahead   atomic.Int64
}

func newSimulation(tags int) *simulation {
	s := &simulation{
		tags:    tagsUpTo(tags),
		backAt:  make([]int, tags),
		dice:    rand.New(rand.NewPCG(5, 6)),
		machine: pipeline.MachineClock(),
	}
	for n := 0; n < tags; n += tagsOfShelf * antennasOfReader {
		s.readers = append(s.readers, fmt.Sprint("r", len(s.readers)+1))
	}
	return s
}

func (s *simulation) clock() events.Moment {
	now := s.machine()
	now.Elapsed += time.Duration(s.ahead.Load())
	return now
}

func (s *simulation) placeOf(item int) (reader string, antenna int) {
	shelf := item / tagsOfShelf
	return s.readers[shelf/antennasOfReader], 1 + shelf%antennasOfReader
}

func (s *simulation) shelves() (shelves []config.Shelf) {
	for n := 0; n < len(s.tags); n += tagsOfShelf {
		reader, antenna := s.placeOf(n)
		shelves = append(shelves, config.Shelf{
			ID:       fmt.Sprint("shelf-", len(shelves)+1),
			Antennas: []string{fmt.Sprint(reader, "/", antenna)},
		})
	}
	return shelves
}

func (s *simulation) reportsOfRound() int { return len(s.tags) / tagsOfReport }

func (s *simulation) reportEvery() time.Duration {
	return time.Second / time.Duration(s.reportsOfRound())
}

func (s *simulation) round() int { return s.reports / s.reportsOfRound() }

func (s *simulation) report(into *pipeline.Pipeline) {
	first := s.reports % s.reportsOfRound() * tagsOfReport
	round := s.round()
	reader, antenna := s.placeOf(first)
	// Shoppers wait until the detector has learnt the tags' rhythm.
	if !s.noShoppers && round >= holdRounds && s.dice.IntN(liftOdds) < tagsOfReport {
		s.backAt[first+s.dice.IntN(tagsOfReport)] = round + holdRounds
	}
	s.reads = s.reads[:0]
	for n := first; n < first+tagsOfReport; n++ {
		if s.backAt[n] <= round {
			s.reads = append(s.reads, events.Read{
				Kind:    events.ReadSeen,
				Tag:     s.tags[n],
				Antenna: antenna,
				RSSI:    float64(-50 - (n+round)%3),
				HasRSSI: true,
			})
		}
	}
	s.reports = s.reports + 1
	s.read = s.read + len(s.reads)
	into.Submit(events.Report{Reader: reader, Reads: s.reads})
}

// play reads the tags in real time. Reports that were held back follow at once, as from a socket.
func (s *simulation) play(ctx context.Context, into *pipeline.Pipeline, length time.Duration) {
	began := time.Now()
	for due := time.Duration(0); due < length && time.Since(began) < 2*length && ctx.Err() == nil; due += s.reportEvery() {
		time.Sleep(due - time.Since(began))
		s.report(into)
	}
}

// race reads the tags as fast as the pipeline takes them, and moves the clock along, for as long as more says.
func (s *simulation) race(ctx context.Context, into *pipeline.Pipeline, more func() bool) {
	for more() && ctx.Err() == nil {
		for passed := time.Duration(0); passed < pipeline.TickEvery; passed += s.reportEvery() {
			s.ahead.Add(int64(s.reportEvery()))
			s.report(into)
		}
		into.Tick()
	}
}

// neverLifted gives the tags that no shopper has touched.
func (s *simulation) neverLifted() map[string]bool {
	tags := map[string]bool{}
	for n, round := range s.backAt {
		if round == 0 {
			tags[s.tags[n]] = true
		}
	}
	return tags
}
