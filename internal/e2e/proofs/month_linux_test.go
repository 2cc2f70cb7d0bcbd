package proofs

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/app"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
)

const (
	day = 24 * time.Hour
	// step is as long as a tick can be without counting as a freeze.
	step         = 350 * time.Millisecond
	stock        = 300
	radioTags    = 6
	archiveLimit = 8_000_000
)

// storeLife is a shop on a fast clock: a shelf of tags read by radio, and on-change
// shelves whose items are lifted, put back, sold, lost and replaced by new ones.
type storeLife struct {
	*app.App
	t       *testing.T
	dice    *rand.Rand
	elapsed atomic.Int64
	shelved []string
	held    string
	made    int
	radio   []events.Read
}

type footprint struct{ heapBytes, goroutines, files, archiveBytes int }

func TestMonthsOfStoreLifeLeaveTheFootprintFlat(t *testing.T) {
	days := testrig.Scale(t, "SHELFD_DAYS", 6)
	life := openStoreLife(t)
	var settled footprint
	for today := 1; today <= days; today++ {
		life.liveADay()
		now := life.measure()
		t.Logf("day %d: %d events, %+v", today, life.Store.Head(), now)
		require.LessOrEqual(t, now.archiveBytes, archiveLimit)
		require.LessOrEqual(t, len(life.Store.Backups()), 3)
		if today <= days/2 {
			settled = footprint{max(settled.heapBytes, now.heapBytes), max(settled.goroutines, now.goroutines), max(settled.files, now.files), 0}
			continue
		}
		require.LessOrEqual(t, now.heapBytes, settled.heapBytes+2<<20)
		require.LessOrEqual(t, now.goroutines, settled.goroutines+3)
		require.LessOrEqual(t, now.files, settled.files+6)
	}
	oldest, err := life.Store.Oldest(t.Context())
	require.NoError(t, err)
	require.Greater(t, oldest, int64(1), "retention never had to act")
}

func openStoreLife(t *testing.T) *storeLife {
	office := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(io.Discard, r.Body) }))
	t.Cleanup(office.Close)
	file := config.Default()
	file.DataDir = t.TempDir()
	file.Listen = "127.0.0.1:0"
	file.Broker.Listen = testrig.Address(testrig.FreePort(t))
	file.Archive.MaxSize.Bytes = archiveLimit
	file.Readers = []config.Reader{{Name: "p", Profile: "generic-presence", Topic: "p"}, {Name: "radio", Profile: "generic-json", Topic: "radio"}}
	file.Destinations = []config.Destination{{Name: "hq", URL: config.URL(office.URL)}}
	file.Queries = []config.Query{{Name: "busy", SQL: "ISTREAM(SELECT shelf FROM events [ROWS 20] WHERE kind = 'picked_up' GROUP BY shelf HAVING count(*) >= 4)"}}

	life := &storeLife{t: t, dice: rand.New(rand.NewPCG(3, 4))}
	began := time.Now()
	var err error
	life.App, err = app.Open(t.Context(), file, app.Options{Log: slog.New(slog.DiscardHandler), Clock: func() events.Moment {
		elapsed := time.Duration(life.elapsed.Load())
		return events.Moment{Elapsed: elapsed, Wall: began.Add(elapsed)}
	}})
	require.NoError(t, err)
	ctx, stop := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- life.Serve(ctx, func(string) {}) }()
	t.Cleanup(func() {
		stop()
		require.NoError(t, <-served)
		require.NoError(t, life.Close())
	})
	for serial := range radioTags {
		tag, _ := testrig.SGTIN(999, serial)
		life.radio = append(life.radio, events.Read{Kind: events.ReadSeen, Tag: tag, RSSI: -55, HasRSSI: true})
	}
	return life
}

func (l *storeLife) liveADay() {
	const stepsAnAction, stepsAChore = 200, 10_000
	for n := range int(day / step) {
		l.elapsed.Add(int64(step))
		heard := l.radio
		if n%2000 < 40 { // one is in a hand
			heard = heard[1:]
		}
		l.Pipeline.Submit(events.Report{Reader: "radio", Reads: heard})
		l.Pipeline.Tick()
		if n%stepsAnAction == 0 {
			l.act()
		}
		if n%stepsAChore == 0 {
			l.doChores()
		}
	}
}

func (l *storeLife) tell(kind events.ReadKind, tag string) {
	l.Pipeline.Submit(events.Report{Reader: "p", Reads: []events.Read{{Kind: kind, Tag: tag, Antenna: 1 + l.dice.IntN(4)}}})
}

// act ends the last shopper's visit and starts the next one's.
func (l *storeLife) act() {
	switch chance := l.dice.IntN(100); {
	case l.held == "" || chance < 2: // lost
	case chance < 15:
		err := l.Pipeline.Sell(l.t.Context(), nil, events.Sale{ID: "sale-" + l.held, Lines: []events.SaleLine{{Tag: l.held, Quantity: 1}}})
		require.NoError(l.t, err)
	default:
		l.tell(events.ReadPresent, l.held)
		l.shelved = append(l.shelved, l.held)
	}
	for ; len(l.shelved) < stock; l.made++ {
		tag, _ := testrig.SGTIN(l.made%20, l.made)
		l.tell(events.ReadPresent, tag)
		l.shelved = append(l.shelved, tag)
	}
	at := l.dice.IntN(stock)
	l.held = l.shelved[at]
	l.shelved[at] = l.shelved[stock-1]
	l.shelved = l.shelved[:stock-1]
	l.Pipeline.Submit(events.Report{Reader: "p", Reads: []events.Read{{Kind: events.ReadAbsent, Tag: l.held}}})
	// A stray read of a passing tag, never heard again.
	l.Pipeline.Submit(events.Report{Reader: "radio", Reads: []events.Read{{Kind: events.ReadSeen, Tag: fmt.Sprintf("E2%022X", l.dice.Uint64())}}})
}

// doChores stands for the turns of upkeep that real time is too slow to bring.
func (l *storeLife) doChores() {
	require.NoError(l.t, l.Pipeline.Flush(l.t.Context()))
	require.NoError(l.t, l.Reports.CatchUp(l.t.Context()))
	require.NoError(l.t, l.Shelves.CatchUp(l.t.Context()))
	require.NoError(l.t, l.Maintenance.Trim(l.t.Context(), l.Maintenance.Clock()))
	require.NoError(l.t, l.Maintenance.Protect(l.t.Context(), l.Maintenance.Clock()))
}

func (l *storeLife) measure() footprint {
	l.doChores()
	head := l.Store.Head()
	testrig.WaitFor(l.t, "every follower has caught up", func() bool {
		var behind int
		require.NoError(l.t, l.Store.DB().QueryRow(`SELECT count(*) FROM positions WHERE seq < ? - 1000`, head).Scan(&behind))
		return behind == 0
	})
	l.doChores()
	runtime.GC()
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	files, err := os.ReadDir("/proc/self/fd")
	require.NoError(l.t, err)
	return footprint{int(memory.HeapAlloc), runtime.NumGoroutine(), len(files), int(l.Maintenance.Status().Usage.FileBytes)}
}
