package sandbox_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/query/sandbox"
	"shelfd/store"
)

func TestEventsAndStockJoinProductsByKey(t *testing.T) {
	archive := testrig.OpenStore(t)
	_, err := archive.AddProducts(t.Context(),
		events.Product{SKU: "TEA", Name: "Tea"}, events.Product{SKU: "JAM", GTIN: "00042100005264", Name: "Jam"})
	require.NoError(t, err)
	lifted := func(key events.ProductKey) events.Event {
		return events.Event{Kind: events.PickedUp, Product: key.Product()}
	}
	require.NoError(t, archive.Write(t.Context(), func(tx *store.Tx) error {
		// Tea had the SKU OLD until the fourth event.
		_, _ = tx.Exec(`INSERT INTO former_keys SELECT 'sku:OLD', 2, id FROM products WHERE sku = 'TEA'`)
		_, _ = tx.Exec(`INSERT INTO recodings VALUES (2, 4)`)
		_, _ = tx.Exec(`INSERT INTO scales VALUES ('b', 'sku:TEA', 7, 1, 10, NULL)`)
		_, _ = tx.Exec(`INSERT INTO items VALUES ('1', 'sku:JAM', 'a', 'on_shelf', 0, NULL),
			('2', '00042100005264', 'a', 'on_shelf', 0, NULL), ('3', 'sku:JAM', 'a', 'in_hand', 0, NULL),
			('4', '', 'a', 'on_shelf', 0, NULL)`)
		return tx.Append([]events.Event{
			lifted("sku:TEA"), lifted("sku:JAM"), lifted("00042100005264"), lifted("sku:OLD"), lifted("sku:OLD"), lifted(""),
		})
	}))
	conn, err := sandbox.New(archive.Path()).Open(t.Context(), "events", "products")
	require.NoError(t, err)
	defer conn.Close()
	require.NoError(t, conn.OfferStock(t.Context(), sandbox.Tokens{{Kind: sandbox.Word, Text: "stock"}}))

	got, err := run(t.Context(), conn, `SELECT group_concat(coalesce(name, product_key, '-') ORDER BY seq) AS names
		FROM events LEFT JOIN products ON key = product_key`)
	require.NoError(t, err)
	require.JSONEq(t, `{"names":"Tea,Jam,Jam,Tea,sku:OLD,-"}`, got)
	got, err = run(t.Context(), conn, `SELECT group_concat(concat(shelf, name, quantity) ORDER BY quantity) AS lines
		FROM stock LEFT JOIN products ON key = product_key`)
	require.NoError(t, err)
	require.JSONEq(t, `{"lines":"a1,aJam2,bTea7"}`, got)
	_, err = run(t.Context(), conn, "SELECT detail FROM items")
	require.Equal(t, sandbox.CodeRefused, codeOf(t, err))
}
