package inbound

import (
	"encoding/hex"
	"net"
	"time"

	"shelfd/readers/broker"
)

const (
	maxGuests = 64
	// tasmotaPassword is on every new Tasmota board, so it is no secret.
	tasmotaPassword = "DVES_PASS"
)

// Guest is a device that was let in with no reader's password. What it publishes is listed, and feeds no reader.
type Guest struct {
	Address string
	// Username and PasswordSHA256 are what it signed in with. Both are empty if that is not fit to keep.
	Username, PasswordSHA256 string
}

// Invite lets new devices in for a span. With a span of zero, it hangs up on those that have not become readers.
func (h *Hub) Invite(span time.Duration) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.invitedUntil = time.Now().Add(span)
	if h.invitation != nil {
		h.invitation.Stop()
	}
	h.invitation = time.AfterFunc(span, h.dropRevoked)
}

// Invited is how much longer new devices are let in.
func (h *Hub) Invited() time.Duration {
	h.mu.Lock()
	defer h.mu.Unlock()
	return max(time.Until(h.invitedUntil), 0)
}

// inviting needs h.mu, as does hasRoomForGuest.
func (h *Hub) inviting() bool { return time.Now().Before(h.invitedUntil) }

func (h *Hub) hasRoomForGuest() bool {
	guests := 0
	for p := range h.publishers {
		if p.guest.Load() {
			guests++
		}
	}
	return h.inviting() && guests < maxGuests
}

func (p *publisher) asGuest(login broker.Login) *Guest {
	host, _, _ := net.SplitHostPort(login.Address)
	guest := &Guest{Address: host}
	secret := login.Password != "" && login.Password != tasmotaPassword
	if secret && login.Username != "" && len(login.Username) <= maxLoginBytes {
		guest.Username = login.Username
		guest.PasswordSHA256 = hex.EncodeToString(p.digest[:])
	}
	return guest
}

// introduction is nil once the invitation has ended. Until then it also serves a device that
// shares its password with one that is already a reader.
func (p *publisher) introduction() *Guest {
	if p.hub.Invited() == 0 {
		return nil
	}
	return p.self
}
