package store_test

import (
	"context"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"os"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/pipeline"
	"shelfd/store"
)

type noJoin struct{}

func (noJoin) Join(time.Time, []events.Event) func() { return func() {} }

func TestAPowerCutLosesNothingAcknowledgedOrShown(t *testing.T) {
	cuts := testrig.Scale(t, "SHELFD_POWER_CUTS", 25)
	require.Empty(t, lossesInPowerCuts(t, cuts, func(*store.Store) error { return nil }))
}

func TestThePowerCutTestFailsWithSynchronousOff(t *testing.T) {
	losses := lossesInPowerCuts(t, 10, (*store.Store).StopFlushing)
	require.NotEmpty(t, losses)
	t.Logf("%d of 10 cuts lost data; the first: %v", len(losses), losses[0])
}

// lossesInPowerCuts feeds a pipeline new items, and after each burst checks what a cut would leave.
func lossesInPowerCuts(t *testing.T, cuts int, prepare func(*store.Store) error) (losses []error) {
	dir := t.TempDir()
	dice := rand.New(rand.NewPCG(9, 9))
	watchFlushes(t, dir)
	archive := testrig.ReopenStore(t, dir)
	require.NoError(t, prepare(archive))
	shelves, err := pipeline.Open(t.Context(), pipeline.Options{
		Store: archive, Joiner: noJoin{}, Log: slog.New(slog.DiscardHandler), Clock: pipeline.MachineClock(),
		Settings: events.Settings{Readers: []events.Reader{{Name: "r"}}},
	})
	require.NoError(t, err)
	defer func() { require.NoError(t, shelves.Close()) }()

	var acknowledged atomic.Int64
	for cut, sent := 0, 0; cut < cuts; cut++ {
		for range 1 + dice.IntN(60) {
			sent++
			shelves.Submit(events.Report{Reader: "r", Reads: []events.Read{{Kind: events.ReadPresent, Tag: fmt.Sprint(sent)}}, Done: func() { acknowledged.Add(1) }})
			time.Sleep(time.Duration(dice.IntN(100)) * time.Microsecond)
		}
		promised := int(acknowledged.Load())
		shown := archive.Head()
		after := cutPower(t, dice)
		if err := checkSurvivor(t.Context(), after, promised, shown); err != nil {
			losses = append(losses, fmt.Errorf("cut %d: %w", cut, err))
		}
		require.NoError(t, os.RemoveAll(after))
	}
	require.Positive(t, acknowledged.Load())
	return losses
}

func checkSurvivor(ctx context.Context, dir string, promised int, shown int64) error {
	archive, err := store.Open(dir, store.Options{})
	if err != nil {
		return err
	}
	defer archive.Close()
	var appeared, items int
	err = archive.DB().QueryRowContext(ctx, `SELECT (SELECT count(*) FROM log WHERE kind = 'appeared'), (SELECT count(*) FROM items)`).Scan(&appeared, &items)
	if err == nil && (appeared < promised || archive.Head() < shown || items != appeared) {
		return fmt.Errorf("%d of %d acknowledged items and %d of %d shown events are left, with the state of %d items", appeared, promised, archive.Head(), shown, items)
	}
	return err
}
