package shelves

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/store"
)

func TestTheKioskFollowsAProductToItsNewCode(t *testing.T) {
	s := stockedShop(t)
	s.lift(1, "phone1")
	require.Equal(t, "499.00", s.scene(everywhere).Held[0].Price)
	_, err := s.archive.EditProduct(t.Context(), 1, func(e *store.Entry) error {
		e.SKU = "aster"
		e.Price = "450.00"
		return nil
	})
	require.NoError(t, err)
	require.Equal(t, "450.00", s.scene(everywhere).Held[0].Price)
}

func TestARemovedProductLeavesTheKiosk(t *testing.T) {
	s := stockedShop(t)
	s.lift(1, "phone1")
	require.Equal(t, []string{"Aster 5"}, s.held())
	require.NoError(t, s.archive.DeleteProduct(t.Context(), 1))
	require.NoError(t, s.views.refreshProducts(t.Context()))
	require.Empty(t, s.held())
	require.ElementsMatch(t, []string{"Slate", "Cover for Aster 5", "Charger"}, offered(s.scene(everywhere).Featured))
}
