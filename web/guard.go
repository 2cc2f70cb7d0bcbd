package web

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"shelfd/internal/fault"
)

// recheckEvery ends the streams of a session that has run out, of which the gate says nothing.
const recheckEvery = time.Minute

// guard lets only callers with the route's role through.
func (s *Server) guard(route Route) func(http.ResponseWriter, *http.Request) error {
	return func(w http.ResponseWriter, r *http.Request) error {
		caller := s.identify(r)
		if !route.admits(caller.Role) {
			return turnAway(w, r, caller, route.Role)
		}
		r = withCaller(r, caller)
		if err := limitBody(w, r, caller); err != nil {
			return err
		}
		leave := s.rooms.queueBody(w, r, caller)
		defer leave()
		if route.Stream {
			renewScreen(w, r)
			return s.serveStream(w, r, route)
		}
		return route.Handler(w, r)
	}
}

// turnAway sends a person to where they can go on, and tells a program why not.
func turnAway(w http.ResponseWriter, r *http.Request, caller Caller, needed Role) error {
	switch {
	case wantsPage(r):
		http.Redirect(w, r, redirectTarget(r, caller, needed), http.StatusSeeOther)
		return nil
	case caller.Role == RolePublic:
		w.Header().Set("WWW-Authenticate", `Bearer realm="shelfd"`)
		return fault.New(fault.Unauthenticated, "not_signed_in", "the token is missing or wrong").
			WithFix("sign in, or send Authorization: Bearer TOKEN")
	}
	return fault.New(fault.Forbidden, "forbidden", "this needs the %s role, and yours is %s", needed, caller.Role).
		WithFix("ask an administrator")
}

func wantsPage(r *http.Request) bool {
	_, hasToken := bearer(r)
	return r.Method == http.MethodGet && !hasToken && strings.Contains(r.Header.Get("Accept"), "text/html") &&
		!strings.HasPrefix(r.URL.Path, "/api/") && r.URL.Path != "/metrics"
}

func redirectTarget(r *http.Request, caller Caller, needed Role) string {
	next := "?next=" + url.QueryEscape(r.URL.RequestURI())
	switch {
	case caller.Role == RoleStaff:
		return "/"
	case caller.Kind == BySession && r.URL.Path == "/":
		return "/kiosk"
	case needed == RoleDisplay && r.URL.Path == "/kiosk":
		return "/pair" + next
	}
	return "/signin" + next
}

func (s *Server) serveStream(w http.ResponseWriter, r *http.Request, route Route) error {
	select {
	case s.streams <- struct{}{}:
		defer func() { <-s.streams }()
	default:
		w.Header().Set("Retry-After", "10")
		return fault.New(fault.Unavailable, "too_many_streams", "%d live pages and streams are already open", MaxStreams).
			WithFix("close some and try again")
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	if !s.options.Demo {
		go func() {
			defer cancel()
			s.awaitChangeOfAccess(ctx, r)
		}()
	}
	return route.Handler(w, r.WithContext(ctx))
}

func (s *Server) awaitChangeOfAccess(ctx context.Context, r *http.Request) {
	for ctx.Err() == nil {
		changed := s.options.Gate.Changed()
		if !s.identify(r).same(CallerOf(r)) {
			return
		}
		select {
		case <-changed:
		case <-time.After(recheckEvery):
		case <-ctx.Done():
		}
	}
}
