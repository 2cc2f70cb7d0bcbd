package profiles

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"shelfd/internal/tagid"
)

const maxRules = 64

// Message holds the settings of a device that publishes over MQTT or posts over HTTP.
type Message struct {
	// Topic and StatusTopic are a reader's defaults, for a device whose topics are always the same.
	Topic       string `toml:"topic"`
	StatusTopic string `toml:"status_topic"`
	// IgnoreTopics is a regular expression. A message is passed over if some part of its topic fits.
	IgnoreTopics string `toml:"ignore_topics"`
	// Batch is the path of the array that holds the records, where a message wraps them.
	Batch string `toml:"batch"`
	// Strict counts a record that no rule takes as bad. Otherwise it is passed over.
	Strict bool `toml:"strict"`
	// WebhookBeatEvery is how often the device posts over HTTP when it has nothing to say.
	WebhookBeatEvery Duration `toml:"webhook_beat_every"`
	// Stamps are the paths of times or counters by which a record that is posted again is known. A rule's Time is one too.
	Stamps []string `toml:"stamps"`
	// Control names the interface through which the device is started: "impinj" or none.
	Control string `toml:"control"`
	// JSON rules are all tried on each record, so that one record may hold several sensors.
	JSON []JSONRule `toml:"json"`
	// Text rules take what is not JSON. The first that fits wins.
	Text []TextRule `toml:"text"`
}

// Meaning is what a rule makes of the message that it takes.
type Meaning struct {
	// Kind is seen, present, absent, tap, presence, weight, alive, restarted,
	// lost, error, antenna_up, antenna_down, antennas or other.
	Kind string `toml:"kind"`
	// Detail explains lost, error and other.
	Detail string `toml:"detail"`
	// TagFormat is text (the default), hex, base64 or decimal.
	TagFormat string `toml:"tag_format"`
	// GramsScale turns the device's unit into grams.
	GramsScale float64 `toml:"grams_scale"`
	// TopicTag is a regular expression whose one group takes the tag from the topic. The rule takes no other topic.
	TopicTag string `toml:"topic_tag"`
	// FixedTag is the tag of every message that the rule takes.
	FixedTag string `toml:"fixed_tag"`
	// Invert makes a presence rule take true for absent.
	Invert bool `toml:"invert"`
}

// JSONRule takes a record that meets its conditions and has its tag or weight.
// A path is keys joined by dots, such as "data.idHex".
type JSONRule struct {
	Meaning
	// When maps paths to the text that they must hold, and WhenNot to text that they must not.
	When    map[string]string `toml:"when"`
	WhenNot map[string]string `toml:"when_not"`
	// Has must be there, and Unless must not.
	Has    string `toml:"has"`
	Unless string `toml:"unless"`
	// TopicPattern is a regular expression that some part of the topic must fit.
	TopicPattern string `toml:"topic_pattern"`

	Tag     string `toml:"tag"`
	Present string `toml:"present"`
	Antenna string `toml:"antenna"`
	// AntennaFromZero is for a device that calls its first antenna 0.
	AntennaFromZero bool    `toml:"antenna_from_zero"`
	RSSI            string  `toml:"rssi"`
	RSSIScale       float64 `toml:"rssi_scale"`
	Phase           string  `toml:"phase"`
	// PhaseUnit is radians (the default) or degrees.
	PhaseUnit string `toml:"phase_unit"`
	// Frequency is the carrier, which FrequencyScale turns into MHz. Channel is its index, counted from 1.
	Frequency      string  `toml:"frequency"`
	FrequencyScale float64 `toml:"frequency_scale"`
	Channel        string  `toml:"channel"`
	// ReadTime is when the tag was read, to a millisecond or better. Where a record lacks it, Time stands in.
	ReadTime string `toml:"read_time"`

	Grams string `toml:"grams"`
	// Untared is a second weight, in grams, that keeps its value when the device zeroes itself.
	Untared string `toml:"untared"`
	Stable  string `toml:"stable"`
	// Time is the device's own clock, by which a replayed backlog or a retried post is noticed.
	Time string `toml:"time"`
	// Text is the device's own words, added to Detail.
	Text string `toml:"text"`
}

// TextRule takes a plain message. For tags and weights, the whole message is the value.
type TextRule struct {
	Meaning
	// Topic is a pattern for the topic's last levels, such as "sensor/*/state".
	Topic string `toml:"topic"`
	// Pattern is a regular expression that the whole message must fit.
	Pattern string `toml:"pattern"`
	// TopicPattern is a regular expression that some part of the topic must fit.
	TopicPattern string `toml:"topic_pattern"`
}

// NeedsTag says whether this kind names a tag.
func (m Meaning) NeedsTag() bool {
	return slices.Contains([]string{"seen", "present", "absent", "tap", "presence"}, m.Kind)
}

// SuppliesTag says whether the tag comes from outside the message.
func (m Meaning) SuppliesTag() bool { return m.TopicTag != "" || m.FixedTag != "" }

func (m *Message) validate(p *Profile) error {
	if _, err := regexp.Compile(m.IgnoreTopics); err != nil {
		return fmt.Errorf("message.ignore_topics: %w", err)
	}
	if err := oneOf("decoder", p.Decoder, "rules", "speedway"); err != nil {
		return err
	}
	if err := oneOf("message.control", m.Control, "", "impinj"); err != nil {
		return err
	}
	if count := len(m.JSON) + len(m.Text); count == 0 || count > maxRules {
		return fmt.Errorf("it has %d rules: give from 1 to %d [[message.json]] or [[message.text]] tables", count, maxRules)
	}
	for i, rule := range m.JSON {
		if err := rule.validate(); err != nil {
			return fmt.Errorf("[[message.json]] number %d: %w", i+1, err)
		}
	}
	for i, rule := range m.Text {
		if err := rule.validate(); err != nil {
			return fmt.Errorf("[[message.text]] number %d: %w", i+1, err)
		}
	}
	return nil
}

func (m Meaning) validate(moreKinds ...string) error {
	kinds := []string{"seen", "present", "absent", "tap", "weight", "alive", "restarted", "lost", "error", "other"}
	return cmp.Or(
		oneOf("kind", m.Kind, append(kinds, moreKinds...)...),
		oneOf("tag_format", cmp.Or(m.TagFormat, "text"), "text", "hex", "base64", "decimal"),
		m.validateSwitch(),
	)
}

func (m Meaning) validateSwitch() error {
	pattern, err := regexp.Compile(m.TopicTag)
	switch {
	case err != nil:
		return fmt.Errorf("topic_tag: %w", err)
	case m.TopicTag != "" && pattern.NumSubexp() != 1:
		return errors.New(`topic_tag needs one group around the tag: '([^/]+)$' takes the last level`)
	case m.TopicTag != "" && m.FixedTag != "":
		return errors.New("it has both topic_tag and fixed_tag: remove one")
	case m.Invert && m.Kind != "presence":
		return errors.New(`invert needs kind = "presence": otherwise write the kind that you mean`)
	}
	return checkFixedTag(m.FixedTag, m.TagFormat)
}

func checkFixedTag(tag, format string) error {
	if tag == "" {
		return nil
	}
	if _, err := new(tagid.Parser).Parse(format, []byte(tag)); err != nil {
		return fmt.Errorf("fixed_tag %w", err)
	}
	return nil
}

func (r JSONRule) validate() error {
	if _, err := regexp.Compile(r.TopicPattern); err != nil {
		return fmt.Errorf("topic_pattern: %w", err)
	}
	err := cmp.Or(
		r.Meaning.validate("presence", "antenna_up", "antenna_down", "antennas"),
		oneOf("phase_unit", cmp.Or(r.PhaseUnit, "radians"), "radians", "degrees"),
	)
	missing := func(key string) error {
		return fmt.Errorf("kind %q needs %s: give the path of that value in the message", r.Kind, key)
	}
	switch {
	case err != nil:
		return err
	case r.Tag != "" && r.SuppliesTag():
		return errors.New("it has tag beside topic_tag or fixed_tag: remove one")
	case r.NeedsTag() && r.Tag == "" && !r.SuppliesTag():
		return fmt.Errorf("%w, or give topic_tag or fixed_tag", missing("tag"))
	case r.Kind == "presence" && r.Present == "":
		return missing("present")
	case r.Kind == "weight" && r.Grams == "":
		return missing("grams")
	case strings.HasPrefix(r.Kind, "antenna") && r.Antenna == "":
		return missing("antenna")
	case r.Tag+r.Present+r.Grams+r.Antenna+r.Has+r.TopicPattern == "" && len(r.When) == 0:
		return errors.New("it would take every message: add when or has")
	}
	return nil
}

func (r TextRule) validate() error {
	if _, err := path.Match(r.Topic, ""); err != nil {
		return fmt.Errorf("topic %q: %w", r.Topic, err)
	}
	if _, err := regexp.Compile(r.Pattern); err != nil {
		return fmt.Errorf("pattern: %w", err)
	}
	if _, err := regexp.Compile(r.TopicPattern); err != nil {
		return fmt.Errorf("topic_pattern: %w", err)
	}
	if r.Kind == "presence" && !r.SuppliesTag() {
		return errors.New(`kind "presence" takes the message as its flag, so it needs topic_tag or fixed_tag`)
	}
	return r.Meaning.validate("presence")
}
