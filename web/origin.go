package web

import (
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"shelfd/internal/fault"
)

const contentSecurityPolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data: blob:; " +
	"media-src 'self'; frame-src 'self'; font-src 'self'; connect-src 'self'; manifest-src 'self'; form-action 'self'; " +
	"base-uri 'none'; frame-ancestors 'none'"

// allowOwnFrame lets the box's own pages, and no others, show this one in a frame.
func allowOwnFrame(h http.Header) {
	h.Set("Content-Security-Policy", strings.Replace(contentSecurityPolicy, "frame-ancestors 'none'", "frame-ancestors 'self'", 1))
	h.Set("X-Frame-Options", "SAMEORIGIN")
}

// setSafetyHeaders sets what every answer carries. A handler may allow caching.
func setSafetyHeaders(h http.Header) {
	h.Set("Content-Security-Policy", contentSecurityPolicy)
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("X-Frame-Options", "DENY")
	h.Set("Referrer-Policy", "same-origin")
	h.Set("Cross-Origin-Resource-Policy", "same-origin")
	h.Set("Cache-Control", "no-store")
}

// checkOrigin refuses what another site makes a browser ask: by posting here,
// or by pointing its own DNS name at this box.
func (s *Server) checkOrigin(r *http.Request) error {
	if name := hostName(r.Host); !s.ownsName(name) && !isProbe(r) {
		return fault.New(fault.Forbidden, "unknown_host",
			"this box does not answer to the name %.100q", name).
			WithFix("use its IP address, or add the name to hosts in the [web] table of the config")
	}
	if s.crossSite.Check(r) != nil {
		return fault.New(fault.Forbidden, "cross_site", "the request came from another site's page").
			WithFix("make it from this box's own pages, or from a program with a token")
	}
	return nil
}

func isProbe(r *http.Request) bool { return r.URL.Path == "/healthz" || r.URL.Path == "/readyz" }

func hostName(host string) string {
	return strings.ToLower(strings.TrimSuffix((&url.URL{Host: host}).Hostname(), "."))
}

// ownsName accepts the names that no stranger can register in public DNS, and those that were configured.
func (s *Server) ownsName(name string) bool {
	if _, err := netip.ParseAddr(name); err == nil || !strings.Contains(name, ".") {
		return true
	}
	for _, private := range []string{".localhost", ".local", ".lan", ".internal", ".home.arpa"} {
		if strings.HasSuffix(name, private) {
			return true
		}
	}
	return slices.ContainsFunc(s.options.Hosts, func(host string) bool { return hostName(host) == name })
}

// FromThisBox reports whether a request comes from a browser on the box itself,
// and not from the network through a proxy that runs there.
func FromThisBox(r *http.Request) bool {
	for _, proxied := range []string{"Forwarded", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-Ip", "Via"} {
		if r.Header.Get(proxied) != "" {
			return false
		}
	}
	// A proxy that adds no header, as nginx by default, still speaks HTTP/1.0.
	return r.ProtoAtLeast(1, 1) && isLoopback(hostName(r.RemoteAddr)) && isLoopback(hostName(r.Host))
}

func isLoopback(name string) bool {
	address, _ := netip.ParseAddr(name)
	return name == "localhost" || address.IsLoopback()
}
