package message

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
)

type textRule struct {
	meaning
	topic   string
	pattern *regexp.Regexp
	isFlag  bool
}

func compileText(source profiles.TextRule) textRule {
	rule := textRule{
		meaning: compileMeaning(source.Meaning, source.TopicPattern),
		topic:   source.Topic,
		pattern: optionalPattern(source.Pattern),
		isFlag:  source.Kind == "presence",
	}
	if rule.pattern != nil {
		rule.pattern.Longest()
	}
	return rule
}

func (r *textRule) takes(topic string, body []byte) bool {
	if !r.takesTopic(topic) {
		return false
	}
	if r.topic != "" {
		if fits, _ := path.Match(r.topic, lastLevels(topic, strings.Count(r.topic, "/")+1)); !fits {
			return false
		}
	}
	return r.pattern == nil || len(r.pattern.Find(body)) == len(body)
}

func lastLevels(topic string, count int) string {
	levels := strings.Split(topic, "/")
	return strings.Join(levels[max(len(levels)-count, 0):], "/")
}

func (d *Decoder) decodeText(out *device.Batch, topic string, body []byte) (err error) {
	for i := range d.text {
		rule := &d.text[i]
		if !rule.takes(topic, body) {
			continue
		}
		read := rule.read
		if rule.suppliesTag() {
			if err := rule.name(&read, topic, &d.tags); err != nil {
				return err
			}
		} else {
			d.Fit++ // a bare ON could be anything, so it does not speak for a profile
		}
		switch {
		case rule.isFlag:
			err = rule.readFlag(&read, body)
		case rule.needsTag && !rule.suppliesTag():
			read.Tag, err = rule.parseTag(&d.tags, body)
		case read.Kind == events.ReadWeight:
			read, err = rule.weigh(read, body)
		}
		if err != nil {
			return field("the message", err)
		}
		emit(out, read)
		return nil
	}
	if len(d.json) > 0 {
		return fmt.Errorf("the message is not JSON: %s", excerpt(body))
	}
	return fmt.Errorf("no rule of the profile takes %s on the topic %s", excerpt(body), excerpt([]byte(topic)))
}
