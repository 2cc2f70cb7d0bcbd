package actions

import (
	"context"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/httpapi"
	"shelfd/internal/reports"
	"shelfd/internal/shelves"
	"shelfd/store"
)

// rig is a Service on a real archive, with a clock that stands still until it is set. It begins on a Monday at noon.
type rig struct {
	*Service
	t       *testing.T
	archive *store.Store
	config  config.Config
	clock   atomic.Pointer[time.Time]
	reader  atomic.Pointer[events.ReaderState]
	stop    func()
}

func newRig(t *testing.T, actions ...config.Action) *rig {
	r := &rig{t: t, archive: testrig.OpenStore(t), config: config.Default(), stop: func() {}}
	r.config.TimeZone = "UTC"
	r.config.Shelves = []config.Shelf{{ID: "a", Name: "Front table"}}
	r.config.Actions = actions
	r.setClock("2026-03-02 12:00:00")
	r.reader.Store(&events.ReaderState{Name: "door", State: events.StateUp})
	r.restart()
	t.Cleanup(func() { r.stop() })
	return r
}

func (r *rig) reopen() {
	r.stop()
	service, err := Open(r.t.Context(), Options{
		Store: r.archive, Shelves: figures{}, Reports: figures{}, Ports: &httpapi.Ports{HTTP: "127.0.0.1:8080"},
		Readers: func() []events.ReaderState { return []events.ReaderState{*r.reader.Load()} },
		Now:     func() time.Time { return *r.clock.Load() }, Log: slog.New(slog.DiscardHandler),
	})
	require.NoError(r.t, err)
	r.Service = service
	r.Apply(r.config)
}

func (r *rig) restart() {
	r.reopen()
	service := r.Service
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = service.Run(ctx) })
	r.stop = func() {
		cancel()
		running.Wait()
	}
}

func (r *rig) setClock(text string) {
	at, err := time.Parse(time.DateTime, text)
	require.NoError(r.t, err)
	r.clock.Store(&at)
}

func (r *rig) happen(batch ...events.Event) {
	for i := range batch {
		if batch[i].Time.IsZero() {
			batch[i].Time.Time = *r.clock.Load()
		}
	}
	require.NoError(r.t, r.archive.Write(r.t.Context(), func(tx *store.Tx) error { return tx.Append(batch) }))
}

func (r *rig) expectCounts(want Counts) {
	r.t.Helper()
	testrig.WaitFor(r.t, "the counts", func() bool { return r.statuses()[0].Counts == want })
}

func pickUp(name string) events.Event {
	return events.Event{Kind: events.PickedUp, Shelf: "a", Tag: name, Product: &events.Product{Name: name}}
}

// figures stands in for the reports and the shelves.
type figures struct{}

func (figures) Report(context.Context, reports.Period, int) (*reports.Report, error) {
	unknown := reports.ProductRow{Figures: reports.Figures{PickedUp: 30}}
	tea := reports.ProductRow{Product: events.Product{Name: "Tea"}, Figures: reports.Figures{PickedUp: 12}}
	return &reports.Report{Total: reports.Figures{PickedUp: 42, Sold: 7}, Products: []reports.ProductRow{unknown, tea}}, nil
}

func (figures) Counts(context.Context) (shelves.Counts, error) { return shelves.Counts{Refill: 2}, nil }

func (figures) WatchShown(context.Context, shelves.Audience, func([]shelves.Shown, time.Time)) error {
	return nil
}

// inbox is a web service that keeps the bodies that it accepts.
type inbox struct {
	t      testing.TB
	url    config.Receiver
	status atomic.Int64

	mutex sync.Mutex
	got   []string
}

// hang is a status with which an inbox never answers.
const hang = 0

func newInbox(t testing.TB) *inbox {
	in := &inbox{t: t}
	in.status.Store(http.StatusOK)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch status := int(in.status.Load()); status {
		case hang:
			<-r.Context().Done()
		case http.StatusOK:
			in.mutex.Lock()
			defer in.mutex.Unlock()
			in.got = append(in.got, string(body))
		default:
			w.WriteHeader(status)
		}
	}))
	t.Cleanup(server.Close)
	in.url = config.Receiver(server.URL)
	return in
}

// action sends a body on some triggers, and is patient enough for a busy machine.
func (in *inbox) action(body string, on ...config.Trigger) config.Action {
	return config.Action{Name: "first", On: on, URL: in.url, Body: body, ExpiresAfter: config.Duration{Duration: time.Hour}}
}

// expect waits for as many more bodies as are given, and requires those.
func (in *inbox) expect(want ...string) {
	in.t.Helper()
	var got []string
	testrig.WaitFor(in.t, "the messages", func() bool {
		in.mutex.Lock()
		defer in.mutex.Unlock()
		if len(in.got) < len(want) {
			return false
		}
		got = slices.Clone(in.got)
		in.got = nil
		return true
	})
	require.Equal(in.t, want, got)
}
