package forward

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/forward/queue"
)

type capturedEvent struct {
	EventID string
	EPCList []string
}

// repository is the capture interface of EPCIS 2.0. A job runs until the test lets it end, and is all or nothing.
type repository struct {
	mutex   sync.Mutex
	jobs    [][]capturedEvent
	stored  []capturedEvent
	holding bool
	// forgetting loses the next job's outcome, after its events are stored.
	forgetting bool
	refused    string
}

func (r *repository) with(work func()) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	work()
}

func (r *repository) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if request.Method == http.MethodPost {
		var document struct {
			EPCISBody struct{ EventList []capturedEvent }
		}
		_ = json.NewDecoder(request.Body).Decode(&document)
		r.jobs = append(r.jobs, document.EPCISBody.EventList)
		w.Header().Set("Location", fmt.Sprint("/capture/", len(r.jobs)-1))
		w.WriteHeader(http.StatusAccepted)
		return
	}
	if r.holding {
		fmt.Fprint(w, `{"running":true,"success":true}`)
		return
	}
	var id int
	_, _ = fmt.Sscanf(request.URL.Path, "/capture/%d", &id)
	for _, event := range r.jobs[id] {
		exception := ""
		if slices.ContainsFunc(r.stored, func(old capturedEvent) bool { return old.EventID == event.EventID }) {
			exception = "ResourceAlreadyExistsException"
		} else if r.refused != "" && strings.HasSuffix(event.EPCList[0], r.refused) {
			exception = "ValidationException"
		}
		if exception != "" {
			fmt.Fprintf(w, `{"running":false,"success":false,"errors":[{"type":"epcisException:%s","title":"Not stored"}]}`, exception)
			return
		}
	}
	r.stored = append(r.stored, r.jobs[id]...)
	if r.forgetting {
		r.forgetting = false
		w.WriteHeader(http.StatusNotFound)
		return
	}
	fmt.Fprint(w, `{"running":false,"success":true}`)
}

func TestAnEPCISBatchIsDeliveredOnlyWhenItsJobSucceeds(t *testing.T) {
	gs1 := &repository{holding: true, forgetting: true, refused: ":T6"}
	server := httptest.NewServer(gs1)
	defer server.Close()
	s := openShop(t, t.TempDir(), "test", config.Destination{Name: "gs1", URL: config.URL(server.URL + "/capture"), Format: config.FormatEPCIS})
	s.timing.attempt = time.Second
	s.add(3, events.PickedUp)
	s.add(1, events.StockCount)
	s.start()
	require.EqualValues(t, 3, s.await("gs1", func(status Status) bool { return status.failures >= 2 }).Backlog)
	gs1.with(func() {
		require.Len(t, gs1.jobs, 1, "a slow job is waited for, not started again")
		gs1.holding = false
	})
	s.await("gs1", caughtUp)

	s.add(3, events.PutBack)
	require.Contains(t, s.await("gs1", in(queue.Blocked)).Error.Message, "Not stored")
	require.NoError(t, s.Skip(t.Context(), "gs1"))
	s.await("gs1", caughtUp)
	var tags []string
	gs1.with(func() {
		for _, event := range gs1.stored {
			tags = append(tags, strings.TrimPrefix(event.EPCList[0], "urn:shelfd:tag:"))
		}
	})
	require.Equal(t, []string{"T1", "T2", "T3", "T5", "T7"}, tags)
}
