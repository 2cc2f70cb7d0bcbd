package square

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestPricesHaveTheirCurrencysDecimals(t *testing.T) {
	require.Equal(t, "4.50", money{450, "EUR"}.text())
	require.Equal(t, "450", money{450, "JPY"}.text())
	require.Empty(t, money{450, "UNKNOWN_CURRENCY"}.text())
}

func TestOnlyCountedGoodsAreSold(t *testing.T) {
	var o order
	require.NoError(t, json.Unmarshal([]byte(`{"id":"O","state":"COMPLETED","line_items":[
		{"name":"Tea","quantity":"2.000"}, {"name":"Ham","quantity":"0.35"}, {"name":"Huge","quantity":"1e999999999"},
		{"name":"Card","quantity":"1","item_type":"GIFT_CARD"}, {"quantity":"1","item_type":"CUSTOM_AMOUNT"}]}`), &o))
	lines := o.receipts(nil, time.UTC)[0].Lines
	require.Len(t, lines, 1)
	require.Equal(t, 2, *lines[0].Quantity)
}

func TestACollectedOrderIsSoldWhenItIsHandedOver(t *testing.T) {
	var o order
	require.NoError(t, json.Unmarshal([]byte(`{"created_at":"2026-04-01T09:00:00Z","closed_at":"2026-04-03T09:00:00Z",
		"tenders":[{"created_at":"2026-04-02T09:00:00Z"}]}`), &o))
	require.Equal(t, 2, o.time().Day())
	o.Fulfillments = make([]struct{}, 1)
	require.Equal(t, 3, o.time().Day())
}

func FuzzCount(f *testing.F) {
	for _, seed := range []string{"1", "-2.0", "0.5", "1e9", "1e-999999999", ""} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, quantity string) {
		if n, whole := count(quantity); whole {
			require.Less(t, max(n, -n), 1_000_000_000)
		}
	})
}
