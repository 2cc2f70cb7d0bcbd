package pipeline_test

import (
	"fmt"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/pipeline"
	"shelfd/store"
)

// screen notes each item that it is told of, and whether the shelf was known by then.
type screen struct {
	known atomic.Bool
	told  []string
}

func (s *screen) Committed(changes events.Changes) {
	for _, item := range changes.Items {
		s.told = append(s.told, fmt.Sprintf("%s %s known=%v", item.Tag, item.State, s.known.Load()))
	}
}

func (s *screen) ShelvesChanged(states []events.ShelfState) { s.known.Store(states[0].Known) }

type noProducts struct{}

func (noProducts) Join(time.Time, []events.Event) func() { return func() {} }

// runOnce opens a pipeline, gives it one read and closes it.
func runOnce(t *testing.T, archive *store.Store, kind events.ReadKind) []string {
	follower := &screen{}
	p, err := pipeline.Open(t.Context(), pipeline.Options{
		Store: archive, Joiner: noProducts{}, Follower: follower,
		Log: slog.New(slog.DiscardHandler), Clock: pipeline.MachineClock(),
		Settings: events.Settings{
			Readers: []events.Reader{{Name: "r"}},
			Shelves: []events.Shelf{{ID: "s", Antennas: []string{"r/1"}}},
		},
	})
	require.NoError(t, err)
	defer p.Close()
	p.Submit(events.Report{Reader: "r", Reads: []events.Read{{Kind: kind, Tag: "A", Antenna: 1}}})
	require.NoError(t, p.Flush(t.Context()))
	return follower.told
}

func TestAfterARestartAShelfIsKnownByItsFirstPickUp(t *testing.T) {
	archive := testrig.OpenStore(t)
	require.Equal(t, []string{"A on_shelf known=true"}, runOnce(t, archive, events.ReadPresent))
	require.Equal(t, []string{"A on_shelf known=false", "A in_hand known=true"}, runOnce(t, archive, events.ReadAbsent))
}
