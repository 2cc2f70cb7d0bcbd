package proofs

import (
	"bufio"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

type delivered struct {
	events.Event
	Delivery int64 `json:"delivery"`
}

// headOffice is an HTTP destination that drops repeats as docs/upstream.md tells a receiver to.
type headOffice struct {
	// table declares it in a config.
	table string

	mutex  sync.Mutex
	taken  []delivered
	faults []string
}

func startHeadOffice(t *testing.T) *headOffice {
	office := &headOffice{}
	server := httptest.NewServer(office)
	t.Cleanup(server.Close)
	office.table = fmt.Sprintf("[[destination]]\nname = \"hq\"\nurl = %q\n", server.URL)
	return office
}

func (o *headOffice) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var batch struct{ Events []delivered }
	if json.NewDecoder(r.Body).Decode(&batch) != nil {
		w.WriteHeader(http.StatusServiceUnavailable) // the sender was killed
		return
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for _, event := range batch.Events {
		switch next := int64(len(o.taken) + 1); {
		case event.Delivery == next:
			o.taken = append(o.taken, event)
		case event.Delivery > next || event.Delivery < 1:
			o.faults = append(o.faults, fmt.Sprintf("delivery %d came when %d was due", event.Delivery, next))
		case o.taken[event.Delivery-1].ID != event.ID:
			o.faults = append(o.faults, fmt.Sprintf("delivery %d changed its event", event.Delivery))
		}
	}
}

// requireHolds waits until the office has exactly these events first, once each and in order.
func (o *headOffice) requireHolds(t *testing.T, archive []events.Event) {
	t.Helper()
	testrig.WaitFor(t, "head office has every event", func() bool {
		o.mutex.Lock()
		defer o.mutex.Unlock()
		require.Empty(t, o.faults)
		return len(o.taken) >= len(archive)
	})
	o.mutex.Lock()
	defer o.mutex.Unlock()
	for i, event := range archive {
		require.Equal(t, event, o.taken[i].Event)
	}
}

// screen collects what event streams show.
type screen struct {
	mutex    sync.Mutex
	shown    []events.Event
	watching sync.WaitGroup
}

// watch follows the appliance's stream until it breaks.
func (s *screen) watch(t *testing.T, shop *testrig.Appliance) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, shop.URL("/api/v1/events/stream"), nil)
	require.NoError(t, err)
	request.Close = true
	request.Header.Set("Authorization", "Bearer "+testrig.Token)
	reply, err := http.DefaultClient.Do(request)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, reply.StatusCode)
	s.watching.Go(func() {
		defer reply.Body.Close()
		lines := bufio.NewReader(reply.Body)
		for line, err := lines.ReadString('\n'); err == nil; line, err = lines.ReadString('\n') {
			var event events.Event
			if data, ok := strings.CutPrefix(line, "data:"); ok && json.Unmarshal([]byte(data), &event) == nil && event.ID != "" {
				s.mutex.Lock()
				s.shown = append(s.shown, event)
				s.mutex.Unlock()
			}
		}
	})
}

func (s *screen) events() []events.Event {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return append([]events.Event{}, s.shown...)
}
