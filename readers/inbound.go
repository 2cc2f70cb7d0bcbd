package readers

import (
	"context"
	"io"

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

// Post takes a body that a webhook reader sent from an address, and returns once its effects are on disk.
func (m *Manager) Post(ctx context.Context, name, password, from string, body io.Reader) error {
	return m.inbound.Post(ctx, name, password, from, body)
}

// Topics returns the MQTT filters that a reader takes, with the default filled in.
func Topics(spec Spec) []string { return intake.Filters(spec) }

// CheckTopic says why a text is no MQTT filter.
func CheckTopic(filter string) error { return intake.CheckFilter(filter) }
