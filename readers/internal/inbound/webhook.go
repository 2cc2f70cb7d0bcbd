package inbound

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"

	"shelfd/readers/internal/device"
	"shelfd/readers/internal/intake"
	"shelfd/readers/internal/message"
)

// The ways in which a post is refused.
var (
	ErrCredential = errors.New("no webhook reader has this name and password")
	errReplaced   = errors.New("the reader's settings changed just now: send it again")
)

// Post takes one HTTP body for the named reader, and returns when its effects
// are on disk. The body is not read before the password is checked. A body
// that cannot be decoded is counted and taken, or the device would retry it for ever.
func (h *Hub) Post(ctx context.Context, name, password, from string, body io.Reader) error {
	route := h.webhook(name)
	if route == nil {
		return ErrCredential
	}
	if !route.opensTo(sha256.Sum256([]byte(password))) {
		if password != "" { // some devices send theirs only when challenged
			route.warnOfSignIn(from)
		}
		return ErrCredential
	}
	route.Session.ClearWarning(device.CodeCredentials)
	payload, err := io.ReadAll(io.LimitReader(body, message.MaxBytes+1))
	if len(payload) > message.MaxBytes {
		route.Reject(message.ErrTooLarge.Error())
		return message.ErrTooLarge
	}
	if err != nil {
		return fmt.Errorf("read the body: %w", err)
	}
	stored, taken := route.Take(&intake.Message{Payload: payload, Confirm: true, Posted: true})
	if !taken {
		return errReplaced
	}
	if !intake.AwaitStored(ctx, stored) {
		return ctx.Err()
	}
	return nil
}

func (h *Hub) webhook(name string) *route {
	for _, route := range h.routes() {
		if spec := &route.Session.Spec; spec.Webhook && spec.Name == name {
			return route
		}
	}
	return nil
}
