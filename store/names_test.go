package store

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheFirstFormatsRemoteNamesMeetInOneTable(t *testing.T) {
	old, err := open(t.TempDir(), Options{}, migrations()[:1])
	require.NoError(t, err)
	require.NoError(t, old.Write(t.Context(), func(tx *Tx) error {
		_, _ = tx.Exec(`INSERT INTO report_names VALUES ('sku:mug', 'Mug', '')`)
		_, err := tx.Exec(`INSERT INTO heard_products VALUES ('sku:tea', '{"name":"Tea","variant":"Green","price":"4.50"}')`)
		return err
	}))
	require.NoError(t, old.Close())

	s, err := open(old.Dir(), Options{}, migrations())
	require.NoError(t, err)
	defer s.Close()
	var names, price string
	require.NoError(t, s.DB().QueryRow(`SELECT group_concat(name || variant) FROM product_names`).Scan(&names))
	require.Equal(t, "Mug,TeaGreen", names)
	require.NoError(t, s.DB().QueryRow(`SELECT product ->> 'price' FROM lookups WHERE key = 'sku:tea'`).Scan(&price))
	require.Equal(t, "4.50", price)
}
