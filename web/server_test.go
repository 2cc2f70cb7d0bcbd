package web

import (
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/e2e/testrig"
)

// fixedGate knows one secret for each role, the role's name, until it is revoked.
type fixedGate struct{ revoked chan struct{} }

func (g fixedGate) Identify(secret string) (Caller, bool) {
	var role Role
	known := role.UnmarshalText([]byte(secret)) == nil && role > RolePublic
	select {
	case <-g.revoked:
		known = false
	default:
	}
	return Caller{Kind: BySession, ID: secret, Role: role}, known
}

func (g fixedGate) Changed() <-chan struct{} { return g.revoked }

func newServer(t *testing.T, demo bool) (_ *Server, revoke func()) {
	t.Helper()
	gate := fixedGate{make(chan struct{})}
	echo := func(w http.ResponseWriter, r *http.Request) error {
		if _, err := io.Copy(io.Discard, r.Body); err != nil {
			return err
		}
		w.WriteHeader(http.StatusNoContent)
		return nil
	}
	server, err := New(Options{Store: testrig.OpenStore(t), Gate: gate, Demo: demo, Hosts: []string{"Shelves.example.com"}, Routes: []Route{
		{Method: http.MethodPost, Path: "/api/v1/admin", Role: RoleAdmin, Handler: echo},
		{Method: http.MethodPost, Path: "/api/v1/session", Role: RolePublic, Handler: echo},
	}})
	require.NoError(t, err)
	return server, sync.OnceFunc(func() { close(gate.revoked) })
}

// ask gives the handler a request, with no network. headers are names and values in turn.
func ask(handler http.Handler, method, address string, headers ...string) *httptest.ResponseRecorder {
	if strings.HasPrefix(address, "/") {
		address = "http://192.0.2.7:8080" + address
	}
	request := httptest.NewRequest(method, address, nil)
	reply := httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	handler.ServeHTTP(reply, request)
	return reply
}

func TestRolesAreEnforced(t *testing.T) {
	server, _ := newServer(t, false)
	for token, want := range map[string][2]int{"": {401, 401}, "wrong": {401, 401}, "display": {403, 403}, "staff": {200, 403}, "administrator": {200, 204}} {
		require.Equal(t, want[0], ask(server, "GET", "/api/v1/events", "Authorization", "bearer "+token).Code, token)
		require.Equal(t, want[1], ask(server, "POST", "/api/v1/admin", "Cookie", SessionCookie+"="+token).Code, token)
	}
	refused := ask(server, "GET", "/api/v1/events", "Authorization", "Bearer wrong", "Cookie", SessionCookie+"=staff")
	require.Equal(t, http.StatusUnauthorized, refused.Code)
	require.Equal(t, "application/problem+json", refused.Header().Get("Content-Type"))
	require.Equal(t, http.StatusNoContent, ask(server.Local(), "POST", "/api/v1/admin").Code)

	_, err := New(Options{Routes: []Route{{Method: "GET", Path: "/forgotten"}}})
	require.ErrorContains(t, err, "names no role")
}

func TestPeopleAreLedOnInsteadOfRefused(t *testing.T) {
	server, _ := newServer(t, false)
	for _, c := range [][3]string{
		{"", "/find?q=a", "/signin?next=%2Ffind%3Fq%3Da"}, {"", "/kiosk", "/pair?next=%2Fkiosk"}, {"display", "/", "/kiosk"}, {"staff", "/readers", "/"},
	} {
		require.Equal(t, c[2], ask(server, "GET", c[1], "Accept", "text/html", "Cookie", SessionCookie+"="+c[0]).Header().Get("Location"))
	}
	require.Equal(t, http.StatusUnauthorized, ask(server, "GET", "/").Code)
}

func TestOtherSitesAreRefusedEvenInTheDemo(t *testing.T) {
	server, _ := newServer(t, true)
	for host, want := range map[string]int{
		"localhost:8080": 200, "[::1]:8080": 200, "shelfd": 200, "shelfd.local.": 200, "SHELVES.example.com:8443": 200,
		"other.example": 403, "127.0.0.1.other.example": 403, "shelves.example.com.other.example": 403, "notlocal.example:8080": 403,
	} {
		require.Equal(t, want, ask(server, "GET", "http://"+host+"/api/v1/events").Code, host)
	}
	for _, header := range [][]string{{"Origin", "http://other.example"}, {"Origin", "null"}, {"Origin", "http://192.0.2.7:9000"}, {"Sec-Fetch-Site", "same-site"}} {
		require.Equal(t, http.StatusForbidden, ask(server, "POST", "/api/v1/admin", header...).Code, header)
	}
	require.Equal(t, http.StatusNoContent, ask(server, "POST", "/api/v1/admin", "Origin", "http://192.0.2.7:8080").Code)
}

func TestEveryAnswerCarriesThePolicy(t *testing.T) {
	server, _ := newServer(t, false)
	for address, status := range map[string]int{"/signin": 200, "/api/v1/events": 401, "/nothing": 404, "/api/v1/admin": 405} {
		reply := ask(server, "GET", address)
		require.Equal(t, status, reply.Code)
		require.Contains(t, reply.Header().Get("Content-Security-Policy"), "default-src 'none'; script-src 'self';")
		require.Equal(t, "nosniff", reply.Header().Get("X-Content-Type-Options"))
	}
	require.Equal(t, "POST", ask(server, "GET", "/api/v1/admin").Header().Get("Allow"))
}

func TestAStrangersBodyIsBounded(t *testing.T) {
	server, _ := newServer(t, false)
	for _, declared := range []int64{strangerBodyBytes + 1, -1} {
		request := httptest.NewRequest(http.MethodPost, "http://localhost/api/v1/session", strings.NewReader(strings.Repeat("x", strangerBodyBytes+1)))
		reply := httptest.NewRecorder()
		request.ContentLength = declared
		server.ServeHTTP(reply, request)
		require.Equal(t, http.StatusRequestEntityTooLarge, reply.Code)
	}
}

func TestOnlyADirectLoopbackRequestIsFromThisBox(t *testing.T) {
	from := func(peer, host string, minor int, header http.Header) bool {
		request := httptest.NewRequest(http.MethodGet, "http://"+host+"/", nil)
		request.RemoteAddr = peer
		request.ProtoMinor = minor
		maps.Copy(request.Header, header)
		return FromThisBox(request)
	}
	require.True(t, from("127.0.0.1:5000", "127.0.0.1:8080", 1, nil))
	require.True(t, from("[::1]:5000", "localhost", 1, nil))
	require.False(t, from("192.0.2.9:5000", "localhost", 1, nil))
	require.False(t, from("127.0.0.1:5000", "shelfd.local", 1, nil))
	require.False(t, from("127.0.0.1:5000", "localhost", 0, nil))
	require.False(t, from("127.0.0.1:5000", "localhost", 1, http.Header{"X-Forwarded-For": {"192.0.2.9"}}))
}

func TestBesideHTTPSNoPasswordOrCookieTravelsInTheClear(t *testing.T) {
	server, _ := newServer(t, false)
	plain := server.BesideHTTPS("8443")
	require.Equal(t, "https://192.0.2.7:8443/find?q=a", ask(plain, "GET", "/find?q=a", "Accept", "text/html").Header().Get("Location"))
	require.Equal(t, http.StatusForbidden, ask(plain, "POST", "/api/v1/session").Code)
	require.Equal(t, http.StatusUnauthorized, ask(plain, "GET", "/api/v1/events", "Cookie", SessionCookie+"=staff").Code)
	require.Equal(t, http.StatusOK, ask(plain, "GET", "/api/v1/events", "Authorization", "Bearer staff").Code)
}
