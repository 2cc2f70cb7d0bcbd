package store

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func TestAPageOfTheLargestProductsEndsEarlyAndLosesNone(t *testing.T) {
	const count = 12
	var products []events.Product
	var ties []Tie
	for i := range count {
		sku := fmt.Sprint("big", i)
		products = append(products, events.Product{SKU: sku, Attributes: map[string]string{"a": strings.Repeat("x", pageBytes/8)}})
		ties = append(ties, Tie{Tag: sku, Product: events.SKUKey(sku)})
	}
	s := withCodes(t, products...)
	for _, words := range []string{"", "big"} {
		first, full, err := s.EntryPage(t.Context(), words, 0, 1000)
		require.NoError(t, err)
		require.True(t, full)
		require.Len(t, first, 8)
		rest, full, err := s.EntryPage(t.Context(), words, first[7].ID, 1000)
		require.NoError(t, err)
		require.False(t, full)
		require.Len(t, rest, count-8)
	}
	tied, fitted, err := s.TiedProducts(t.Context(), ties)
	require.NoError(t, err)
	require.Equal(t, lookedUpAtOnce, fitted)
	require.Len(t, tied, fitted)
}
