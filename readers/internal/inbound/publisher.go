package inbound

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers/broker"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/intake"
)

// longLivedAfter tells a reader's own connection, whose end means that the reader
// is gone, from a script that connects for each message.
const longLivedAfter = 3 * time.Second

// publisher is one connection to the built-in broker.
type publisher struct {
	hub      *Hub
	clientID string
	username string
	digest   [sha256.Size]byte
	trusted  bool
	hangUp   func()
	since    time.Time
	// guest is set until a device that was invited in has become a reader.
	guest atomic.Bool
	// self is what a new reader would be told of this connection.
	self *Guest

	// A device mostly keeps to one topic, so the last answer is kept.
	table   *table
	topic   string
	targets []*route
	// used lists every route that it has published to.
	used []*route
}

// Admit lets a connection in if it is trusted, has some reader's credential, or is invited.
func (h *Hub) Admit(login broker.Login) broker.Publisher {
	p := &publisher{
		hub:      h,
		clientID: login.ClientID,
		username: login.Username,
		digest:   sha256.Sum256([]byte(login.Password)),
		trusted:  login.Trusted,
		hangUp:   login.HangUp,
		since:    time.Now(),
	}
	if !p.trusted {
		p.self = p.asGuest(login)
	}
	if !h.signIn(p, login) {
		return nil
	}
	for _, route := range h.routes() {
		// A device that speaks only on change may have nothing to say for hours.
		if p.owns(route) && route.Session.Spec.Reporting() != profiles.Continuous {
			route.Say(events.Read{Kind: events.ReadAlive})
		}
	}
	return p
}

func (h *Hub) signIn(p *publisher, login broker.Login) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	admitted := p.trusted
	var named *route
	for _, route := range h.routes() {
		if p.owns(route) {
			admitted = true
			route.Session.ClearWarning(device.CodeCredentials)
		} else if !p.trusted && route.username == p.username && route.filters != nil {
			route.warnOfSignIn(login.Address)
			named = route
		}
	}
	// A reader with a mistyped password stays out, so that it keeps the messages that a guest would lose.
	if !admitted && named == nil && h.hasRoomForGuest() {
		admitted = true
		p.guest.Store(true)
	}
	if !admitted {
		h.Refused.note(login, named)
		return false
	}
	h.Refused.forget(login)
	if h.publishers == nil {
		h.publishers = map[*publisher]struct{}{}
	}
	h.publishers[p] = struct{}{}
	return true
}

func (h *Hub) dropRevoked() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for p := range h.publishers {
		switch {
		case p.trusted:
		case slices.ContainsFunc(h.routes(), p.owns):
			p.guest.Store(false)
		case !p.guest.Load() || !h.inviting():
			p.hangUp()
		}
	}
}

func (p *publisher) owns(r *route) bool {
	return r.filters != nil && r.username == p.username && r.opensTo(p.digest)
}

func (p *publisher) Publish(msg *broker.Message) (stored <-chan struct{}) {
	if table := p.hub.table.Load(); table != p.table || msg.Topic != p.topic {
		p.findTargets(table, msg.Topic)
	}
	if len(p.targets) == 0 {
		return p.unclaimed(msg)
	}
	for i, target := range p.targets {
		var taken bool
		stored, taken = target.Take(msg)
		if !taken {
			return p.Publish(msg) // the reader was replaced just now
		}
		if i < len(p.targets)-1 {
			target.Flush() // so that the last reader's receipt covers this one too
		}
	}
	return stored
}

func (p *publisher) findTargets(table *table, topic string) {
	p.table = table
	p.topic = topic
	p.targets = p.targets[:0]
	for _, route := range table.all() {
		allowed := p.trusted || p.owns(route)
		if !allowed || !intake.Matches(route.filters, topic) {
			continue
		}
		p.targets = append(p.targets, route)
		if !slices.Contains(p.used, route) {
			p.used = append(p.used, route)
			route.publishers.Add(1)
			route.Session.ClearWarning(codeWrongTopic)
		}
	}
}

func (p *publisher) unclaimed(msg *broker.Message) (stored <-chan struct{}) {
	if !p.trusted && !p.guest.Load() && !slices.ContainsFunc(p.table.all(), p.owns) {
		return make(chan struct{}) // it is being hung up on, and must keep its message
	}
	if !p.table.claims(msg.Topic) {
		p.hub.Unclaimed.note(msg, p.trusted, p.introduction())
	}
	if len(p.used) > 0 {
		return nil // devices also publish discovery and log messages
	}
	for _, route := range p.table.all() {
		if p.owns(route) {
			route.Session.Warn(device.Fault{
				Code: codeWrongTopic,
				Message: fmt.Sprintf("The device publishes to %.120q, which is outside this reader's topic %s.",
					msg.Topic, route.filters[0]),
				Mend: "Change the topic on the device or here, so that they agree.",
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
		if !p.owns(route) && !slices.Contains(p.used, route) {
			continue
		}
		if problem != "" {
			route.Reject(problem)
		}
		// A device that restarts replaces its own connection, but only once.
		if replaced {
			route.Session.WarnIfRepeated(p.sharedIDFault())
		}
	}
	gone := !replaced && time.Since(p.since) > longLivedAfter
	for _, route := range p.used {
		last := route.publishers.Add(-1) == 0
		if gone && last && route.Session.Spec.Reporting() == profiles.Continuous {
			route.Say(events.Read{Kind: events.ReadLost, Detail: "The reader's connection to the broker closed."})
		}
	}
}

func (p *publisher) sharedIDFault() device.Fault {
	return device.Fault{
		Code: device.CodeClientIDShared,
		Message: fmt.Sprintf("Two devices seem to share the MQTT client id %.120q, so each keeps throwing the other off.",
			p.clientID),
		Mend: "Give each device a client id of its own. If only one has it, check that one's power and network.",
	}
}
