// Package message decodes what devices publish or post, by the rules in their profile.
package message

import (
	"bytes"
	"fmt"
	"regexp"
	"time"

	"github.com/buger/jsonparser"
	"github.com/tidwall/gjson"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/internal/tagid"
	"shelfd/readers/internal/device"
)

const (
	// MaxBytes is the largest message that is taken, over any transport.
	MaxBytes = 4 << 20
	maxDepth = 32
	// maxRecords is more 96-bit tags than MaxBytes can hold. A read takes far more memory than a tiny record.
	maxRecords = 120_000
	// backlogAge is how far a read may trail the newest in its own message and still be news.
	backlogAge = 10 * time.Second
)

// Decoder applies one profile's rules to whole messages.
type Decoder struct {
	settings profiles.Message
	forms    bool
	paths    paths
	json     []jsonRule
	text     []textRule
	stamps   []stamp
	tares    map[int]float64
	tags     tagid.Parser
	ignored  *regexp.Regexp
	// topic is that of the message being decoded, and records counts its records.
	topic   string
	records int
	// Fit counts the values that rules have used, so that profiles can be ranked on one message.
	Fit int
	// Marks lists the last message's stamped records, if Marking is set.
	Marks      []Mark
	Marking    bool
	stampSlots []slot
}

type stamp struct {
	read int
	at   time.Time
}

// New compiles a loaded profile.
func New(profile *profiles.Profile) *Decoder {
	d := &Decoder{settings: profile.Message, forms: profile.Decoder == "speedway", tares: map[int]float64{}}
	d.ignored = optionalPattern(profile.Message.IgnoreTopics)
	for _, rule := range profile.Message.JSON {
		d.json = append(d.json, compileJSON(rule, &d.paths))
	}
	for _, rule := range profile.Message.Text {
		d.text = append(d.text, compileText(rule))
	}
	d.stampSlots = stampSlots(profile.Message, &d.paths)
	return d
}

// End does nothing: no message is held back.
func (d *Decoder) End(*device.Batch) {}

// Decode takes one whole message. An empty one, which clears a retained topic, says nothing.
func (d *Decoder) Decode(out *device.Batch, topic string, data []byte) {
	body := bytes.TrimSpace(bytes.TrimPrefix(data, []byte("\xef\xbb\xbf")))
	d.stamps = d.stamps[:0]
	d.Marks = d.Marks[:0]
	d.records = 0
	d.topic = topic
	var err error
	switch {
	case len(data) > MaxBytes:
		err = ErrTooLarge
	case d.ignored != nil && d.ignored.MatchString(topic):
		out.Add(events.Read{Detail: "a topic that says nothing of a shelf"})
	case len(body) == 0 && d.settings.Strict:
		err = errEmpty
	case len(body) == 0:
		out.Add(events.Read{Detail: "an empty message"})
	case len(d.json) > 0 && (body[0] == '{' || body[0] == '['):
		err = d.decodeJSON(out, body)
	case d.forms && bytes.Contains(body, []byte("=")):
		err = d.decodeForm(out, body)
	default:
		err = d.decodeText(out, topic, body)
	}
	if err != nil {
		out.Reject(err.Error())
		out.Skip(len(data))
	}
	if d.records > maxRecords {
		out.Reject(errTooMany.Error())
	}
	d.markBacklog(out)
	// These would keep the whole message in memory.
	clear(d.paths.values)
	d.topic = ""
}

// decodeJSON validates first, because the fast parser reads a cut-off -5450 as -54.
func (d *Decoder) decodeJSON(out *device.Batch, body []byte) error {
	if tooDeep(body) {
		return errTooDeep
	}
	if gjson.ValidBytes(body) {
		d.document(out, body)
		return nil
	}
	// A stream or a recording holds one document a line.
	for line := range bytes.Lines(body) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 && !gjson.ValidBytes(line) {
			return fmt.Errorf("the message is cut off or is not JSON: %s", excerpt(body))
		}
	}
	for line := range bytes.Lines(body) {
		line = bytes.TrimSpace(line)
		if len(line) > 0 {
			d.document(out, line)
		}
	}
	return nil
}

func (d *Decoder) document(out *device.Batch, body []byte) {
	if body[0] == '{' && d.settings.Batch != "" {
		if wrapped := gjson.GetBytes(body, d.settings.Batch); wrapped.IsArray() {
			body = []byte(wrapped.Raw)
		}
	}
	if body[0] != '[' {
		d.record(out, body)
		return
	}
	records := 0
	_, err := jsonparser.ArrayEach(body, func(record []byte, _ jsonparser.ValueType, _ int, _ error) {
		records++
		d.record(out, record)
	})
	if err != nil {
		out.Reject("the batch cannot be read: " + excerpt(body))
	} else if records == 0 {
		out.Add(events.Read{Kind: events.ReadAlive})
	}
}

// record applies every rule. A broken record costs only itself, not its batch.
func (d *Decoder) record(out *device.Batch, record []byte) {
	d.records++
	if d.records > maxRecords {
		out.Skip(len(record))
		return
	}
	if len(record) == 0 || record[0] != '{' || d.paths.fill(record) != nil {
		out.Reject("a record is not a JSON object: " + excerpt(record))
		out.Skip(len(record))
		return
	}
	first := len(out.Reads)
	taken := false
	for i := range d.json {
		rule := &d.json[i]
		if !rule.takes(d.paths.values) || !rule.takesTopic(d.topic) {
			continue
		}
		taken = true
		if err := d.apply(out, rule); err != nil {
			out.Reject(err.Error())
			out.Skip(len(record))
		}
	}
	switch {
	case taken && d.Marking:
		d.mark(record, first, len(out.Reads))
	case taken:
	case d.settings.Strict:
		out.Reject(fmt.Sprintf("a record lacks %s: %s", d.json[0].needs(), excerpt(record)))
		out.Skip(len(record))
	default:
		out.Add(events.Read{})
	}
}

// markBacklog handles one message that holds both a backlog and fresh reads.
func (d *Decoder) markBacklog(out *device.Batch) {
	var newest time.Time
	for _, stamp := range d.stamps {
		if stamp.at.After(newest) {
			newest = stamp.at
		}
	}
	out.DeviceTime = newest
	if len(d.stamps) < 2 {
		return
	}
	for _, stamp := range d.stamps {
		out.Reads[stamp.read].Stale = newest.Sub(stamp.at) > backlogAge
	}
}

// tooDeep spares the validator, which recurses, a message made of brackets.
func tooDeep(body []byte) bool {
	if bytes.Count(body, []byte{'{'})+bytes.Count(body, []byte{'['}) <= maxDepth {
		return false
	}
	depth := 0
	quoted := false
	for i := 0; i < len(body); i++ {
		switch c := body[i]; {
		case quoted && c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case c == '\n':
			quoted = false // each line may be validated alone
		case quoted:
		case c == '{' || c == '[':
			depth++
			if depth > maxDepth {
				return true
			}
		case c == '}' || c == ']':
			depth = max(depth-1, 0)
		}
	}
	return false
}
