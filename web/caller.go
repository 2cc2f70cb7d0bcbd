package web

import (
	"context"
	"net/http"
	"slices"
	"strings"
)

// The cookies that carry a browser's secrets.
const (
	SessionCookie = "shelfd_session"
	ScreenCookie  = "shelfd_screen"
)

// CallerKind is how a caller proved who it is.
type CallerKind string

// The kinds of caller.
const (
	BySession CallerKind = "session"
	ByToken   CallerKind = "token"
	ByScreen  CallerKind = "screen"
	// ByCommand can reach the data directory, and so is an administrator.
	ByCommand CallerKind = "command"
	// ByDemo is anyone at all, while sign-in is off.
	ByDemo CallerKind = "demo"
)

// Caller is who makes a request. A stranger has RolePublic and no Kind.
type Caller struct {
	Kind CallerKind `json:"kind"`
	// ID names the session, token or screen.
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	Role Role   `json:"role"`
	// Shelves confines a display. None means every shelf.
	Shelves []string `json:"shelves,omitempty"`
}

// Sees reports whether the caller may know what happens on a shelf.
func (c Caller) Sees(shelf string) bool {
	return c.Role >= RoleDisplay && (len(c.Shelves) == 0 || slices.Contains(c.Shelves, shelf))
}

func (c Caller) same(other Caller) bool {
	return c.ID == other.ID && c.Role == other.Role && slices.Equal(c.Shelves, other.Shelves)
}

// Gate knows whose secrets are whose.
type Gate interface {
	Identify(secret string) (Caller, bool)
	// Changed is closed when Identify's answers may next differ.
	Changed() <-chan struct{}
}

type callerKey struct{}

// CallerOf says who made a request that the server has let through.
func CallerOf(r *http.Request) Caller {
	caller, _ := r.Context().Value(callerKey{}).(Caller)
	return caller
}

func withCaller(r *http.Request, caller Caller) *http.Request {
	return r.WithContext(context.WithValue(r.Context(), callerKey{}, caller))
}

func (s *Server) identify(r *http.Request) Caller {
	if s.options.Demo {
		return Caller{Kind: ByDemo, Role: RoleAdmin}
	}
	for _, secret := range secrets(r) {
		if caller, known := s.options.Gate.Identify(secret); known {
			return caller
		}
	}
	return Caller{Role: RolePublic}
}

// secrets lists what a request offers as proof, strongest first. A wrong token never falls back on a cookie.
func secrets(r *http.Request) []string {
	if token, sent := bearer(r); sent {
		return []string{token}
	}
	return []string{Cookie(r, SessionCookie), Cookie(r, ScreenCookie)}
}

func bearer(r *http.Request) (token string, sent bool) {
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	return strings.TrimSpace(token), strings.EqualFold(scheme, "Bearer")
}
