package message

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/buger/jsonparser"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/internal/tagid"
	"shelfd/readers/internal/device"
)

type jsonRule struct {
	meaning
	source   profiles.JSONRule
	required []slot
	when     []condition

	unless, antenna, time, text               slot
	tag, present                              slot
	rssi, phase, frequency, channel, readTime slot
	grams, untared, stable                    slot
}

// condition holds if a value's being one of the texts is as wanted.
type condition struct {
	slot   slot
	anyOf  []string
	wanted bool
}

func (c condition) holds(values []value) bool {
	raw := values[c.slot].raw
	return slices.ContainsFunc(c.anyOf, func(text string) bool { return text == string(raw) }) == c.wanted
}

func compileJSON(source profiles.JSONRule, paths *paths) jsonRule {
	rule := jsonRule{
		meaning:   compileMeaning(source.Meaning, source.TopicPattern),
		source:    source,
		unless:    paths.add(source.Unless),
		antenna:   paths.add(source.Antenna),
		time:      paths.add(source.Time),
		text:      paths.add(source.Text),
		tag:       paths.add(source.Tag),
		present:   paths.add(source.Present),
		rssi:      paths.add(source.RSSI),
		phase:     paths.add(source.Phase),
		frequency: paths.add(source.Frequency),
		channel:   paths.add(source.Channel),
		readTime:  paths.add(source.ReadTime),
		grams:     paths.add(source.Grams),
		untared:   paths.add(source.Untared),
		stable:    paths.add(source.Stable),
	}
	for _, path := range rule.requiredPaths() {
		rule.required = append(rule.required, paths.add(path))
	}
	for path, text := range source.When {
		rule.when = append(rule.when, condition{paths.add(path), strings.Split(text, "|"), true})
	}
	for path, text := range source.WhenNot {
		rule.when = append(rule.when, condition{paths.add(path), strings.Split(text, "|"), false})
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
		if !condition.holds(values) {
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
	if rule.suppliesTag() {
		if err := rule.name(&read, d.topic, &d.tags); err != nil {
			return err
		}
	}
	switch {
	case rule.needsTag:
		if err := rule.readTag(&read, values, &d.tags); err != nil {
			return err
		}
		rule.readRadio(&read, values)
		sent, stamped := parseTime(values[rule.time].raw)
		if stamped && read.Kind == events.ReadSeen {
			d.stamps = append(d.stamps, stamp{len(out.Reads), sent})
		}
		read.DeviceTime = rule.deviceTime(values, sent)
	case read.Kind == events.ReadWeight:
		return d.readWeight(out, read, rule)
	case values[rule.text].set():
		read.Detail = strings.TrimSpace(read.Detail + " " + excerpt(values[rule.text].raw))
	}
	emit(out, read)
	return nil
}

func (r *jsonRule) readAntenna(read *events.Read, values []value) (err error) {
	if !values[r.antenna].set() {
		return nil
	}
	read.Antenna, err = parseAntenna(values[r.antenna].raw, r.source.AntennaFromZero)
	if err != nil {
		return field(r.source.Antenna, err)
	}
	return nil
}

func (r *jsonRule) readTag(read *events.Read, values []value, tags *tagid.Parser) (err error) {
	if r.tag != 0 {
		read.Tag, err = r.parseJSONTag(tags, values[r.tag])
	}
	if err != nil {
		return field(r.source.Tag, err)
	}
	if r.present == 0 {
		return nil
	}
	if err := r.readFlag(read, values[r.present].raw); err != nil {
		return field(r.source.Present, err)
	}
	return nil
}

// readRadio leaves out a figure that makes no sense: the tag was still read.
func (r *jsonRule) readRadio(read *events.Read, values []value) {
	if rssi, ok := parseNumber(values[r.rssi].raw); ok {
		dbm := math.Round(rssi*cmp.Or(r.source.RSSIScale, 1)*100) / 100
		if math.Abs(dbm) <= maxRSSI {
			read.RSSI, read.HasRSSI = dbm, true
		}
	}
	read.Phase, read.HasPhase = parseNumber(values[r.phase].raw)
	if r.source.PhaseUnit == "degrees" {
		read.Phase *= math.Pi / 180
	}
	if frequency, ok := parseNumber(values[r.frequency].raw); ok {
		mhz := math.Round(frequency*cmp.Or(r.source.FrequencyScale, 1)*1000) / 1000
		if mhz > 0 && mhz <= maxMHz {
			read.FreqMHz = mhz
		}
	}
	if channel, ok := parseNumber(values[r.channel].raw); ok && channel >= 1 && channel <= maxChannel {
		read.Channel = int(channel)
	}
}

// deviceTime is zero for a rule with no read_time, whose time may be too coarse to measure a movement by.
func (r *jsonRule) deviceTime(values []value, sent time.Time) time.Duration {
	at, known := parseTime(values[r.readTime].raw)
	switch {
	case known:
		return time.Duration(at.UnixNano())
	case r.readTime != 0 && !sent.IsZero():
		return time.Duration(sent.UnixNano())
	}
	return 0
}

func (r *jsonRule) parseJSONTag(tags *tagid.Parser, tag value) (string, error) {
	if tag.kind == jsonparser.Number && r.tagFormat == "decimal" {
		return r.parseTag(tags, tag.raw)
	}
	if tag.kind != jsonparser.String {
		return "", fmt.Errorf("must be text in quotes, not %s", excerpt(tag.raw))
	}
	text, err := jsonparser.Unescape(tag.raw, nil)
	if err != nil {
		return "", fmt.Errorf("has a broken escape: %s", excerpt(tag.raw))
	}
	return r.parseTag(tags, text)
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
	untared, ok := parseNumber(values[rule.untared].raw)
	if ok && read.Kind == events.ReadWeight && math.Abs(untared) <= maxGrams {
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
