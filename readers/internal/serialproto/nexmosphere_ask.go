package serialproto

import (
	"fmt"
	"maps"
	"slices"

	"shelfd/events"
)

// xMostUnanswered is how many questions in a row an element may miss before it counts as unplugged.
const xMostUnanswered = 4

// xTurns asks in turn about the channels with a known element and those without,
// so that a long row of empty ones is never a long silence.
type xTurns struct {
	// known and vacant are the channels of each sort that were asked about last.
	known, vacant int
	vacantIsNext  bool
}

func (p *nexmosphere) Watch(reader string, channels []int) {
	p.tagPrefix = reader + "-"
	for _, number := range channels {
		p.channel(number)
	}
}

func (p *nexmosphere) Question() (Request, []Message) {
	c := p.nextChannel()
	var news []Message
	if c.up && c.unanswered >= xMostUnanswered {
		*c = xChannel{number: c.number}
		news = []Message{{Reads: []events.Read{{Kind: events.ReadAntennaDown, Antenna: c.number}}}}
	}
	p.askedState = 0
	question := "D%03dB[TYPE]"
	switch {
	case c.isAntenna():
		question = "X%03dB[]"
	case c.isPickUp() && c.urgent:
		question = "X%03dA[]"
		p.askedState = c.number
	}
	c.urgent = false
	c.unanswered++
	return p.Request(fmt.Appendf(nil, question, c.number)), news
}

func (p *nexmosphere) nextChannel() *xChannel {
	var known, vacant []int
	for _, number := range slices.Sorted(maps.Keys(p.channels)) {
		switch c := p.channels[number]; {
		case c.urgent:
			return c
		case c.model == "":
			vacant = append(vacant, number)
		default:
			known = append(known, number)
		}
	}
	turns := &p.turns
	turns.vacantIsNext = !turns.vacantIsNext
	if len(known) == 0 || turns.vacantIsNext && len(vacant) > 0 {
		turns.vacant = following(vacant, turns.vacant)
		return p.channels[turns.vacant]
	}
	turns.known = following(known, turns.known)
	return p.channels[turns.known]
}

// following gives the number after last, going round.
func following(sorted []int, last int) int {
	at, _ := slices.BinarySearch(sorted, last+1)
	return sorted[at%len(sorted)]
}
