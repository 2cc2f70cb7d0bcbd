package message

import (
	"cmp"
	"fmt"
	"math"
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
}

func compileMeaning(source profiles.Meaning) meaning {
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
	}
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
