package message

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/buger/jsonparser"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
)

type jsonRule struct {
	meaning
	source   profiles.JSONRule
	required []slot
	when     []condition

	unless, tag, present, antenna, rssi, phase, grams, untared, stable, time, text slot
}

type condition struct {
	slot  slot
	anyOf []string
}

func compileJSON(source profiles.JSONRule, paths *paths) jsonRule {
	add := paths.add
	rule := jsonRule{
		meaning: compileMeaning(source.Meaning), source: source,
		unless: add(source.Unless), tag: add(source.Tag), present: add(source.Present), antenna: add(source.Antenna),
		rssi: add(source.RSSI), phase: add(source.Phase), grams: add(source.Grams), untared: add(source.Untared),
		stable: add(source.Stable), time: add(source.Time), text: add(source.Text),
	}
	for _, path := range rule.requiredPaths() {
		rule.required = append(rule.required, add(path))
	}
	for path, text := range source.When {
		rule.when = append(rule.when, condition{add(path), strings.Split(text, "|")})
	}
	return rule
}

func (r *jsonRule) requiredPaths() []string {
	paths := []string{r.source.Has, r.source.Tag, r.source.Present, r.source.Grams}
	if strings.HasPrefix(r.source.Kind, "antenna") {
		paths = append(paths, r.source.Antenna)
	}
	return slices.DeleteFunc(paths, func(path string) bool { return path == "" })
}

func (r *jsonRule) needs() string {
	return cmp.Or(strings.Join(r.requiredPaths(), " or "), "what the profile looks for")
}

func (r *jsonRule) takes(values []value) bool {
	for _, slot := range r.required {
		if !values[slot].set() {
			return false
		}
	}
	for _, condition := range r.when {
		raw := values[condition.slot].raw
		if !slices.ContainsFunc(condition.anyOf, func(text string) bool { return text == string(raw) }) {
			return false
		}
	}
	barred := values[r.unless]
	return !barred.set() || len(barred.raw) == 0 || string(barred.raw) == "false"
}

// field names a value in an error.
func field(path string, err error) error { return fmt.Errorf("%s %w", path, err) }

func (d *Decoder) apply(out *device.Batch, rule *jsonRule) error {
	values := d.paths.values
	d.Fit += len(rule.required) + len(rule.when)
	if rule.source.Kind == "antennas" {
		return antennaList(out, values[rule.antenna], rule.source)
	}
	read := rule.read
	if err := rule.readAntenna(&read, values); err != nil {
		return err
	}
	switch {
	case rule.needsTag:
		if err := rule.readTag(&read, values); err != nil {
			return err
		}
		if at, ok := parseTime(values[rule.time].raw); ok && read.Kind == events.ReadSeen {
			d.stamps = append(d.stamps, stamp{len(out.Reads), at})
		}
	case read.Kind == events.ReadWeight:
		return d.readWeight(out, read, rule)
	case values[rule.text].set():
		read.Detail = strings.TrimSpace(read.Detail + " " + excerpt(values[rule.text].raw))
	}
	emit(out, read)
	return nil
}

func (r *jsonRule) readAntenna(read *events.Read, values []value) (err error) {
	if values[r.antenna].set() {
		if read.Antenna, err = parseAntenna(values[r.antenna].raw, r.source.AntennaFromZero); err != nil {
			return field(r.source.Antenna, err)
		}
	}
	return nil
}

func (r *jsonRule) readTag(read *events.Read, values []value) (err error) {
	if read.Tag, err = r.parseJSONTag(values[r.tag]); err != nil {
		return field(r.source.Tag, err)
	}
	if r.present != 0 {
		present, err := parseFlag(values[r.present].raw)
		if err != nil {
			return field(r.source.Present, err)
		}
		if !present {
			read.Kind = events.ReadAbsent
		}
	}
	// A signal that makes no sense is left out: the tag was still read.
	if rssi, ok := parseNumber(values[r.rssi].raw); ok {
		rssi = math.Round(rssi*cmp.Or(r.source.RSSIScale, 1)*100) / 100
		if math.Abs(rssi) <= maxRSSI {
			read.RSSI, read.HasRSSI = rssi, true
		}
	}
	if read.Phase, read.HasPhase = parseNumber(values[r.phase].raw); read.HasPhase && r.source.PhaseUnit == "degrees" {
		read.Phase *= math.Pi / 180
	}
	return nil
}

func (r *jsonRule) parseJSONTag(tag value) (string, error) {
	if tag.kind == jsonparser.Number && r.source.TagFormat == "decimal" {
		return r.parseTag(tag.raw)
	}
	if tag.kind != jsonparser.String {
		return "", fmt.Errorf("must be text in quotes, not %s", excerpt(tag.raw))
	}
	text, err := jsonparser.Unescape(tag.raw, nil)
	if err != nil {
		return "", fmt.Errorf("has a broken escape: %s", excerpt(tag.raw))
	}
	return r.parseTag(text)
}

func (d *Decoder) readWeight(out *device.Batch, read events.Read, rule *jsonRule) error {
	values := d.paths.values
	read, err := rule.weigh(read, values[rule.grams].raw)
	if err != nil {
		return field(rule.source.Grams, err)
	}
	if stable := values[rule.stable]; stable.set() {
		read.Stable, err = parseFlag(stable.raw)
		read.HasStable = err == nil
	}
	if untared, ok := parseNumber(values[rule.untared].raw); ok && read.Kind == events.ReadWeight && math.Abs(untared) <= maxGrams {
		tare, known := d.tares[read.Antenna]
		if !known {
			// The device may have zeroed itself since the last weight that we stored.
			tare = untared - read.Grams
			d.tares[read.Antenna] = tare
			out.Add(events.Read{Kind: events.ReadRestarted, Antenna: read.Antenna})
		}
		read.Grams = math.Round((untared-tare)*1000) / 1000
	}
	out.Add(read)
	return nil
}

// antennaList reads an object such as {"1":"connected","2":"disconnected"}.
func antennaList(out *device.Batch, list value, source profiles.JSONRule) error {
	if list.kind != jsonparser.Object {
		return field(source.Antenna, fmt.Errorf("must be an object, not %s", excerpt(list.raw)))
	}
	return jsonparser.ObjectEach(list.raw, func(port, state []byte, _ jsonparser.ValueType, _ int) error {
		antenna, err := parseAntenna(port, source.AntennaFromZero)
		switch {
		case err != nil:
			return field(source.Antenna, err)
		case string(state) == "connected":
			out.Add(events.Read{Kind: events.ReadAntennaUp, Antenna: antenna})
		case string(state) == "disconnected":
			out.Add(events.Read{Kind: events.ReadAntennaDown, Antenna: antenna, Detail: device.PortMayBeSpare})
		}
		return nil
	})
}
