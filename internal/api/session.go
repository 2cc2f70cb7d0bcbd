package api

import (
	"context"
	"errors"
	"net/http"
	"net/netip"
	"strconv"

	"shelfd/internal/auth"
	"shelfd/internal/httpapi"
	"shelfd/web"
)

// maxSignInBytes bounds the bodies that strangers may send.
const maxSignInBytes = 8 << 10

// Link is an address that holds a secret.
type Link struct {
	URL string `json:"url"`
}

func (s *Services) sessionRoutes() []web.Route {
	return []web.Route{
		{Method: http.MethodGet, Path: "/api/v1/session", Role: web.RoleDisplay, Handler: getSession},
		{Method: http.MethodPost, Path: "/api/v1/session", Role: web.RolePublic, Handler: s.signIn},
		{Method: http.MethodDelete, Path: "/api/v1/session", Role: web.RolePublic, Handler: s.signOut},
		{Method: http.MethodPut, Path: "/api/v1/session/password", Role: web.RoleDisplay, Handler: s.changePassword},
		{Method: http.MethodGet, Path: "/api/v1/setup", Role: web.RolePublic, Handler: s.getSetup},
		{Method: http.MethodPost, Path: "/api/v1/setup", Role: web.RolePublic, Handler: s.setUp},
		{Method: http.MethodPost, Path: "/api/v1/setup/link", Role: web.RoleAdmin, Handler: s.makeSetupLink},
	}
}

func getSession(w http.ResponseWriter, r *http.Request) error {
	return httpapi.Write(w, web.CallerOf(r))
}

func (s *Services) signIn(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxSignInBytes)
	attempt, err := httpapi.Read[auth.Attempt](w, r)
	if err != nil {
		return err
	}
	attempt.Address = clientNetwork(r)
	secret, err := s.Access.SignIn(r.Context(), attempt)
	return s.openSession(w, r, secret, withRetryAfter(w, err))
}

func (s *Services) openSession(w http.ResponseWriter, r *http.Request, secret string, err error) error {
	if err != nil {
		return err
	}
	web.SetCookie(w, r, web.SessionCookie, secret)
	caller, _ := s.Access.Identify(secret)
	return httpapi.Write(w, caller)
}

func (s *Services) signOut(w http.ResponseWriter, r *http.Request) error {
	web.SetCookie(w, r, web.SessionCookie, "")
	return httpapi.NoContent(w, s.Access.SignOut(r.Context(), web.CallerOf(r)))
}

func (s *Services) changePassword(w http.ResponseWriter, r *http.Request) error {
	body, err := httpapi.Read[struct{ Current, Password string }](w, r)
	if err != nil {
		return err
	}
	present := auth.Attempt{Password: body.Current, Address: clientNetwork(r)}
	return httpapi.NoContent(w, withRetryAfter(w, s.Access.ChangePassword(r.Context(), web.CallerOf(r), present, body.Password)))
}

func (s *Services) getSetup(w http.ResponseWriter, _ *http.Request) error {
	return httpapi.Write(w, struct {
		Needed bool `json:"needed"`
	}{s.needsSetup()})
}

func (s *Services) needsSetup() bool { return !s.Demo && s.Access.NeedsSetup() }

func (s *Services) setUp(w http.ResponseWriter, r *http.Request) error {
	r.Body = http.MaxBytesReader(w, r.Body, maxSignInBytes)
	body, err := httpapi.Read[struct{ Code, Name, Password string }](w, r)
	if err != nil {
		return err
	}
	secret, err := s.Access.SetUp(r.Context(), body.Code, body.Name, body.Password)
	return s.openSession(w, r, secret, err)
}

// SetupLink gives the link that creates the first administrator. It fails once there is one.
func (s *Services) SetupLink(ctx context.Context) (Link, error) {
	code, err := s.Access.SetupCode(ctx)
	return Link{s.Ports.PublicURL() + "/setup?code=" + code}, err
}

func (s *Services) makeSetupLink(w http.ResponseWriter, r *http.Request) error {
	link, err := s.SetupLink(r.Context())
	if err != nil {
		return err
	}
	return httpapi.Write(w, link)
}

// clientNetwork is what tries are counted against. One IPv6 device can use a whole /64.
func clientNetwork(r *http.Request) string {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr)
	address := peer.Addr().Unmap()
	if network, err := address.Prefix(64); err == nil {
		return network.String()
	}
	return address.String()
}

func withRetryAfter(w http.ResponseWriter, err error) error {
	if throttled, ok := errors.AsType[*auth.Throttled](err); ok {
		w.Header().Set("Retry-After", strconv.Itoa(throttled.Seconds))
	}
	return err
}
