package serialproto

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
)

// These are not anchored at the start, because a line may follow the noise of a power-up.
var (
	xTagLine    = regexp.MustCompile(`XR\[P([UB])(\d{3})\]$`)
	xValueLine  = regexp.MustCompile(`X(\d{3})A\[(\d{1,9})\]$`)
	xStatusLine = regexp.MustCompile(`X(\d{3})B\[((?:\s*d\d{3}){4})\s*\]$`)
	xTypeLine   = regexp.MustCompile(`D(\d{3})B\[TYPE=([ -Z]{0,24})\]$`)
	xOtherLine  = regexp.MustCompile(`[XDGS]\d{3}[ABS]\[[ -~]+\]$`)

	xAntennaModel = regexp.MustCompile(`^XRD[RW]`)
	// The Snapper, Dot and wireless ranges. Their X2 models have only an alarm.
	xPickUpModel = regexp.MustCompile(`^(X(S|D|LF|LC)[WB]X[13]|XFP3)`)
)

// xLiftedBits are set in a pick-up sensor's value while it is lifted. The next bit is its alarm.
const xLiftedBits = 3

// nexmosphere is the X-Script serial API. A value means nothing until the model on its channel is known:
// X001A[3] is a lifted product on one, and a pressed button on another.
type nexmosphere struct {
	lines    textLine
	channels map[int]*xChannel
	// moved is the tag in the line before, whose channel the next line names.
	moved xMove
	// tagPrefix keeps apart the pick-up sensors of two controllers.
	tagPrefix string
	// askedState is the pick-up sensor that the last question was for, or 0.
	askedState int
	turns      xTurns
}

type xMove struct {
	tag    string
	lifted bool
}

// xChannel is what is known of the element on one X-talk channel.
type xChannel struct {
	number int
	model  string
	// tags are those on an antenna. They are complete once listed is set.
	tags   []string
	listed bool
	// early is the last value that came before the model was known.
	early *int
	// urgent asks about it out of turn.
	urgent bool
	// unanswered counts the questions since it was last heard, and up is set once it has been reported as connected.
	unanswered int
	up         bool
}

func (c *xChannel) isAntenna() bool { return xAntennaModel.MatchString(c.model) }
func (c *xChannel) isPickUp() bool  { return xPickUpModel.MatchString(c.model) }

func newNexmosphere() *nexmosphere {
	return &nexmosphere{lines: textLine{settings: &profiles.Serial{}, mask: 0xFF}, channels: map[int]*xChannel{}}
}

func (p *nexmosphere) Request(body []byte) Request { return p.lines.Request(body) }

func (p *nexmosphere) cut(buffer []byte) int { return p.lines.cut(buffer) }

func (p *nexmosphere) decode(frame []byte, s *scratch) Message {
	line := strings.TrimSpace(string(frame))
	if line == "" {
		return Message{}
	}
	moved := p.moved
	p.moved = xMove{}
	if parts := xTagLine.FindStringSubmatch(line); parts != nil {
		p.moved = xMove{tag: "XR" + parts[2], lifted: parts[1] == "U"}
		return Message{}
	}
	if parts := xValueLine.FindStringSubmatch(line); parts != nil {
		value, _ := strconv.Atoi(parts[2]) // at most nine digits
		return p.from(parts[1], func(c *xChannel) []events.Read { return p.value(c, value, moved) })
	}
	if parts := xStatusLine.FindStringSubmatch(line); parts != nil {
		return p.from(parts[1], func(c *xChannel) []events.Read { return c.list(parts[2]) })
	}
	if parts := xTypeLine.FindStringSubmatch(line); parts != nil {
		if strings.TrimSpace(parts[2]) == "" {
			return alive().identifying(Identity{Model: p.models()}) // an empty channel
		}
		m := p.from(parts[1], func(c *xChannel) []events.Read { return p.identify(c, parts[2]) })
		if !m.Broken() {
			m = m.identifying(Identity{Model: p.models()})
		}
		return m
	}
	if xOtherLine.MatchString(line) {
		return alive()
	}
	return p.lines.decode(frame, s)
}

// from makes the message of a line from the channel at an address.
func (p *nexmosphere) from(address string, explain func(*xChannel) []events.Read) Message {
	number, _ := strconv.Atoi(address) // three digits
	if number < 1 || number > device.MaxAntenna {
		return alive() // no antenna can have this number
	}
	c := p.channel(number)
	reads := explain(c)
	m := alive()
	if c.isAntenna() || c.isPickUp() {
		c.unanswered = 0
		if !c.up {
			c.up = true
			m.Reads = append(m.Reads, events.Read{Kind: events.ReadAntennaUp, Antenna: number})
		}
	}
	m.Reads = append(m.Reads, reads...)
	return m
}

func (p *nexmosphere) channel(number int) *xChannel {
	if p.channels[number] == nil {
		p.channels[number] = &xChannel{number: number}
	}
	return p.channels[number]
}

func (p *nexmosphere) value(c *xChannel, value int, moved xMove) []events.Read {
	namesTag := moved.tag != "" && (moved.lifted && value == 1 || !moved.lifted && value == 0)
	switch {
	case c.isPickUp():
		return p.pickUp(c, value&xLiftedBits != 0)
	case namesTag && (c.isAntenna() || c.model == ""):
		c.tags = slices.DeleteFunc(c.tags, func(tag string) bool { return tag == moved.tag })
		if !moved.lifted {
			c.tags = append(c.tags, moved.tag)
		}
		return []events.Read{c.read(moved.tag, moved.lifted)}
	case c.model == "":
		c.early = &value
		c.urgent = true
	case c.isAntenna():
		c.urgent = true // the line with its tag was lost
	}
	return nil
}

// pickUp tells a lift from the answer that the sensor is empty, which it may have been for long.
func (p *nexmosphere) pickUp(c *xChannel, lifted bool) []events.Read {
	isAnswer := p.askedState == c.number
	if isAnswer {
		p.askedState = 0
	}
	if isAnswer && lifted {
		return []events.Read{{Kind: events.ReadListed, Antenna: c.number}}
	}
	return []events.Read{c.read(fmt.Sprintf("%sX%03d", p.tagPrefix, c.number), lifted)}
}

func (c *xChannel) read(tag string, lifted bool) events.Read {
	if lifted {
		return events.Read{Kind: events.ReadAbsent, Tag: tag, Antenna: c.number}
	}
	return events.Read{Kind: events.ReadSeen, Tag: tag, Antenna: c.number}
}

// list takes an antenna's four places, such as " d004 d000 d000 d000". It reports only a list that is news.
func (c *xChannel) list(places string) (reads []events.Read) {
	var tags []string
	for _, number := range strings.Split(places, "d")[1:] {
		if number = strings.TrimSpace(number); number != "000" {
			tags = append(tags, "XR"+number)
		}
	}
	slices.Sort(tags)
	slices.Sort(c.tags)
	if c.listed && slices.Equal(tags, c.tags) {
		return nil
	}
	c.tags = tags
	c.listed = true
	for _, tag := range tags {
		reads = append(reads, c.read(tag, false))
	}
	return append(reads, events.Read{Kind: events.ReadListed, Antenna: c.number})
}

func (p *nexmosphere) identify(c *xChannel, name string) []events.Read {
	model := strings.NewReplacer(" ", "", "-", "").Replace(name)
	if model == c.model {
		return nil
	}
	early := c.early
	*c = xChannel{number: c.number, model: model}
	c.urgent = c.isAntenna() || c.isPickUp()
	if early == nil {
		return nil
	}
	return p.value(c, *early, xMove{})
}

// models lists the elements, as "1: XRDR1, 2: XSWX36".
func (p *nexmosphere) models() string {
	var names []string
	for _, number := range slices.Sorted(maps.Keys(p.channels)) {
		if model := p.channels[number].model; model != "" {
			names = append(names, fmt.Sprintf("%d: %s", number, model))
		}
	}
	return strings.Join(names, ", ")
}
