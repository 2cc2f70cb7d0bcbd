package released

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-chi/chi/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func routeScripts(t *testing.T) []string {
	paths, err := filepath.Glob("testdata/routes/*.http")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	return paths
}

func TestRoutes(t *testing.T) {
	for _, path := range routeScripts(t) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".http"), func(t *testing.T) {
			t.Parallel()
			newPlayer(t).play(path)
		})
	}
}

func TestEveryOperationHasAGoodCall(t *testing.T) {
	p := newPlayer(t)
	p.appliance.Configure(p.config)
	document := p.appliance.Start().Must(http.MethodGet, "/api/v1/openapi.json", "")
	var uncalled map[string]bool
	require.NoError(t, json.Unmarshal([]byte(operations([]byte(document))), &uncalled))
	require.NotEmpty(t, uncalled)

	router := chi.NewRouter()
	for operation := range uncalled {
		router.HandleFunc(operation, func(http.ResponseWriter, *http.Request) { delete(uncalled, operation) })
	}
	value := regexp.MustCompile(`\$\{\w+\}`)
	for _, path := range routeScripts(t) {
		for _, s := range readScript(t, path) {
			if status := parseAnswer(s.answer).status; status == "" || status >= "400" {
				continue
			}
			for _, r := range s.requests {
				router.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(r.method, value.ReplaceAllString(r.path, "x"), nil))
			}
		}
	}
	assert.Empty(t, uncalled, "add a call of each to a script in testdata/routes, and record its answer with -update")
}
