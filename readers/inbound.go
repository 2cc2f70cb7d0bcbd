package readers

import (
	"context"
	"io"
	"time"

	"shelfd/readers/broker"
	"shelfd/readers/internal/inbound"
	"shelfd/readers/internal/intake"
	"shelfd/readers/internal/message"
)

// MaxMessageBytes is the largest MQTT message or HTTP body that a reader may send.
const MaxMessageBytes = message.MaxBytes

// The ways in which Post refuses a body for good. After any other error the device should send it again.
var (
	ErrCredential = inbound.ErrCredential
	ErrTooLarge   = message.ErrTooLarge
)

// Admit is the built-in broker's way to the readers: see broker.Options.
// Close the broker before the manager, or the last messages are taken as no reader's.
func (m *Manager) Admit(login broker.Login) broker.Publisher { return m.inbound.Admit(login) }

// RefusedSignIn is a device that the built-in broker turned away, with the fix.
type RefusedSignIn = inbound.RefusedSignIn

// RefusedSignIns lists the devices turned away in the last hour, newest first.
func (m *Manager) RefusedSignIns() []RefusedSignIn { return m.inbound.Refused.List() }

// Invite lets devices with no reader's password into the built-in broker for a span, or for zero ends that.
// Their topics are listed by Unclaimed, and they feed no reader.
func (m *Manager) Invite(span time.Duration) { m.inbound.Invite(span) }

// Invited is how much longer new devices are let in.
func (m *Manager) Invited() time.Duration { return m.inbound.Invited() }

// GuestSignIn gives what the invited device on an unclaimed topic signed in with. Both are empty if that is no secret.
func (m *Manager) GuestSignIn(topic string) (username, passwordSHA256 string) {
	for _, stray := range m.inbound.Unclaimed.List() {
		if stray.Topic == topic && stray.Guest != nil {
			return stray.Guest.Username, stray.Guest.PasswordSHA256
		}
	}
	return "", ""
}

// Post takes a body that a webhook reader sent from an address, and returns once its effects are on disk.
func (m *Manager) Post(ctx context.Context, name, password, from string, body io.Reader) error {
	return m.inbound.Post(ctx, name, password, from, body)
}

// Topics returns the MQTT filters that a reader takes, with the default filled in.
func Topics(spec Spec) []string { return intake.Filters(spec) }

// CheckTopic says why a text is no MQTT filter.
func CheckTopic(filter string) error { return intake.CheckFilter(filter) }
