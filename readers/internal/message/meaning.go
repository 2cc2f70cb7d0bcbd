package message

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strings"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/internal/tagid"
	"shelfd/readers/internal/device"
)

// NoWeight is the Detail of the ReadError that a scale with no value gives.
const NoWeight = "The scale sends no number for its weight."

var readKinds = map[string]events.ReadKind{
	"seen":         events.ReadSeen,
	"present":      events.ReadPresent,
	"presence":     events.ReadPresent,
	"absent":       events.ReadAbsent,
	"tap":          events.ReadTap,
	"weight":       events.ReadWeight,
	"alive":        events.ReadAlive,
	"restarted":    events.ReadRestarted,
	"lost":         events.ReadLost,
	"error":        events.ReadError,
	"antenna_up":   events.ReadAntennaUp,
	"antenna_down": events.ReadAntennaDown,
}

// meaning is the part that JSON and text rules share.
type meaning struct {
	read       events.Read
	needsTag   bool
	tagFormat  string
	gramsScale float64
	fixedTag   []byte
	invert     bool
	// topicTag and topicPattern are nil where any topic will do.
	topicTag, topicPattern *regexp.Regexp
}

// optionalPattern takes an expression that the profile's loader has compiled.
func optionalPattern(source string) *regexp.Regexp {
	if source == "" {
		return nil
	}
	return regexp.MustCompile(source)
}

func compileMeaning(source profiles.Meaning, topicPattern string) meaning {
	kind := readKinds[source.Kind]
	if kind == events.ReadLost {
		source.Detail = cmp.Or(source.Detail, "The device says that it has stopped.")
	}
	return meaning{
		// Any scale on a network may be set to speak only when its load changes.
		read:       events.Read{Kind: kind, Detail: source.Detail, Sparse: kind == events.ReadWeight},
		needsTag:   source.NeedsTag(),
		tagFormat:  source.TagFormat,
		gramsScale: cmp.Or(source.GramsScale, 1),
		fixedTag:   []byte(source.FixedTag),
		invert:     source.Invert,

		topicTag:     optionalPattern(source.TopicTag),
		topicPattern: optionalPattern(topicPattern),
	}
}

func (m *meaning) takesTopic(topic string) bool {
	return (m.topicPattern == nil || m.topicPattern.MatchString(topic)) && (m.topicTag == nil || m.topicTag.MatchString(topic))
}

func (m *meaning) suppliesTag() bool { return m.topicTag != nil || len(m.fixedTag) > 0 }

// suppliedTag is the tag of a message that names none, on a topic that the rule takes.
func (m *meaning) suppliedTag(topic string) []byte {
	if m.topicTag == nil {
		return m.fixedTag
	}
	return []byte(m.topicTag.FindStringSubmatch(topic)[1])
}

// name gives a read the supplied tag. A complaint gets it in its words, to say which sensor it is about.
func (m *meaning) name(read *events.Read, topic string, tags *tagid.Parser) (err error) {
	if !m.needsTag {
		read.Detail = strings.TrimSpace(read.Detail + " " + excerpt(m.suppliedTag(topic)))
		return nil
	}
	if read.Tag, err = m.parseTag(tags, m.suppliedTag(topic)); err != nil {
		return field("the tag in the topic", err)
	}
	return nil
}

// readFlag makes the read an absence where the flag says so.
func (m *meaning) readFlag(read *events.Read, raw []byte) error {
	flag, err := parseFlag(raw)
	if err == nil && flag == m.invert {
		read.Kind = events.ReadAbsent
	}
	return err
}

func (m *meaning) parseTag(tags *tagid.Parser, raw []byte) (string, error) {
	tag, err := tags.Parse(m.tagFormat, raw)
	if err != nil {
		return "", fmt.Errorf("%w, not %s", err, excerpt(raw))
	}
	return tag, nil
}

// weigh fills in the weight, or turns the read into the scale's complaint.
func (m *meaning) weigh(read events.Read, raw []byte) (events.Read, error) {
	if number, ok := parseNumber(raw); ok {
		read.Grams = math.Round(number*m.gramsScale*1000) / 1000
		if math.Abs(read.Grams) <= maxGrams {
			return read, nil
		}
		return read, fmt.Errorf("is %s, more than any shelf holds: check the unit", excerpt(raw))
	}
	switch strings.ToLower(strings.TrimLeft(string(raw), "+-")) {
	case "nan", "none", "inf", "infinity", "unknown", "unavailable":
		return events.Read{Kind: events.ReadError, Antenna: read.Antenna, Detail: NoWeight}, nil
	}
	return read, fmt.Errorf("must be a number, not %s", excerpt(raw))
}

// emit adds the read. A device that has just started is also alive.
func emit(out *device.Batch, read events.Read) {
	out.Add(read)
	if read.Kind == events.ReadRestarted {
		out.Add(events.Read{Kind: events.ReadAlive})
	}
}
