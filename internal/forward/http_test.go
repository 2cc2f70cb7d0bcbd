package forward

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/forward/queue"
	"shelfd/internal/forward/send"
	"shelfd/internal/httpapi"
)

func TestAnOutageAndARestartLoseNothing(t *testing.T) {
	hq := newReceiver(t, "hq")
	dir := t.TempDir()
	hq.answerWith(http.StatusServiceUnavailable)
	s := openShop(t, dir, "test", hq.destination).start()
	s.add(1200, events.Appeared)
	require.Contains(t, s.await("hq", in(queue.Offline)).Error.Message, "503")
	s.close()

	s = openShop(t, dir, "test", hq.destination)
	status := s.status("hq")
	require.Equal(t, queue.Offline, status.State, "the state is known before anything runs")
	require.EqualValues(t, 1200, status.Backlog)
	hq.answerWith(http.StatusOK)
	require.Nil(t, s.start().await("hq", caughtUp).Error)
	hq.requireWhole(t, 1200)
}

func TestAHangingDestinationHoldsUpNoOtherAndIsBlockedAtOnce(t *testing.T) {
	slow := newReceiver(t, "slow")
	quick := newReceiver(t, "quick")
	asked := make(chan struct{})
	slow.answerBy(func(_ http.ResponseWriter, r *http.Request, _ []delivered) int {
		close(asked)
		<-r.Context().Done()
		return http.StatusGatewayTimeout
	})
	s := startShop(t, slow.destination, quick.destination)
	s.add(10, events.Sold)
	<-asked
	quick.requireWhole(t, 10)
	require.NoError(t, s.Block(t.Context(), "slow"))
	slow.answerWith(http.StatusOK)

	slow.destination.Token = "new"
	s.configure(slow.destination, quick.destination)
	require.Equal(t, queue.Blocked, s.status("slow").State, "only a person ends a person's block")
	require.ErrorIs(t, s.Skip(t.Context(), "slow"), ErrNothingRefused)
	require.ErrorIs(t, s.Release(t.Context(), "slw"), ErrUnknown)
	require.NoError(t, s.Release(t.Context(), "slow"))
	slow.requireWhole(t, 10)
}

func TestARefusedEventIsFoundAndSkipped(t *testing.T) {
	hq := newReceiver(t, "hq")
	hq.answerBy(func(_ http.ResponseWriter, _ *http.Request, batch []delivered) int {
		switch {
		case len(batch) > 40:
			return http.StatusRequestEntityTooLarge
		case slices.ContainsFunc(batch, func(event delivered) bool { return event.Tag == "T137" }):
			return http.StatusUnprocessableEntity
		}
		return http.StatusOK
	})
	s := startShop(t, hq.destination)
	s.add(300, events.Sold)
	status := s.await("hq", in(queue.Blocked))
	require.Equal(t, s.store.Epoch()+"-137", status.Refused)
	require.Equal(t, send.CodeEventRefused, status.Error.Code)
	hq.requireWhole(t, 136)

	require.NoError(t, s.Skip(t.Context(), "hq"))
	gap := hq.requireWhole(t, 300)[136]
	require.Equal(t, events.Gap, gap.Kind)
	require.Equal(t, []int64{137, 137}, []int64{gap.First, gap.Last})

	s.await("hq", caughtUp)
	require.NoError(t, s.Rewind(t.Context(), "hq", 101))
	s.await("hq", caughtUp)
	kept, repeats := hq.all()
	require.Len(t, kept, 300)
	require.Equal(t, 200, repeats, "a rewind keeps the numbers, and the gap")
}

func TestNewCredentialsEndTheBlockThatTheOldOnesCaused(t *testing.T) {
	hq := newReceiver(t, "hq")
	hq.answerBy(func(_ http.ResponseWriter, r *http.Request, _ []delivered) int {
		if r.Header.Get("Authorization") != "Bearer right" {
			return http.StatusUnauthorized
		}
		return http.StatusOK
	})
	require.Equal(t, send.CodeCredentials, Probe(t.Context(), config.Default(), hq.destination).Code)
	s := startShop(t, hq.destination)
	s.add(5, events.Sold)
	require.Empty(t, s.await("hq", in(queue.Blocked)).Refused)
	hq.destination.Token = "right"
	require.Nil(t, Probe(t.Context(), config.Default(), hq.destination))
	s.configure(hq.destination)
	hq.requireWhole(t, 5)
}

func TestAnOverflowWarnsFirstThenLeavesAGap(t *testing.T) {
	hq := newReceiver(t, "hq")
	hq.destination.MaxBacklog = 100
	// The receiver takes the first batch, but its answers are lost.
	hq.answerBy(func(_ http.ResponseWriter, _ *http.Request, batch []delivered) int {
		hq.take(batch...)
		return http.StatusBadGateway
	})
	s := startShop(t, hq.destination)
	s.add(60, events.Sold)
	require.Equal(t, codeBacklogHigh, s.await("hq", in(queue.Offline)).Warning.Code)
	s.add(940, events.Sold)
	status := s.await("hq", func(s Status) bool { return s.Dropped > 0 })
	require.Equal(t, codeBacklogFull, status.Warning.Code)
	require.EqualValues(t, 100, status.Backlog)

	hq.answerWith(http.StatusOK)
	kept := hq.requireWhole(t, 100)
	require.Equal(t, "hq", kept[10].Destination)
	require.Equal(t, []int64{10, 11, 911, 912, 1000}, []int64{kept[9].Seq, kept[10].First, kept[10].Last, kept[11].Seq, kept[99].Seq})
}

func TestWithNoUplinkTheVeryOldestGo(t *testing.T) {
	hq := newReceiver(t, "hq")
	hq.destination.MaxBacklog = 100
	cut := hq.destination
	cut.URL = config.URL("http://" + testrig.Address(testrig.FreePort(t)))
	s := startShop(t, cut)
	s.add(300, events.Sold)
	s.await("hq", func(s Status) bool { return s.Dropped > 0 })
	s.configure(hq.destination)
	gap := hq.requireWhole(t, 100)[0]
	require.Equal(t, []int64{1, 201}, []int64{gap.First, gap.Last})
}

func TestRemovingADestinationFreesTheLog(t *testing.T) {
	hq := newReceiver(t, "hq")
	s := startShop(t, hq.destination)
	s.add(1, events.Sold)
	hq.requireWhole(t, 1)
	s.configure()
	var positions int
	require.NoError(t, s.store.DB().QueryRow(`SELECT count(*) FROM positions`).Scan(&positions))
	require.Zero(t, positions)
}

func TestAStatusWritesNothing(t *testing.T) {
	hq := newReceiver(t, "hq")
	s := openShop(t, t.TempDir(), "test", hq.destination)
	stored := func() (progress string) {
		query := `SELECT ifnull(max(progress), '') FROM destinations`
		require.NoError(t, s.store.DB().QueryRow(query).Scan(&progress))
		return progress
	}
	s.add(3, events.Sold)
	require.EqualValues(t, 3, s.status("hq").Backlog)
	require.Empty(t, stored())
	_, held, err := s.store.Position(t.Context(), "destination/hq")
	require.NoError(t, err)
	require.False(t, held, "a position would hold back retention")

	hq.answerWith(http.StatusUnauthorized)
	s.start().await("hq", in(queue.Blocked))
	s.stop()
	before := stored()
	hq.destination.Kinds = []events.Kind{events.Sold}
	s.configure(hq.destination)
	require.Equal(t, queue.Online, s.status("hq").State, "new settings end the block")
	require.Equal(t, before, stored())
}

func TestEachSchemeHasAClientAndNoOtherDoes(t *testing.T) {
	withScheme := func(scheme string) config.Config {
		c := config.Default()
		c.Destinations = []config.Destination{{Name: "hq", URL: config.URL(scheme + "://hq.example/shop")}}
		return c
	}
	for _, each := range config.DestinationTypes() {
		require.Equal(t, each, config.Destination{URL: config.URL(each.Example)}.Type())
		for _, scheme := range each.Schemes {
			c := withScheme(scheme.Name)
			require.NoError(t, c.Check())
			require.NoError(t, Check(c))
		}
	}
	unknown := withScheme("gopher")
	require.ErrorContains(t, unknown.Check(), "destination.url:")
	require.ErrorContains(t, Check(unknown), "destination.url:")
}

func TestRetriesAndIdlenessWriteNothing(t *testing.T) {
	down := newReceiver(t, "down")
	idle := newReceiver(t, "idle")
	down.answerWith(http.StatusServiceUnavailable)
	s := startShop(t, down.destination, idle.destination)
	s.add(3, events.Sold)
	s.await("down", in(queue.Offline))
	testrig.WaitFor(t, "the checkpoint", func() bool {
		position, _, err := s.store.Position(t.Context(), "destination/idle")
		return err == nil && position == 3
	})
	walSize := func() int64 {
		info, err := os.Stat(s.store.Path() + "-wal")
		require.NoError(t, err)
		return info.Size()
	}
	size := walSize()
	failures := s.status("down").failures
	s.await("down", func(s Status) bool { return s.failures >= failures+8 })
	require.Equal(t, size, walSize())

	registry := prometheus.NewPedanticRegistry()
	registry.MustRegister(s.Metrics()...)
	families, err := registry.Gather()
	require.NoError(t, err)
	require.Equal(t, "shelfd_destination_backlog_events", families[0].GetName())
	require.EqualValues(t, 3, families[0].GetMetric()[0].GetGauge().GetValue())
}

func TestRetriesAreAtMostThirtySecondsApart(t *testing.T) {
	pace := defaultTiming()
	began := time.Unix(0, 0)
	require.Less(t, pace.attempt, maxRetryGap)
	backOff := pace.newBackOff()
	for range 100 {
		pause := backOff.NextBackOff()
		require.Positive(t, pause)
		require.LessOrEqual(t, pause, maxRetryGap)
	}
	soon := began.Add(time.Second)
	require.Equal(t, began.Add(7*time.Second), notBefore(soon, began.Add(7*time.Second), began))
	require.Equal(t, began.Add(maxRetryGap), notBefore(soon, began.Add(time.Hour), began))
}

func TestRetryAfterIsObeyed(t *testing.T) {
	hq := newReceiver(t, "hq")
	asked := make(chan time.Time, 2)
	hq.answerBy(func(w http.ResponseWriter, _ *http.Request, _ []delivered) int {
		asked <- time.Now()
		hq.answerBy(func(http.ResponseWriter, *http.Request, []delivered) int {
			asked <- time.Now()
			return http.StatusOK
		})
		w.Header().Set("Retry-After", "1")
		return http.StatusTooManyRequests
	})
	startShop(t, hq.destination).add(1, events.Sold)
	hq.requireWhole(t, 1)
	first, second := <-asked, <-asked
	require.GreaterOrEqual(t, second.Sub(first), time.Second)
}

func TestTimeLeftAllowsForNewEvents(t *testing.T) {
	start := drainStart{time.Unix(0, 0), queue.Totals{Backlog: 1000}}
	drain := start.progress(queue.Totals{Delivered: 300, Backlog: 900}, time.Unix(10, 0))
	require.Equal(t, &Drain{Percent: 25, PerSecond: 30, SecondsLeft: new(int64(90))}, drain)
}

func TestWrongSettingsNameTheirKey(t *testing.T) {
	const web, database = "https://hq.example/events", "postgres://db.example/shop"
	for key, d := range map[string]config.Destination{
		"kinds":        {URL: web, Kinds: []events.Kind{"pickup"}},
		"max_backlog":  {URL: web, MaxBacklog: -1},
		"start":        {URL: web, Start: "later"},
		"token":        {URL: database, Token: "t"},
		"commit_group": {URL: web, CommitGroup: "books"},
		"ca_file":      {URL: web, CAFile: t.TempDir()},
		"failover":     {URL: "mqtt://a.example", Failover: []string{"mqtt://b.example"}},
		"statement":    {URL: database, Statement: "UPDATE stock SET n = :count"},
		"url":          {URL: "mysql://db.example/first"},
	} {
		c := config.Default()
		d.Name = "hq"
		c.Destinations = []config.Destination{{Name: "first", URL: "mysql://other@db.example/first"}, d}
		err := c.Check()
		if err == nil {
			err = Check(c)
		}
		require.Error(t, err, key)
		require.True(t, strings.HasPrefix(err.Error(), "destination."+key+":"), err)
	}
}

// BenchmarkDrain sends a backlog of b.N events over HTTP, and reports the largest heap seen.
func BenchmarkDrain(b *testing.B) {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	defer server.Close()
	s := openShop(b, b.TempDir(), "test", config.Destination{Name: "hq", URL: config.URL(server.URL)})
	s.timing = defaultTiming()
	for left := b.N; left > 0; left -= 2000 {
		s.add(min(left, 2000), events.PickedUp)
	}
	b.ResetTimer()
	var memory runtime.MemStats
	var peak uint64
	for s.start(); s.status("hq").Backlog > 0; time.Sleep(50 * time.Millisecond) {
		runtime.ReadMemStats(&memory)
		peak = max(peak, memory.HeapInuse)
	}
	b.ReportMetric(float64(b.N)/b.Elapsed().Seconds(), "events/s")
	b.ReportMetric(float64(peak)/(1<<20), "peak-heap-MiB")
}

func TestADestinationIsUntriedUntilItsAddressAnswers(t *testing.T) {
	hq := newReceiver(t, "hq")
	dir := t.TempDir()
	answered := func(s Status) bool { return caughtUp(s) && !s.Untried }
	s := openShop(t, dir, "test", hq.destination).start()
	require.True(t, s.status("hq").Untried)
	s.add(1, events.Sold)
	s.await("hq", answered)
	s.close()

	s = openShop(t, dir, "test", hq.destination).start()
	require.False(t, s.status("hq").Untried, "a restart forgets nothing")
	moved := newReceiver(t, "hq")
	moved.answerWith(http.StatusNotFound)
	s.configure(moved.destination)
	passes := func() bool {
		result, err := s.testSaved(t.Context(), httpapi.Name{Name: "hq"})
		require.NoError(t, err)
		return result.OK
	}
	require.False(t, passes())
	require.True(t, s.status("hq").Untried)
	moved.answerWith(http.StatusOK)
	require.True(t, passes())
	s.await("hq", answered)

	require.NoError(t, s.Block(t.Context(), "hq"))
	require.True(t, passes())
	require.Equal(t, queue.Blocked, s.status("hq").State, "a test releases nothing")
}
