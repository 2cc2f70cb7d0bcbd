package readers_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"shelfd/internal/e2e/testrig"
	"shelfd/readers"
)

// r700 is the part of the reader's REST interface that we use, after its API's documentation.
type r700 struct {
	*httptest.Server

	mu               sync.Mutex
	region           string
	modes            []int
	presets          map[string]r700Preset
	status, activeID string
	statusAsked      int
	keepAlive        r700Stream
	noPhase, empty   bool
	// stalls goes up to make the open streams fall silent.
	stalls int
}

type r700Preset struct {
	Events struct {
		TagInventory map[string]string `json:"tagInventory"`
	} `json:"eventConfig"`
	Antennas []r700Antenna `json:"antennaConfigs"`
}

type r700Antenna struct {
	Port       int    `json:"antennaPort"`
	Cdbm       int    `json:"transmitPowerCdbm"`
	Session    int    `json:"inventorySession"`
	SearchMode string `json:"inventorySearchMode"`
	Mode       int    `json:"rfMode"`
}

type r700Stream struct {
	Seconds int `json:"keepAliveIntervalSeconds"`
}

func newR700(t *testing.T) *r700 {
	r := &r700{
		region: "FCC Part 15.247", modes: []int{100, 1110}, status: "idle", keepAlive: r700Stream{60},
		presets: map[string]r700Preset{
			"default": {Antennas: []r700Antenna{{Port: 1, Cdbm: 3000, Mode: 1110}}},
			"theirs":  {Antennas: []r700Antenna{{Port: 1, Cdbm: 3000}, {Port: 2, Cdbm: 2700}}},
		},
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /api/v1/data/stream", r.stream)
	mux.HandleFunc("/", func(w http.ResponseWriter, request *http.Request) { r.change(func() { r.answer(w, request) }) })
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

func (r *r700) answer(w http.ResponseWriter, request *http.Request) {
	call := request.Method + " " + strings.TrimPrefix(request.URL.Path, "/api/v1")
	id, isPreset := strings.CutPrefix(call, "GET /profiles/inventory/presets/")
	switch {
	case isPreset:
		_ = json.NewEncoder(w).Encode(r.presets[id])
	case call == "GET /status":
		r.statusAsked++
		fmt.Fprintf(w, `{"status":%q,"serialNumber":"370-1","activePreset":{"id":%q}}`, r.status, r.activeID)
	case call == "GET /system/region":
		fmt.Fprintf(w, `{"operatingRegion":%q,"selectableRegions":[]}`, r.region)
	case call == "GET /http-stream":
		_ = json.NewEncoder(w).Encode(r.keepAlive)
	case call == "PUT /http-stream":
		_ = json.NewDecoder(request.Body).Decode(&r.keepAlive)
	case call == "PUT /profiles/inventory/presets/shelfd":
		w.WriteHeader(r.store(request.Body))
	case call == "POST /profiles/inventory/presets/shelfd/start" && r.status == "idle":
		r.activate("shelfd")
	case call == "POST /profiles/stop":
		r.activate("")
	default:
		w.WriteHeader(http.StatusConflict)
	}
}

func (r *r700) store(body io.Reader) (status int) {
	var preset r700Preset
	err := json.NewDecoder(body).Decode(&preset)
	wrong := func(a r700Antenna) bool { return a.Cdbm%25 != 0 || !slices.Contains(r.modes, a.Mode) }
	if err != nil || slices.ContainsFunc(preset.Antennas, wrong) || r.noPhase && len(preset.Events.TagInventory) > 0 {
		return http.StatusBadRequest
	}
	r.presets["shelfd"] = preset
	return http.StatusCreated
}

func (r *r700) activate(id string) {
	r.activeID = id
	r.status = "running"
	if id == "" {
		r.status = "idle"
	}
}

// stream sends a keep-alive only after its interval has passed with no event.
func (r *r700) stream(w http.ResponseWriter, request *http.Request) {
	var stalls int
	r.change(func() { stalls = r.stalls })
	for lastSent := time.Now(); request.Context().Err() == nil; time.Sleep(50 * time.Millisecond) {
		var line string
		r.change(func() {
			switch {
			case r.stalls != stalls:
			case r.status == "running" && !r.empty:
				line = r.tagEvent() + "\r\n"
			case time.Since(lastSent).Seconds() >= float64(r.keepAlive.Seconds):
				line = "\r\n"
			}
		})
		if line != "" {
			lastSent = time.Now()
		}
		_, _ = io.WriteString(w, line)
		w.(http.Flusher).Flush()
	}
}

func (r *r700) tagEvent() string {
	fields := `"epcHex":"AA01","antennaPort":2`
	now := time.Now().UTC().Format(`"` + time.RFC3339Nano + `"`)
	for name, value := range map[string]string{"phaseAngle": "90.0", "frequency": "915250", "lastSeenTime": now} {
		if r.presets[r.activeID].Events.TagInventory[name] == "enabled" {
			fields += fmt.Sprintf(",%q:%s", name, value)
		}
	}
	return `{"tagInventoryEvent":{` + fields + `}}`
}

func (r *r700) change(edit func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	edit()
}

func (r *r700) ours() (preset r700Preset) {
	r.change(func() { preset = r.presets["shelfd"] })
	return preset
}

func (r *r700) active() (id string) {
	r.change(func() { id = r.activeID })
	return id
}

func (r *r700) run(id string) { r.change(func() { r.activate(id) }) }

func (r *r700) await(t *testing.T, what string, holds func() bool) {
	testrig.WaitFor(t, what, func() (held bool) {
		r.change(func() { held = holds() })
		return held
	})
}

func (r *r700) awaitStart(t *testing.T) {
	r.await(t, "the reader is started", func() bool { return r.activeID == "shelfd" })
}

func (r *r700) spec(t *testing.T, password string) readers.Spec {
	spec := networkSpec(t, "impinj-r700", strings.Replace(r.URL, "//", "//root:"+password+"@", 1))
	spec.Fingerprint = fmt.Sprintf("%x", sha256.Sum256(r.Certificate().Raw))
	return spec
}
