// Package replay runs the detector over a recorded trace, at full speed.
package replay

import (
	"iter"
	"slices"
	"strconv"
	"time"

	"shelfd/events"
	"shelfd/events/epc"
)

// DefaultReader names the trace's reader, and its one shelf, when there is no config.
const DefaultReader = "trace"

// tick is the live pipeline's, so that a replay decides at the same moments.
const tick = 50 * time.Millisecond

// Event is an event with the trace time at which it was decided.
type Event struct {
	TimeMS int64 `json:"t_ms"`
	events.Event
}

// OneShelf puts all of the trace's antennas on one shelf.
func OneShelf(trace []Sighting) events.Settings {
	var used [maxAntenna + 1]bool
	shelf := events.Shelf{ID: DefaultReader}
	for _, s := range trace {
		if n := max(s.Antenna, 1); !used[n] {
			used[n] = true
			shelf.Antennas = append(shelf.Antennas, DefaultReader+"/"+strconv.Itoa(int(n)))
		}
	}
	slices.Sort(shelf.Antennas)
	return events.Settings{Shelves: []events.Shelf{shelf}}
}

// Run yields the events of a trace, which is in order of time. Its reader is up from the first row to the last.
func Run(trace []Sighting, reader string, settings events.Settings) iter.Seq[Event] {
	settings.Readers = []events.Reader{{Name: reader, Life: events.LifeBeat, BeatEvery: tick}}
	settings.KeyOf = func(tag string) events.ProductKey { return events.ProductKey(epc.GTINOf(tag)) }
	return func(yield func(Event) bool) {
		if len(trace) == 0 {
			return
		}
		p := player{reader: reader, start: trace[0].At, yield: yield}
		p.detector = events.NewDetector(p.moment(p.start), settings, events.State{})
		p.play(trace)
	}
}

type player struct {
	detector *events.Detector
	reader   string
	start    time.Duration
	yield    func(Event) bool
	seq      int64
	read     [1]events.Read
}

func (p *player) moment(at time.Duration) events.Moment {
	return events.Moment{Elapsed: at - p.start, Wall: time.Unix(0, int64(at))}
}

func (p *player) play(trace []Sighting) {
	nextTick := p.start
	for _, s := range trace {
		for ; nextTick < s.At; nextTick += tick {
			p.observe(nextTick, events.Read{Kind: events.ReadAlive})
			p.detector.Advance(p.moment(nextTick))
			if !p.drain(nextTick) {
				return
			}
		}
		p.observe(s.At, s.read())
		if !p.drain(s.At) {
			return
		}
	}
}

func (p *player) observe(at time.Duration, read events.Read) {
	p.read[0] = read
	p.detector.Observe(p.moment(at), p.reader, p.read[:])
}

func (p *player) drain(at time.Duration) bool {
	for _, e := range p.detector.Drain().Events {
		p.seq++
		e.Seq = p.seq
		if !p.yield(Event{TimeMS: at.Milliseconds(), Event: e}) {
			return false
		}
	}
	return true
}
