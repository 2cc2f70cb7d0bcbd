package profiles

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
)

// LineKind is what a line of text means.
type LineKind string

// The kinds of line.
const (
	LineTag    LineKind = "tag"
	LineAbsent LineKind = "absent"
	LineWeight LineKind = "weight"
	LineAlive  LineKind = "alive"
	LineError  LineKind = "error"
	// LineBoot is what the device prints when it starts.
	LineBoot LineKind = "boot"
	// LineOther says nothing of a shelf, but may name the device.
	LineOther LineKind = "other"
)

// LineRule explains the lines that match a regular expression. Its named
// groups hold the values.
type LineRule struct {
	Match string   `toml:"match"`
	Kind  LineKind `toml:"kind"`
	// TagFormat is hex (the default), decimal or text.
	TagFormat string `toml:"tag_format"`
	// FixedTag is the tag of a line that names none, such as a switch's.
	FixedTag string `toml:"fixed_tag"`
	// Unit serves a weight line with no unit group.
	Unit string `toml:"unit"`
	// Code, Message and Mend word an error line.
	Code    string `toml:"code"`
	Message string `toml:"message"`
	Mend    string `toml:"mend"`
}

var groupNames = []string{
	"tag", "antenna", "rssi", "weight", "ounces", "unit", "stable", "unstable", "model", "firmware", "serial",
}

func (s *Serial) validateLines() error {
	if len(s.Lines) == 0 {
		return errors.New("a text-line profile needs at least one [[serial.line]] with match and kind")
	}
	for unit, grams := range s.Units {
		if !(grams > 0) || math.IsInf(grams, 0) {
			return fmt.Errorf("serial.units.%s must be the unit's weight in grams, above 0", unit)
		}
	}
	for i, rule := range s.Lines {
		if err := rule.validate(s); err != nil {
			return fmt.Errorf("[[serial.line]] number %d: %w", i+1, err)
		}
	}
	return nil
}

func (r LineRule) validate(s *Serial) error {
	if r.Match == "" {
		return errors.New("match is missing: give a regular expression")
	}
	pattern, err := regexp.Compile(r.Match)
	if err != nil {
		return fmt.Errorf("match: %w", err)
	}
	groups := pattern.SubexpNames()
	for _, group := range groups {
		if group == "" {
			continue
		}
		if err := oneOf("a group's name", group, groupNames...); err != nil {
			return err
		}
	}
	_, knownUnit := s.Grams(r.Unit)
	switch {
	case (r.Kind == LineTag || r.Kind == LineAbsent) && !slices.Contains(groups, "tag") && r.FixedTag == "":
		return errors.New("match needs a group for the tag, such as (?P<tag>[0-9A-F]+), or the rule a fixed_tag")
	case r.Kind == LineWeight && !slices.Contains(groups, "weight"):
		return errors.New("match needs a group for the weight, such as (?P<weight>-?[0-9.]+)")
	case r.Kind == LineWeight && !slices.Contains(groups, "unit") && !knownUnit:
		return errors.New(`a weight needs a (?P<unit>...) group, or a known unit such as unit = "g"`)
	case r.TagFormat != "":
		err = oneOf("tag_format", r.TagFormat, "hex", "decimal", "text")
	}
	return errors.Join(
		err,
		checkFixedTag(r.FixedTag, "text"),
		oneOf("kind", r.Kind, LineTag, LineAbsent, LineWeight, LineAlive, LineError, LineBoot, LineOther),
	)
}

// Grams returns the weight of one unit, as a scale spells it.
func (s *Serial) Grams(unit string) (grams float64, known bool) {
	if own, ok := s.Units[unit]; ok {
		return own, true
	}
	const pound = 453.59237
	switch unit {
	case "g", "G":
		return 1, true
	case "kg", "Kg", "KG":
		return 1000, true
	case "mg":
		return 0.001, true
	case "ug":
		return 0.000001, true
	case "t":
		return 1e6, true
	case "lb", "lbs", "Lb", "LB":
		return pound, true
	case "oz", "OZ":
		return pound / 16, true
	case "ozt":
		return 31.1034768, true
	case "dwt":
		return 1.55517384, true
	case "GN", "gr":
		return pound / 7000, true
	case "ct":
		return 0.2, true
	case "mo", "mom":
		return 3.75, true
	}
	return 0, false
}
