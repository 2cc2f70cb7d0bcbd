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

// floor is a store whose every tag is read once a second, and whose shoppers lift items.
// It owns the appliance's clock, so that it can also run faster than time.
type floor struct {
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

func newFloor(tags int) *floor {
	f := &floor{tags: tagsUpTo(tags), backAt: make([]int, tags), dice: rand.New(rand.NewPCG(5, 6)), machine: pipeline.MachineClock()}
	for n := 0; n < tags; n += tagsOfShelf * antennasOfReader {
		f.readers = append(f.readers, fmt.Sprint("r", len(f.readers)+1))
	}
	return f
}

func (f *floor) clock() events.Moment {
	now := f.machine()
	now.Elapsed += time.Duration(f.ahead.Load())
	return now
}

func (f *floor) placeOf(item int) (reader string, antenna int) {
	shelf := item / tagsOfShelf
	return f.readers[shelf/antennasOfReader], 1 + shelf%antennasOfReader
}

func (f *floor) shelves() (shelves []config.Shelf) {
	for n := 0; n < len(f.tags); n += tagsOfShelf {
		reader, antenna := f.placeOf(n)
		shelves = append(shelves, config.Shelf{ID: fmt.Sprint("shelf-", len(shelves)+1), Antennas: []string{fmt.Sprint(reader, "/", antenna)}})
	}
	return shelves
}

func (f *floor) reportsOfRound() int { return len(f.tags) / tagsOfReport }

func (f *floor) reportEvery() time.Duration { return time.Second / time.Duration(f.reportsOfRound()) }

func (f *floor) round() int { return f.reports / f.reportsOfRound() }

func (f *floor) report(into *pipeline.Pipeline) {
	first, round := f.reports%f.reportsOfRound()*tagsOfReport, f.round()
	reader, antenna := f.placeOf(first)
	// Shoppers wait until the detector has learnt the tags' rhythm.
	if !f.noShoppers && round >= holdRounds && f.dice.IntN(liftOdds) < tagsOfReport {
		f.backAt[first+f.dice.IntN(tagsOfReport)] = round + holdRounds
	}
	f.reads = f.reads[:0]
	for n := first; n < first+tagsOfReport; n++ {
		if f.backAt[n] <= round {
			f.reads = append(f.reads, events.Read{Kind: events.ReadSeen, Tag: f.tags[n], Antenna: antenna, RSSI: float64(-50 - (n+round)%3), HasRSSI: true})
		}
	}
	f.reports, f.read = f.reports+1, f.read+len(f.reads)
	into.Submit(events.Report{Reader: reader, Reads: f.reads})
}

// play reads the tags in real time. Reports that were held back follow at once, as from a socket.
func (f *floor) play(ctx context.Context, into *pipeline.Pipeline, length time.Duration) {
	began := time.Now()
	for due := time.Duration(0); due < length && time.Since(began) < 2*length && ctx.Err() == nil; due += f.reportEvery() {
		time.Sleep(due - time.Since(began))
		f.report(into)
	}
}

// race reads the tags as fast as the pipeline takes them, and moves the clock along, for as long as more says.
func (f *floor) race(ctx context.Context, into *pipeline.Pipeline, more func() bool) {
	for more() && ctx.Err() == nil {
		for passed := time.Duration(0); passed < pipeline.TickEvery; passed += f.reportEvery() {
			f.ahead.Add(int64(f.reportEvery()))
			f.report(into)
		}
		into.Tick()
	}
}

// neverLifted gives the tags that no shopper has touched.
func (f *floor) neverLifted() map[string]bool {
	tags := map[string]bool{}
	for n, round := range f.backAt {
		if round == 0 {
			tags[f.tags[n]] = true
		}
	}
	return tags
}
