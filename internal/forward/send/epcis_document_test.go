package send

import (
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/store"
)

// testdata/epcis.json has passed GS1's schema. Validate it again if it changes.
func TestEachKindHasItsFormInEPCIS(t *testing.T) {
	const sgtin = "3074257BF7194E4000001A85"
	at := time.Date(2026, 3, 1, 10, 0, 0, 0, time.UTC)
	var batch []Message
	for i, event := range []events.Event{
		{Kind: events.Appeared, Tag: sgtin, Shelf: "茶 1/2"},
		{Kind: events.Moved, Tag: "E2000001", Shelf: "back", Role: events.RoleStockroom},
		{Kind: events.PickedUp, Shelf: "bin", Quantity: 2, Product: &events.Product{GTIN: "04901234567894"}},
		{Kind: events.PutBack, Shelf: "bin", Product: &events.Product{SKU: "JAM <1>"}},
		{Kind: events.Retracted, Tag: "door switch", Shelf: "bin"},
		{Kind: events.TriedOn, Tag: sgtin, Shelf: "room"},
		{Kind: events.Sold, Tag: sgtin, Shelf: "bin", Happened: events.Time{Time: at.Add(-time.Hour)}},
		{Kind: events.Returned, Tag: sgtin},
		{Kind: events.Returned, Tag: sgtin, Cancels: true},
		{Kind: events.Left, Tag: sgtin, Shelf: "door", Paid: new(true)},
		{Kind: events.Left, Tag: sgtin, Shelf: "door", Paid: new(false)},
		{Kind: events.Missing, Tag: sgtin, Shelf: "bin"},
		{Kind: events.PickedUp, Shelf: "bin", Quantity: 1},
		{Kind: events.Gap},
	} {
		event.ID = "abc-" + string(rune('a'+i))
		event.Site = "store-12"
		event.Time.Time = at
		body, err := json.Marshal(event)
		require.NoError(t, err)
		batch = append(batch, Message{Record: store.Record{Kind: event.Kind, Body: body}})
	}
	document, count, err := encodeEPCIS(batch, time.FixedZone("", 9*3600), at)
	require.NoError(t, err)
	require.Equal(t, len(batch)-2, count)
	want, err := os.ReadFile("testdata/epcis.json")
	require.NoError(t, err)
	require.JSONEq(t, string(want), string(document))
}
