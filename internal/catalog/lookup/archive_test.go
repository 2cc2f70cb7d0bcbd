package lookup

import (
	"log/slog"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/pipeline"
	"shelfd/store"
)

func archiveWithTea(t *testing.T) *store.Store {
	archive := testrig.OpenStore(t)
	_, err := archive.AddProducts(t.Context(), events.Product{GTIN: gtin(1), Name: "Tea"})
	require.NoError(t, err)
	return archive
}

func TestAPickUpHasItsProductWhileStaffHoldEveryConnection(t *testing.T) {
	archive := archiveWithTea(t)
	shelves, err := pipeline.Open(t.Context(), pipeline.Options{
		Store:  archive,
		Joiner: newJoiner(t, archive),
		Log:    slog.New(slog.DiscardHandler),
		Clock:  pipeline.MachineClock(),
		Settings: events.Settings{
			MissingAfter: time.Hour,
			VisitGap:     time.Hour,
			Readers:      []events.Reader{{Name: "r", Life: events.LifeWill}},
			KeyOf:        func(string) events.ProductKey { return events.ProductKey(gtin(1)) },
		},
	})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, shelves.Close()) })
	for range archive.DB().Stats().MaxOpenConnections {
		conn, err := archive.DB().Conn(t.Context())
		require.NoError(t, err)
		defer conn.Close()
	}

	var pickUp store.Record
	shelves.Submit(events.Report{Reader: "r", Reads: []events.Read{{Kind: events.ReadPresent, Tag: "A"}}})
	shelves.Submit(events.Report{Reader: "r", Reads: []events.Read{{Kind: events.ReadAbsent, Tag: "A"}}})
	testrig.WaitFor(t, "the pick-up is committed", func() bool {
		shelves.Tick()
		records, err := archive.After(store.Prompt(t.Context()), 0, 100)
		require.NoError(t, err)
		for _, record := range records {
			if record.Kind == events.PickedUp {
				pickUp = record
			}
		}
		return pickUp.Seq > 0
	})
	require.Contains(t, string(pickUp.Body), `"name":"Tea"`)
}

func TestAnEventThatMissesTheCatalogueKeepsItsKeyAndTakesNoOtherName(t *testing.T) {
	remote := newShop(t, atOnce)
	j := newJoiner(t, archiveWithTea(t), remote.source)
	j.archiveTimeout = 0
	batch := pickUps(1)
	j.Join(time.Now(), batch)()
	require.Equal(t, pickUps(1), batch)
	require.Zero(t, remote.calls.Load())

	j.archiveTimeout = testrig.Patience
	j.Join(time.Now(), batch)()
	require.Equal(t, "Tea", batch[0].Product.Name)
}
