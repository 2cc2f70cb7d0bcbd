// Package inbound serves the readers that come to us, through the built-in broker or over HTTP.
package inbound

import (
	"cmp"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"shelfd/readers/internal/device"
	"shelfd/readers/internal/intake"
)

const codeWrongTopic = "wrong_topic"

// Hub hands each message to the readers that claim it. Its zero value is ready.
type Hub struct {
	table     atomic.Pointer[table]
	Unclaimed Unclaimed
	Refused   Refused

	mu         sync.Mutex
	publishers map[*publisher]struct{}
	// invitedUntil is when guests are no longer let in, and invitation hangs up on them then.
	invitedUntil time.Time
	invitation   *time.Timer
}

// table is never changed once it is in use.
type table struct{ routes []*route }

type route struct {
	*intake.Intake
	filters  []string
	username string
	// digest is the password's SHA-256, or nil if the reader has none.
	digest []byte
	// publishers counts the open connections that have published to it.
	publishers atomic.Int32
}

// Takes says whether a reader with this spec comes to us.
func Takes(spec device.Spec) bool { return spec.URL == "" }

// Username is the name that a reader signs in with.
func Username(spec device.Spec) string { return cmp.Or(spec.Username, spec.Name) }

// Set makes these the readers, in one step, so that no message falls between the old and the new.
// No report from a reader that left follows it.
func (h *Hub) Set(sessions []*device.Session) {
	leaving := map[*device.Session]*route{}
	for _, route := range h.routes() {
		leaving[route.Session] = route
	}
	next := &table{}
	for _, session := range sessions {
		if kept, ok := leaving[session]; ok {
			next.routes = append(next.routes, kept)
			delete(leaving, session)
		} else if Takes(session.Spec) {
			next.routes = append(next.routes, newRoute(session))
		}
	}
	h.table.Store(next)
	for _, route := range leaving {
		route.Close()
	}
	h.Unclaimed.forget(next)
	h.dropRevoked()
}

func newRoute(session *device.Session) *route {
	spec := session.Spec
	r := &route{Intake: intake.New(session), username: Username(spec)}
	if !spec.Webhook {
		r.filters = intake.Filters(spec)
	}
	if spec.Password != "" {
		sum := sha256.Sum256([]byte(spec.Password))
		r.digest = sum[:]
	} else if sum, err := hex.DecodeString(spec.PasswordSHA256); err == nil && len(sum) == sha256.Size {
		r.digest = sum
	}
	return r
}

func (h *Hub) routes() []*route { return h.table.Load().all() }

func (t *table) all() []*route {
	if t == nil {
		return nil
	}
	return t.routes
}

func (r *route) opensTo(digest [sha256.Size]byte) bool {
	return subtle.ConstantTimeCompare(r.digest, digest[:]) == 1
}

func (r *route) warnOfSignIn(from string) { r.Session.Warn(r.signInFault(from)) }

func (r *route) signInFault(from string) device.Fault {
	warning := device.Fault{
		Code:    device.CodeCredentials,
		Message: fmt.Sprintf("A device at %s tried to sign in as this reader with a wrong password.", from),
		Mend:    "Enter the reader's password on the device, or make a new one.",
	}
	if r.digest == nil {
		warning.Message = fmt.Sprintf("A device at %s tried to sign in as this reader, which has no password.", from)
		warning.Mend = "Give the reader a password, and enter it on the device."
	}
	return warning
}
