package forward

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/forward/queue"
	"shelfd/store"
)

const testGTIN = "00614141000012"

// shop is an archive with a forwarder that runs at a quick pace.
type shop struct {
	*Service
	t    testing.TB
	stop func()
}

func openShop(t testing.TB, dir, site string, destinations ...config.Destination) *shop {
	archive, err := store.Open(dir, store.Options{Site: site})
	require.NoError(t, err)
	s := &shop{Service: New(archive, slog.New(slog.DiscardHandler)), t: t, stop: func() {}}
	s.timing.linger = 0
	s.timing.housekeeping = 10 * time.Millisecond
	s.timing.checkpoint = 10 * time.Millisecond
	s.timing.firstRetry = 10 * time.Millisecond
	s.timing.lastRetry = 100 * time.Millisecond
	s.timing.probe = 200 * time.Millisecond
	s.configure(destinations...)
	t.Cleanup(s.close)
	return s
}

func startShop(t testing.TB, destinations ...config.Destination) *shop {
	return openShop(t, t.TempDir(), "test", destinations...).start()
}

func (s *shop) configure(destinations ...config.Destination) {
	c := config.Default()
	c.Destinations = destinations
	require.NoError(s.t, c.Check())
	require.NoError(s.t, Check(c))
	s.Apply(c)
}

func (s *shop) start() *shop {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = s.Run(ctx) })
	s.stop = func() { cancel(); running.Wait() }
	return s
}

func (s *shop) close() {
	s.stop()
	require.NoError(s.t, s.store.Close())
}

func (s *shop) append(batch ...events.Event) {
	require.NoError(s.t, s.store.Write(context.Background(), func(tx *store.Tx) error { return tx.Append(batch) }))
}

// add stores events of one kind, each tagged with its seq.
func (s *shop) add(count int, kind events.Kind) {
	batch := make([]events.Event, count)
	for i := range batch {
		batch[i] = events.Event{
			Kind: kind, Time: events.Time{Time: time.Now()}, Shelf: "phones", Quantity: 1,
			Tag: fmt.Sprint("T", s.store.Head()+int64(i)+1), Product: &events.Product{GTIN: testGTIN, SKU: "P-1", Name: "Phone"},
		}
	}
	s.append(batch...)
}

func (s *shop) status(name string) Status {
	all, err := s.Statuses(context.Background())
	require.NoError(s.t, err)
	return all[slices.IndexFunc(all, func(status Status) bool { return status.Name == name })]
}

func (s *shop) await(name string, wanted func(Status) bool) (status Status) {
	s.t.Helper()
	var met bool
	defer func() {
		if !met {
			s.t.Logf("last status: %+v, error: %+v", status, status.Error)
		}
	}()
	testrig.WaitFor(s.t, "the status of "+name, func() bool {
		status = s.status(name)
		met = wanted(status)
		return met
	})
	return status
}

func in(state queue.State) func(Status) bool { return func(s Status) bool { return s.State == state } }

func caughtUp(s Status) bool { return s.State == queue.Online && s.Backlog == 0 }

type delivered struct {
	events.Event
	Delivery int `json:"delivery"`
}

// inbox keeps each event once. It tells repeats by their numbers, so a number given twice shows as a loss.
type inbox struct {
	mutex   sync.Mutex
	kept    []delivered
	repeats int
}

func (i *inbox) take(batch ...delivered) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	for _, event := range batch {
		if len(i.kept) == 0 || event.Delivery > i.kept[len(i.kept)-1].Delivery {
			i.kept = append(i.kept, event)
		} else {
			i.repeats++
		}
	}
}

func (i *inbox) all() ([]delivered, int) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	return slices.Clone(i.kept), i.repeats
}

// requireWhole waits for so many events, and requires them in order with no hole.
func (i *inbox) requireWhole(t testing.TB, count int) (kept []delivered) {
	t.Helper()
	testrig.WaitFor(t, "the last event", func() bool {
		kept, _ = i.all()
		return len(kept) > 0 && kept[len(kept)-1].Delivery >= count
	})
	require.Equal(t, count, len(kept))
	return kept
}

// receiver is an HTTP destination. Its answer gives the status for a batch.
type receiver struct {
	inbox
	destination config.Destination
	answering   sync.Mutex
	answer      func(http.ResponseWriter, *http.Request, []delivered) int
}

func newReceiver(t testing.TB, name string) *receiver {
	r := &receiver{}
	r.answerWith(http.StatusOK)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		var body struct{ Events []delivered }
		if json.NewDecoder(request.Body).Decode(&body) != nil {
			return
		}
		r.answering.Lock()
		answer := r.answer
		r.answering.Unlock()
		status := answer(w, request, body.Events)
		if status == http.StatusOK {
			r.take(body.Events...)
		}
		w.WriteHeader(status)
	}))
	t.Cleanup(server.Close)
	r.destination = config.Destination{Name: name, URL: config.URL(server.URL)}
	return r
}

func (r *receiver) answerBy(answer func(http.ResponseWriter, *http.Request, []delivered) int) {
	r.answering.Lock()
	defer r.answering.Unlock()
	r.answer = answer
}

func (r *receiver) answerWith(status int) {
	r.answerBy(func(http.ResponseWriter, *http.Request, []delivered) int { return status })
}
