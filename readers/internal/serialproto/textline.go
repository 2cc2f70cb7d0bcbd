package serialproto

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/internal/tagid"
	"shelfd/readers/internal/device"
)

const (
	maxLineBytes = 512
	maxGrams     = 1e9
)

// textLine explains lines of text by a profile's rules.
type textLine struct {
	settings *profiles.Serial
	patterns []*regexp.Regexp
	// mask drops the parity bit that a 7-bit device's text has when it is read as 8 bits.
	mask byte
	tags tagid.Parser
}

func newTextLine(s *profiles.Serial) (*textLine, error) {
	p := &textLine{settings: s, mask: 0xFF}
	if strings.HasPrefix(s.Format, "7") {
		p.mask = 0x7F
	}
	for _, rule := range s.Lines {
		pattern, err := regexp.Compile(rule.Match)
		if err != nil {
			return nil, err
		}
		p.patterns = append(p.patterns, pattern)
	}
	return p, nil
}

func (p *textLine) Request(body []byte) Request {
	end := "\r\n"
	if p.settings.LineEnd != nil {
		end = *p.settings.LineEnd
	}
	return Request{Frame: append(bytes.Clone(body), end...), Op: AnyOp}
}

func (p *textLine) cut(b []byte) int {
	for i, c := range b[:min(len(b), maxLineBytes+1)] {
		c &= p.mask
		if c == '\r' || c == '\n' || c == etx {
			return i + 1
		}
	}
	if len(b) > maxLineBytes {
		return noFrame
	}
	return needMore
}

func (p *textLine) decode(frame []byte, _ *scratch) Message {
	masked := make([]byte, len(frame))
	for i, c := range frame {
		masked[i] = c & p.mask
	}
	line := strings.TrimFunc(string(masked), func(r rune) bool { return r <= ' ' })
	switch {
	case line == "":
		return Message{}
	case len(frame) > maxLineBytes:
		return Message{noise: true} // the tail of a longer line
	}
	for i, pattern := range p.patterns {
		if values := pattern.FindStringSubmatch(line); values != nil {
			return p.explain(p.settings.Lines[i], match{pattern, values})
		}
	}
	m := said(events.ReadOther, printable([]byte(line)))
	m.Foreign = true
	isControl := func(r rune) bool { return r != '\t' && unicode.IsControl(r) }
	m.noise = !utf8.ValidString(line) || strings.ContainsFunc(line, isControl)
	return m
}

// match is a line that a rule's pattern fits.
type match struct {
	pattern *regexp.Regexp
	values  []string
}

func (m match) group(name string) string {
	for i, candidate := range m.pattern.SubexpNames() {
		if candidate == name && m.values[i] != "" {
			return m.values[i]
		}
	}
	return ""
}

func (p *textLine) explain(rule profiles.LineRule, line match) Message {
	var m Message
	switch rule.Kind {
	case profiles.LineTag, profiles.LineAbsent:
		m = p.tagLine(rule, line).endingRound()
	case profiles.LineWeight:
		m = p.weightLine(rule, line).endingRound()
	case profiles.LineAlive:
		m = alive().endingRound()
	case profiles.LineError:
		m = faulty(device.Fault{
			Code:    cmp.Or(rule.Code, device.CodeDeviceError),
			Message: cmp.Or(rule.Message, "The device reports: "+printable([]byte(line.values[0]))),
			Mend:    cmp.Or(rule.Mend, "Look the message up in the device's manual."),
		}).endingRound()
	case profiles.LineBoot:
		m = said(events.ReadRestarted, "")
	default:
		m = said(events.ReadOther, "")
	}
	text := func(name string) string { return printable([]byte(line.group(name))) }
	if id := (Identity{Model: text("model"), Firmware: text("firmware"), Serial: text("serial")}); id != (Identity{}) {
		m = m.identifying(id)
	}
	return m.answering(AnyOp)
}

func badLine(what string) Message {
	return faulty(device.Fault{
		Code:    CodeBadFrame,
		Message: "A line's " + what + " cannot be read.",
		Mend:    "Check the line's rule in the profile.",
	})
}

func (p *textLine) tagLine(rule profiles.LineRule, line match) Message {
	text := line.group("tag")
	if rule.FixedTag != "" {
		text = rule.FixedTag
		rule.TagFormat = "text"
	} else if rule.TagFormat == "text" {
		text = printable([]byte(text))
	}
	tag, err := p.tags.Parse(cmp.Or(rule.TagFormat, "hex"), []byte(text))
	if err != nil {
		return badLine("tag")
	}
	read := events.Read{Kind: events.ReadSeen, Tag: tag}
	if rule.Kind == profiles.LineAbsent {
		read.Kind = events.ReadAbsent
	}
	if dbm, finite := parseNumber(line.group("rssi")); finite {
		read.RSSI, read.HasRSSI = dbm, true
	}
	return onAntenna(read, line)
}

func (p *textLine) weightLine(rule profiles.LineRule, line match) Message {
	unit := cmp.Or(line.group("unit"), rule.Unit)
	perUnit, known := p.settings.Grams(unit)
	if !known {
		return faulty(device.Fault{
			Code:    "wrong_unit",
			Message: fmt.Sprintf("The scale weighs in %q, which is no known unit of weight.", unit),
			Mend:    "Set it to grams or kilograms.",
		})
	}
	value, finite := parseNumber(line.group("weight"))
	if ounces, ok := parseNumber(line.group("ounces")); ok {
		value += math.Copysign(ounces/16, value)
	}
	grams := math.Round(value*perUnit*1e6) / 1e6
	if !finite || math.Abs(grams) > maxGrams {
		return faulty(device.Fault{
			Code:    device.CodeNotCalibrated,
			Message: "The scale sends no usable weight.",
			Mend:    "Calibrate it, or check the load cell's wiring.",
		})
	}
	if grams == 0 {
		grams = 0 // scales print -0.00
	}
	read := events.Read{Kind: events.ReadWeight, Grams: grams, Stable: line.group("stable") != ""}
	read.HasStable = line.pattern.SubexpIndex("stable") >= 0
	if !read.HasStable && line.pattern.SubexpIndex("unstable") >= 0 {
		read.Stable = line.group("unstable") == ""
		read.HasStable = true
	}
	return onAntenna(read, line)
}

func onAntenna(read events.Read, line match) Message {
	if text := line.group("antenna"); text != "" {
		number, err := strconv.Atoi(strings.TrimSpace(text))
		if err != nil || number < 0 || number > device.MaxAntenna {
			return badLine("antenna")
		}
		read.Antenna = number
	}
	return Message{Reads: []events.Read{read}}
}

// parseNumber takes a padded sign and a decimal comma, and refuses nan and inf.
func parseNumber(text string) (value float64, finite bool) {
	text = strings.ReplaceAll(text, " ", "")
	if strings.Contains(text, ".") {
		text = strings.ReplaceAll(text, ",", "") // beside a point, commas group thousands
	}
	value, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}
