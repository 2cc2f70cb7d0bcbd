package auth

import (
	"context"
	"net/http"
	"net/netip"

	"shelfd/internal/httpapi"
	"shelfd/web"
)

func (s *Service) sessionRoutes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("GET /api/v1/session", web.RoleDisplay, "Who the caller is", getSession),
		httpapi.JSON("POST /api/v1/session", web.RolePublic, "Sign in, and receive the session cookie", s.signIn),
		httpapi.Command("DELETE /api/v1/session", web.RolePublic, "Sign out", s.signOut),
		httpapi.Command("PUT /api/v1/session/password", web.RoleDisplay,
			"Change one's own password, and end one's other sessions", s.changePassword),
		httpapi.JSON("GET /api/v1/setup", web.RolePublic, "Whether the box still lacks an administrator", s.getSetup),
		httpapi.JSON("POST /api/v1/setup", web.RolePublic,
			"Spend the set-up link's code on the first administrator, and sign them in", s.setUp),
		httpapi.JSON("POST /api/v1/setup/link", web.RoleAdmin, "Get the set-up link", httpapi.NoInput(s.SetupLink)),
	}
}

func getSession(_ context.Context, in httpapi.HTTP) (web.Caller, error) { return in.Caller(), nil }

type signInInput struct {
	httpapi.HTTP
	Body struct {
		Attempt
		Screen *Screen `json:"screen,omitempty" doc:"For a shoppers' screen: an administrator pairs it, and gets no session"`
	} `maxBytes:"8192"`
}

func (s *Service) signIn(ctx context.Context, in signInInput) (web.Caller, error) {
	in.Body.Address = clientNetwork(in.Request)
	if in.Body.Screen != nil {
		return s.signInScreen(ctx, in)
	}
	secret, err := s.SignIn(ctx, in.Body.Attempt)
	if err != nil {
		return web.Caller{}, err
	}
	return s.openSession(in.HTTP, secret), nil
}

func (s *Service) signInScreen(ctx context.Context, in signInInput) (web.Caller, error) {
	secret, err := s.SignInScreen(ctx, in.Body.Attempt, *in.Body.Screen)
	if err != nil {
		return web.Caller{}, err
	}
	caller, _ := s.Identify(secret)
	if caller.Kind == web.BySession {
		return s.openSession(in.HTTP, secret), nil
	}
	web.SetCookie(in.Writer, in.Request, web.ScreenCookie, secret)
	return caller, s.signOut(ctx, in.HTTP)
}

func (s *Service) openSession(call httpapi.HTTP, secret string) web.Caller {
	web.SetCookie(call.Writer, call.Request, web.SessionCookie, secret)
	caller, _ := s.Identify(secret)
	return caller
}

func (s *Service) signOut(ctx context.Context, in httpapi.HTTP) error {
	web.SetCookie(in.Writer, in.Request, web.SessionCookie, "")
	return s.SignOut(ctx, in.Caller())
}

type passwordChange struct {
	httpapi.HTTP
	Body struct {
		Current  string `json:"current"`
		Password string `json:"password"`
	}
}

func (s *Service) changePassword(ctx context.Context, in passwordChange) error {
	present := Attempt{Password: in.Body.Current, Address: clientNetwork(in.Request)}
	return s.ChangePassword(ctx, in.Caller(), present, in.Body.Password)
}

type setupState struct {
	Needed bool `json:"needed"`
}

func (s *Service) getSetup(context.Context, httpapi.None) (setupState, error) {
	return setupState{Needed: !s.demo && s.NeedsSetup()}, nil
}

type setupInput struct {
	httpapi.HTTP
	Body struct {
		Code     string `json:"code"`
		Name     string `json:"name"`
		Password string `json:"password"`
	} `maxBytes:"8192"`
}

func (s *Service) setUp(ctx context.Context, in setupInput) (web.Caller, error) {
	secret, err := s.SetUp(ctx, in.Body.Code, in.Body.Name, in.Body.Password)
	if err != nil {
		return web.Caller{}, err
	}
	return s.openSession(in.HTTP, secret), nil
}

// Link is an address that holds a secret.
type Link struct {
	URL string `json:"url"`
}

// SetupLink gives the link that creates the first administrator. It fails once there is one.
func (s *Service) SetupLink(ctx context.Context) (Link, error) {
	code, err := s.SetupCode(ctx)
	return Link{s.ports.PublicURL() + "/setup?code=" + code}, err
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
