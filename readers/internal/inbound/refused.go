package inbound

import (
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"shelfd/readers/broker"
	"shelfd/readers/internal/device"
)

const (
	maxRefused = 64
	// maxRefusedPerHost keeps a device that makes up a client id for each try from filling the list.
	maxRefusedPerHost = 8
	maxLoginBytes     = 128
)

// RefusedSignIn is a device that the built-in broker turned away. Its password is never kept.
type RefusedSignIn struct {
	ClientID string    `json:"client_id"`
	Address  string    `json:"address"`
	Username string    `json:"username"`
	Time     time.Time `json:"time"`
	Attempts uint64    `json:"attempts"`
	// Reader is the one whose user name it gave, if any.
	Reader  string `json:"reader,omitempty"`
	Code    string `json:"code"`
	Message string `json:"message"`
	Mend    string `json:"mend"`
}

// Refused remembers a bounded number of refused sign-ins, so that a new device can be found while the broker stays closed.
type Refused struct {
	mu sync.Mutex
	// list is newest first.
	list []RefusedSignIn
}

func signInOf(login broker.Login) RefusedSignIn {
	short := func(text string) string {
		return strings.Clone(strings.ToValidUTF8(text[:min(len(text), maxLoginBytes)], "?"))
	}
	host, _, _ := net.SplitHostPort(login.Address)
	return RefusedSignIn{
		ClientID: short(login.ClientID),
		Address:  host,
		Username: short(login.Username),
		Time:     time.Now(),
		Attempts: 1,
	}
}

// note takes the route whose user name was given, or nil.
func (r *Refused) note(login broker.Login, named *route) {
	refused := signInOf(login)
	why := device.Fault{
		Code:    "unknown_device",
		Message: fmt.Sprintf("A device at %s tried to sign in, and is no reader yet.", refused.Address),
		Mend: "If it is yours, add a reader for it, " +
			"then enter that reader's user name, password and topic on the device.",
	}
	if named != nil {
		refused.Reader = named.Session.Spec.Name
		why = named.signInFault(refused.Address)
	}
	refused.Code = why.Code
	refused.Message = why.Message
	refused.Mend = why.Mend
	r.add(refused)
}

// add puts a sign-in first, in place of the same device's last, and drops what passes a limit.
func (r *Refused) add(refused RefusedSignIn) {
	r.mu.Lock()
	defer r.mu.Unlock()
	kept := []RefusedSignIn{refused}
	fromHost := 1
	for _, old := range r.list {
		sameHost := old.Address == refused.Address
		switch {
		case sameHost && old.ClientID == refused.ClientID && old.Username == refused.Username:
			kept[0].Attempts += old.Attempts
		case len(kept) == maxRefused, sameHost && fromHost == maxRefusedPerHost:
		case sameHost:
			fromHost++
			kept = append(kept, old)
		default:
			kept = append(kept, old)
		}
	}
	r.list = kept
}

// forget drops the earlier tries of a device that has now signed in.
func (r *Refused) forget(login broker.Login) {
	admitted := signInOf(login)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.list = slices.DeleteFunc(r.list, func(old RefusedSignIn) bool {
		return old.Address == admitted.Address && (old.ClientID == admitted.ClientID || old.Username == admitted.Username)
	})
}

// List returns the sign-ins refused in the last hour, newest first.
func (r *Refused) List() []RefusedSignIn {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.list = slices.DeleteFunc(r.list, func(old RefusedSignIn) bool { return time.Since(old.Time) >= forgetAfter })
	return append([]RefusedSignIn{}, r.list...)
}
