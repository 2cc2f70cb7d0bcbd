package store

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func withCodes(t *testing.T, products ...events.Product) *Store {
	s, err := Open(t.TempDir(), Options{})
	require.NoError(t, err)
	t.Cleanup(func() { s.Close() })
	_, err = s.AddProducts(t.Context(), products...)
	require.NoError(t, err)
	require.NoError(t, s.SetTies(t.Context(), []Tie{{Tag: "tag", Product: "sku:A"}}))
	return s
}

func TestARecodingThatIsNeverPublishedLeavesNoTrace(t *testing.T) {
	s := withCodes(t, events.Product{SKU: "A"})
	change, err := s.ChangeCatalog(t.Context())
	require.NoError(t, err)
	stored, err := change.Stored(t.Context(), []int64{1})
	require.NoError(t, err)
	entry := stored[1]
	entry.SKU = "B"
	_, err = change.Put(t.Context(), entry)
	require.NoError(t, err)
	require.NoError(t, s.Write(t.Context(), change.writePending))
	s.catalog.changing.Unlock() // as after a crash

	// The next change uses the same version again.
	for range 2 {
		former, err := s.FormerKeys(t.Context(), 1)
		require.NoError(t, err)
		require.Empty(t, former)
		require.Equal(t, events.SKUKey("A"), s.TagProduct("tag"))
		_, err = s.AddProducts(t.Context(), events.Product{Name: "Other"})
		require.NoError(t, err)
	}
}

func TestASharedCodesTiesStayWithItsOwner(t *testing.T) {
	s := withCodes(t, events.Product{SKU: "A", Name: "First"}, events.Product{SKU: "A", Name: "Second"})
	_, err := s.EditProduct(t.Context(), 2, func(e *Entry) error {
		e.SKU = "B"
		return nil
	})
	require.NoError(t, err)
	require.Equal(t, events.SKUKey("A"), s.TagProduct("tag"))
}
