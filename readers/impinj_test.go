package readers_test

import (
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/readers"
)

// r700 is the part of the reader's REST interface that we use.
type r700 struct {
	*httptest.Server
	mu              sync.Mutex
	preset, running string
}

func newR700(t *testing.T) *r700 {
	r, mux := &r700{}, http.NewServeMux()
	handle := func(pattern string, work func(*http.Request) string) {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
			r.mu.Lock()
			defer r.mu.Unlock()
			_, _ = io.WriteString(w, work(request))
		})
	}
	handle("GET /api/v1/status", func(*http.Request) string {
		if r.running == "" {
			return `{"status":"idle","serialNumber":"370-1"}`
		}
		return fmt.Sprintf(`{"status":"running","serialNumber":"370-1","activePreset":{"id":%q}}`, r.running)
	})
	handle("PUT /api/v1/profiles/inventory/presets/shelfd", func(request *http.Request) string {
		body, _ := io.ReadAll(request.Body)
		r.preset = string(body)
		return ""
	})
	handle("POST /api/v1/profiles/inventory/presets/{id}/start", func(request *http.Request) string { r.running = request.PathValue("id"); return "" })
	handle("GET /api/v1/system/region", func(*http.Request) string { return `{"operatingRegion":"FCC Part 15.247","selectableRegions":[]}` })
	handle("GET /api/v1/profiles/inventory/presets/shelfd", func(*http.Request) string { return r.preset })
	handle("GET /api/v1/profiles/inventory/presets/theirs", func(*http.Request) string {
		return `{"antennaConfigs":[{"antennaPort":1,"transmitPowerCdbm":3000},{"antennaPort":2,"transmitPowerCdbm":2700}]}`
	})
	handle("/api/v1/http-stream", func(*http.Request) string { return `{"keepAliveIntervalSeconds":1}` })
	handle("POST /api/v1/profiles/stop", func(*http.Request) string { r.running = ""; return "" })
	mux.HandleFunc("GET /api/v1/data/stream", func(w http.ResponseWriter, request *http.Request) {
		_, _ = io.WriteString(w, "\r\n"+`{"tagInventoryEvent":{"epcHex":"AA01","antennaPort":2}}`+"\r\n")
		w.(http.Flusher).Flush()
		<-request.Context().Done()
	})
	r.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if user, password, _ := request.BasicAuth(); user != "root" || password != "impinj" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		mux.ServeHTTP(w, request)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *r700) state() (preset, running string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.preset, r.running
}

func (r *r700) run(preset string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.running = preset
}

func (r *r700) awaitStart(t *testing.T) {
	testrig.WaitFor(t, "the reader is started", func() bool { _, running := r.state(); return running == "shelfd" })
}

func (r *r700) spec(t *testing.T, password string) readers.Spec {
	spec := networkSpec(t, "impinj-r700", strings.Replace(r.URL, "//", "//root:"+password+"@", 1))
	spec.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(r.Certificate().Raw))
	return spec
}

func TestAnR700IsStartedFollowedAndStopped(t *testing.T) {
	t.Parallel()
	reader := newR700(t)
	rig := startNetwork(t, reader.spec(t, "wrong"))
	rig.awaitCode("credentials")

	spec := reader.spec(t, "impinj")
	spec.Antennas, spec.PowerDBm = []int{2}, 20
	require.NoError(t, rig.Apply([]readers.Spec{spec}))
	require.Equal(t, "AA01", rig.await(events.ReadSeen, 1)[0].Tag)
	preset, _ := reader.state()
	require.Contains(t, preset, `"antennaPort":2,"transmitPowerCdbm":2000,"inventorySession":2,"inventorySearchMode":"dual-target"`)

	reader.run("")
	reader.awaitStart(t)
	rig.Close()
	_, running := reader.state()
	require.Empty(t, running)
}

func TestAnR700ThatPublishesIsStartedUnlessItRunsAnotherPreset(t *testing.T) {
	t.Parallel()
	reader := newR700(t)
	spec := reader.spec(t, "impinj")
	spec.URL, spec.ControlURL = "", spec.URL
	rig := startNetwork(t, spec)
	reader.awaitStart(t)
	require.Empty(t, rig.readsOf("r", events.ReadAlive), "a started reader may still not reach the broker")

	reader.run("theirs")
	rig.Close()
	_, running := reader.state()
	require.Equal(t, "theirs", running)
}
