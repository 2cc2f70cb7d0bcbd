package web

import (
	"net"
	"net/http"
	"net/url"
	"strings"

	"shelfd/internal/fault"
)

// BesideHTTPS is the handler of the plain port while HTTPS is on at another.
// Browsers on the network are sent there, so that no password or cookie travels in
// the clear. The box's own screen, and devices and programs with a token, may stay.
func (s *Server) BesideHTTPS(port string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name := hostName(r.Host)
		switch {
		case isLoopback(hostName(r.RemoteAddr)) || !s.ownsName(name):
			s.ServeHTTP(w, r)
		case wantsPage(r):
			target := url.URL{Scheme: "https", Host: net.JoinHostPort(name, port), Path: r.URL.Path, RawQuery: r.URL.RawQuery}
			http.Redirect(w, r, target.String(), http.StatusTemporaryRedirect)
		case r.Method == http.MethodPost && strings.HasPrefix(r.URL.Path, "/api/v1/session"):
			limitRequest(w, r, strangerBodyTime)
			s.fail(w, r, fault.New(fault.Forbidden, "use_https", "signing in needs HTTPS").
				WithFix("use port %s", port))
		default:
			r.Header.Del("Cookie")
			s.ServeHTTP(w, r)
		}
	})
}
