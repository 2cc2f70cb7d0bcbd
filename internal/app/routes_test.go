package app

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shelfd/internal/auth"
	"shelfd/internal/config"
	"shelfd/web"
)

var pathParameter = regexp.MustCompile(`\{(\w+)\}`)

func openUnstarted(t *testing.T) *App {
	t.Helper()
	file := config.Default()
	file.DataDir = t.TempDir()
	a, err := Open(t.Context(), file, Options{Log: slog.New(slog.DiscardHandler)})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, a.Close()) })
	return a
}

func call(handler http.Handler, method, path, token string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, "http://localhost"+path, nil)
	reply := httptest.NewRecorder()
	request.Header.Set("Authorization", "Bearer "+token)
	handler.ServeHTTP(reply, request)
	return reply
}

func isAPI(path string) bool {
	return strings.HasPrefix(path, "/api/") || slices.Contains([]string{"/healthz", "/readyz", "/metrics"}, path)
}

type described struct {
	Paths      map[string]map[string]json.RawMessage
	Components map[string]map[string]json.RawMessage
}

func TestOpenAPIDescribesExactlyTheRoutes(t *testing.T) {
	a := openUnstarted(t)
	reply := call(a.Web.Local(), http.MethodGet, "/api/v1/openapi.json", "")
	require.Equal(t, http.StatusOK, reply.Code, reply.Body.String())
	var document described
	require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &document))

	for _, route := range a.Web.Routes() {
		if isAPI(route.Path) {
			document.checkOffRoute(t, route)
		}
	}
	for path, left := range document.Paths {
		delete(left, "parameters")
		assert.Empty(t, left, "%s is described but not served", path)
	}
	for _, reference := range regexp.MustCompile(`"\$ref":"#/components/(\w+)/([^"]+)"`).FindAllStringSubmatch(reply.Body.String(), -1) {
		assert.NotEmpty(t, document.Components[reference[1]][reference[2]], "%s leads nowhere", reference[0])
	}
}

func (d described) checkOffRoute(t *testing.T, route web.Route) {
	method := strings.ToLower(route.Method)
	item := d.Paths[route.Path]
	var operation struct {
		Summary    string
		Role       string `json:"x-role"`
		Responses  map[string]json.RawMessage
		Parameters json.RawMessage
	}
	if !assert.NoError(t, json.Unmarshal(item[method], &operation), "%s %s is served but not described", route.Method, route.Path) {
		return
	}
	delete(item, method)
	assert.NotEmpty(t, operation.Summary, "%s %s", route.Method, route.Path)
	assert.Greater(t, len(operation.Responses), 1, "%s %s describes no answer", route.Method, route.Path)
	assert.Equal(t, route.Role.String(), operation.Role, "%s %s", route.Method, route.Path)
	parameters := string(item["parameters"]) + string(operation.Parameters)
	for _, reference := range regexp.MustCompile(`#/components/parameters/(\w+)`).FindAllStringSubmatch(parameters, -1) {
		parameters += string(d.Components["parameters"][reference[1]])
	}
	for _, name := range pathParameter.FindAllStringSubmatch(route.Path, -1) {
		assert.Contains(t, parameters, `"name":"`+name[1]+`"`, "%s %s", route.Method, route.Path)
	}
}

// A route that strangers or shoppers' screens may call must be added here on purpose.
func TestStrangersAndDisplaysReachOnlyWhatIsMeantForThem(t *testing.T) {
	public := []string{
		"GET /healthz", "GET /readyz", "GET /static/*", "GET /signin", "GET /setup", "GET /pair", "GET /pair/own",
		"POST /api/v1/session", "DELETE /api/v1/session", "GET /api/v1/setup", "POST /api/v1/setup", "POST /api/v1/pairing",
		"POST /api/v1/readers/{name}/webhook",
	}
	display := []string{
		"GET /kiosk", "GET /api/v1/kiosk/stream", "GET /api/v1/pictures/{id}", "GET /api/v1/status", "GET /api/v1/session", "PUT /api/v1/session/password",
		"GET /api/v1/brand", "GET /api/v1/brand/link", "GET /api/v1/brand/media/{name}",
	}
	a := openUnstarted(t)
	_, token, err := a.Auth.AddToken(t.Context(), auth.Grant{Name: "screen", Role: web.RoleDisplay})
	require.NoError(t, err)
	for _, route := range a.Web.Routes() {
		name := route.Method + " " + route.Path
		path := pathParameter.ReplaceAllString(route.Path, "x")
		if !slices.Contains(public, name) {
			assert.Equal(t, http.StatusUnauthorized, call(a.Web, route.Method, path, "wrong").Code, name)
		}
		if !slices.Contains(public, name) && !slices.Contains(display, name) {
			assert.Equal(t, http.StatusForbidden, call(a.Web, route.Method, path, token).Code, name)
		}
	}
}
