package store

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheFirstFormatsProductsAreFoundByKanaAndTheirVendorsDoubted(t *testing.T) {
	old, err := open(t.TempDir(), Options{}, migrations()[:1])
	require.NoError(t, err)
	require.NoError(t, old.Write(t.Context(), func(tx *Tx) error {
		_, _ = tx.Exec(`INSERT INTO catalog (version, id, origin, inactive, folded, name, brand, shop_ref, attributes)
			VALUES (1, 1, 0, 0, 'タオル acme', 'タオル', 'Acme', 'shopify:towel/', '{}')`)
		_, err := tx.Exec(`UPDATE catalog_mark SET version = 1`)
		return err
	}))
	require.NoError(t, old.Close())

	s, err := open(old.Dir(), Options{}, migrations())
	require.NoError(t, err)
	defer s.Close()
	for _, text := range []string{"たおる", "タオル"} {
		found, err := s.SearchProducts(t.Context(), text, 10)
		require.NoError(t, err)
		require.Len(t, found, 1, text)
	}
	column, err := s.Setting(t.Context(), "doubtful_brand_column")
	require.NoError(t, err)
	require.Equal(t, "Vendor", column)
}
