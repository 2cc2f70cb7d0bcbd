package inbound

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers/broker"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/intake"
)

// standingAfter tells a reader's own connection, whose end means that the reader
// is gone, from a script that connects for each message.
const standingAfter = 3 * time.Second

// publisher is one connection to the built-in broker.
type publisher struct {
	hub      *Hub
	username string
	digest   [sha256.Size]byte
	trusted  bool
	hangUp   func()
	since    time.Time

	// A device mostly keeps to one topic, so the last answer is kept.
	table   *table
	topic   string
	targets []*route
	fed     []*route
}

// Admit lets a connection in if it is trusted or has some reader's credential.
func (h *Hub) Admit(login broker.Login) broker.Publisher {
	p := &publisher{
		hub: h, username: login.Username, digest: sha256.Sum256([]byte(login.Password)),
		trusted: login.Trusted, hangUp: login.HangUp, since: time.Now(),
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	admitted := p.trusted
	var named *route
	for _, route := range h.routes() {
		if p.owns(route) {
			admitted = true
			route.Session.ClearWarning(codeSignIn)
		} else if !p.trusted && route.username == p.username && route.filters != nil {
			route.warnOfSignIn(login.Address)
			named = route
		}
	}
	if !admitted {
		h.Refused.note(login, named)
		return nil
	}
	h.Refused.forget(login)
	if h.publishers == nil {
		h.publishers = map[*publisher]struct{}{}
	}
	h.publishers[p] = struct{}{}
	return p
}

func (h *Hub) dropRevoked(now *table) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for p := range h.publishers {
		if !p.trusted && !slices.ContainsFunc(now.routes, p.owns) {
			p.hangUp()
		}
	}
}

func (p *publisher) owns(r *route) bool {
	return r.filters != nil && r.username == p.username && r.opensTo(p.digest)
}

func (p *publisher) Publish(msg *broker.Message) (stored <-chan struct{}) {
	if table := p.hub.table.Load(); table != p.table || msg.Topic != p.topic {
		p.aim(table, msg.Topic)
	}
	if len(p.targets) == 0 {
		return p.unclaimed(msg)
	}
	for i, target := range p.targets {
		var taken bool
		if stored, taken = target.Take(msg); !taken {
			return p.Publish(msg) // the reader was replaced just now
		}
		if i < len(p.targets)-1 {
			target.Flush() // so that the last reader's receipt covers this one too
		}
	}
	return stored
}

func (p *publisher) aim(table *table, topic string) {
	p.table, p.topic, p.targets = table, topic, p.targets[:0]
	for _, route := range table.all() {
		if !intake.Matches(route.filters, topic) || !p.trusted && !p.owns(route) {
			continue
		}
		p.targets = append(p.targets, route)
		if !slices.Contains(p.fed, route) {
			p.fed = append(p.fed, route)
			route.feeders.Add(1)
			route.Session.ClearWarning(codeWrongTopic)
		}
	}
}

func (p *publisher) unclaimed(msg *broker.Message) (stored <-chan struct{}) {
	if !p.trusted && !slices.ContainsFunc(p.table.all(), p.owns) {
		return make(chan struct{}) // it is being hung up on, and must keep its message
	}
	if !p.table.claims(msg.Topic) {
		p.hub.Unclaimed.note(msg, p.trusted)
	}
	if len(p.fed) > 0 {
		return nil // devices also publish discovery and log messages
	}
	for _, route := range p.table.all() {
		if p.owns(route) {
			route.Session.Warn(device.Fault{
				Code:    codeWrongTopic,
				Message: fmt.Sprintf("The device publishes to %.120q, which is outside this reader's topic %s.", msg.Topic, route.filters[0]),
				Mend:    "Change the topic on the device or here, so that they agree.",
			})
		}
	}
	return nil
}

func (t *table) claims(topic string) bool {
	return slices.ContainsFunc(t.all(), func(r *route) bool { return intake.Matches(r.filters, topic) })
}

func (p *publisher) Leave(problem string, replaced bool) {
	p.hub.mu.Lock()
	delete(p.hub.publishers, p)
	p.hub.mu.Unlock()
	for _, route := range p.hub.routes() {
		if problem != "" && (p.owns(route) || slices.Contains(p.fed, route)) {
			route.Reject(problem)
		}
	}
	for _, route := range p.fed {
		last := route.feeders.Add(-1) == 0
		if last && !replaced && time.Since(p.since) > standingAfter && route.Session.Spec.Reporting() == profiles.Continuous {
			route.Say(events.Read{Kind: events.ReadLost, Detail: "The reader's connection to the broker closed."})
		}
	}
}
