package readers

import (
	"slices"
	"strings"
	"time"
	"unicode"

	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/intake"
	"shelfd/readers/internal/message"
)

const shownSampleBytes = 300

// Unclaimed is a topic on the built-in broker that no reader takes, with the reader that would.
type Unclaimed struct {
	Topic     string    `json:"topic"`
	Messages  uint64    `json:"messages"`
	LastHeard time.Time `json:"last_heard"`
	// Sample is the start of a recent message.
	Sample string `json:"sample"`
	// Profile is the one that fits what it sends, or empty.
	Profile string `json:"profile,omitempty"`
	// Name, Filter and StatusTopic are suggested for the new reader.
	Name        string `json:"name"`
	Filter      string `json:"filter"`
	StatusTopic string `json:"status_topic,omitempty"`
	// Adoptable is false if the sender is a reader that signed in and left its own topic.
	Adoptable bool `json:"adoptable"`
	// Guest is the sender's address, if it was heard while new devices were let in.
	Guest string `json:"guest,omitempty"`
}

// Unclaimed lists the topics that no reader takes, trying each of the profiles on their messages.
func (m *Manager) Unclaimed(known *profiles.Set) []Unclaimed {
	list := []Unclaimed{}
	for _, stray := range m.inbound.Unclaimed.List() {
		found := Unclaimed{
			Topic:     stray.Topic,
			Messages:  stray.Messages,
			LastHeard: stray.LastHeard,
			Adoptable: stray.Trusted,
		}
		if stray.Guest != nil {
			found.Guest = stray.Guest.Address
		}
		for _, sample := range slices.Backward(stray.Samples[:]) {
			if found.Profile == "" && len(sample) > 0 {
				found.Sample = strings.ToValidUTF8(string(sample[:min(len(sample), shownSampleBytes)]), "?")
				found.Profile = bestFit(known, stray.Topic, sample)
			}
		}
		found.suggest()
		list = append(list, found)
	}
	return list
}

// bestFit is the profile that finds a tag or a weight in the message and uses most of it.
// On a tie the user's own wins, since they wrote it for some device of theirs.
func bestFit(known *profiles.Set, topic string, sample []byte) (name string) {
	best := 0
	for _, profile := range known.All() {
		if profile.Link != profiles.LinkMessage {
			continue
		}
		var batch Batch
		decoder := message.New(profile)
		decoder.Decode(&batch, topic, sample)
		fit := 2 * decoder.Fit
		if !profile.BuiltIn {
			fit++
		}
		if batch.Bad == 0 && fit > best && slices.ContainsFunc(batch.Reads, intake.IsItem) {
			name = profile.Name
			best = fit
		}
	}
	return name
}

// suggest widens the topic to the device's own branch, where its last level only says what kind of message this is.
func (u *Unclaimed) suggest() {
	kinds := []string{
		"data", "event", "events", "tevents", "read", "reads", "tag", "tags", "tag_removed",
		"sensor", "result", "state", "weight", "presence", "inventory",
	}
	levels := strings.Split(u.Topic, "/")
	last := len(levels) - 1
	u.Filter = u.Topic
	u.Name = levels[last]
	switch {
	case last >= 3 && levels[last] == "state" && levels[last-2] == "sensor":
		u.StatusTopic = strings.Join(levels[:last-2], "/") + "/status"
		u.Name = levels[last-3] + "-" + levels[last-1]
	case last >= 1 && slices.Contains(kinds, strings.ToLower(levels[last])):
		u.Filter = strings.Join(levels[:last], "/") + "/#"
		u.Name = levels[last-1]
		if u.Name == "tele" && last >= 2 {
			u.Name = levels[last-2]
		}
	}
	u.Name = safeName(u.Name)
}

func safeName(text string) string {
	const longest = 48
	var name strings.Builder
	for _, r := range text {
		switch {
		case name.Len() >= longest:
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			name.WriteRune(r)
		case name.Len() > 0 && r == '_':
			name.WriteRune(r)
		case name.Len() > 0:
			name.WriteByte('-')
		}
	}
	if name.Len() == 0 {
		return "reader"
	}
	return name.String()
}
