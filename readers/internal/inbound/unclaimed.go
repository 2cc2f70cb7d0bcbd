package inbound

import (
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"shelfd/readers/internal/intake"
)

const (
	maxUnclaimed    = 256
	maxTopicBytes   = 512
	maxSampleBytes  = 64 << 10
	maxSampledBytes = 2 << 20
	forgetAfter     = time.Hour
)

// Stray is a topic that no reader claims.
type Stray struct {
	Topic     string
	Messages  uint64
	LastHeard time.Time
	// Samples holds the first message and a recent one. A message too large to keep is left out.
	Samples [2][]byte
	// Trusted is false if the sender was a signed-in reader that left its own topic.
	Trusted bool
	// Guest is the sender, if it was heard while new devices were let in.
	Guest *Guest

	sampledAt time.Time
}

// Unclaimed remembers a bounded number of stray topics.
type Unclaimed struct {
	mu      sync.Mutex
	topics  map[string]*Stray
	sampled int
}

func (u *Unclaimed) note(msg *intake.Message, trusted bool, guest *Guest) {
	if len(msg.Topic) > maxTopicBytes {
		return
	}
	now := time.Now()
	u.mu.Lock()
	defer u.mu.Unlock()
	stray := u.topics[msg.Topic]
	if stray == nil {
		stray = u.add(msg.Topic)
	}
	stray.Messages++
	stray.LastHeard = now
	stray.Trusted = trusted
	switch {
	case guest == nil:
	case stray.Guest == nil:
		stray.Guest = guest
	case *stray.Guest != *guest:
		stray.Guest = &Guest{Address: stray.Guest.Address} // two senders, so neither's password is taken
	}
	if stray.Messages > 2 && now.Sub(stray.sampledAt) < time.Second {
		return
	}
	sample := &stray.Samples[min(stray.Messages-1, 1)]
	grows := len(msg.Payload) - len(*sample)
	if len(msg.Payload) <= maxSampleBytes && u.sampled+grows <= maxSampledBytes {
		*sample = slices.Clone(msg.Payload)
		stray.sampledAt = now
		u.sampled += grows
	}
}

// add makes room by dropping the topic that has been quiet for longest.
func (u *Unclaimed) add(topic string) *Stray {
	if u.topics == nil {
		u.topics = map[string]*Stray{}
	}
	if len(u.topics) == maxUnclaimed {
		byLastHeard := func(a, b *Stray) int { return a.LastHeard.Compare(b.LastHeard) }
		u.drop(slices.MinFunc(slices.Collect(maps.Values(u.topics)), byLastHeard))
	}
	// The topic shares its memory with the whole packet.
	stray := &Stray{Topic: strings.Clone(topic)}
	u.topics[stray.Topic] = stray
	return stray
}

func (u *Unclaimed) drop(stray *Stray) {
	u.sampled -= len(stray.Samples[0]) + len(stray.Samples[1])
	delete(u.topics, stray.Topic)
}

func (u *Unclaimed) forget(now *table) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, stray := range u.topics {
		if now.claims(stray.Topic) {
			u.drop(stray)
		}
	}
}

// List returns the topics heard in the last hour, in order.
func (u *Unclaimed) List() []Stray {
	u.mu.Lock()
	defer u.mu.Unlock()
	var list []Stray
	for _, topic := range slices.Sorted(maps.Keys(u.topics)) {
		if stray := u.topics[topic]; time.Since(stray.LastHeard) < forgetAfter {
			list = append(list, *stray)
		} else {
			u.drop(stray)
		}
	}
	return list
}
