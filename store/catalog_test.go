package store_test

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/store"
)

func stockedCatalog(t *testing.T, s *store.Store) []int64 {
	t.Helper()
	ids, err := s.AddProducts(t.Context(),
		events.Product{GTIN: "80614141123458", SKU: "OLD", Name: "Retired phone", Inactive: true},
		events.Product{GTIN: "80614141123458", SKU: "P-1", Name: "Phone", Price: "499.00", Attributes: map[string]string{"colour": "red"}},
		events.Product{GTIN: "00042100005264", SKU: "P", Name: "Crème 100%", Price: "2.00", Currency: "EUR"},
		events.Product{Name: "ﾎｰﾛｰ鍋", Variant: "L"})
	require.NoError(t, err)
	return ids
}

func TestProductsAreFoundByAnyKey(t *testing.T) {
	s := testrig.OpenStore(t)
	s.SetCurrency("USD")
	stockedCatalog(t, s)
	found, err := s.Products(t.Context(), []events.ProductKey{"80614141123458", "sku:P", "name:ﾎｰﾛｰ鍋 / L", "sku:none", ""})
	require.NoError(t, err)
	require.Len(t, found, 3)
	require.Equal(t, events.Product{
		Key: "80614141123458", GTIN: "80614141123458", SKU: "P-1", Name: "Phone", Price: "499.00", Currency: "USD",
		Attributes: map[string]string{"colour": "red"},
	}, found["80614141123458"])
	require.Equal(t, "EUR", found["sku:P"].Currency)
	require.EqualValues(t, "sku:P", found["sku:P"].Key)
}

func TestProductSearch(t *testing.T) {
	s := testrig.OpenStore(t)
	stockedCatalog(t, s)
	for text, want := range map[string][]events.ProductKey{
		"PHONE":     {"sku:OLD", "80614141123458"},
		"100 creme": {"00042100005264"},
		"%":         {"00042100005264"},
		"04252614":  {"00042100005264"},
		"ホーロー":      {"name:ﾎｰﾛｰ鍋 / L"},
		"P":         {"00042100005264", "sku:OLD", "80614141123458"},
		"tablet":    nil,
	} {
		found, err := s.SearchProducts(t.Context(), text, 10)
		require.NoError(t, err)
		var keys []events.ProductKey
		for _, p := range found {
			keys = append(keys, p.Key)
		}
		require.Equal(t, want, keys, text)
	}
}

func TestAnUnpublishedChangeNeverShows(t *testing.T) {
	ctx := t.Context()
	dir := t.TempDir()
	s := testrig.ReopenStore(t, dir)
	phone := stockedCatalog(t, s)[1]
	expect := func(count int, name string) {
		t.Helper()
		n, err := s.CountProducts(ctx)
		require.NoError(t, err)
		require.Equal(t, count, n)
		var names string
		require.NoError(t, s.DB().QueryRow(`SELECT count(*), (SELECT group_concat(name) FROM products WHERE sku = 'P-1') FROM products`).Scan(&n, &names))
		require.Equal(t, count, n)
		require.Equal(t, name, names)
	}
	stage := func(n int) *store.CatalogChange {
		change, err := s.ChangeCatalog(ctx)
		require.NoError(t, err)
		stored, err := change.Stored(ctx, []int64{phone})
		require.NoError(t, err)
		e := stored[phone]
		e.Name = "Renamed"
		for i := range n {
			_, err = change.Put(ctx, e)
			require.NoError(t, err)
			e = store.Entry{Product: events.Product{SKU: fmt.Sprint(i)}}
		}
		return change
	}

	stage(700)
	expect(4, "Phone")
	_, err := s.ChangeCatalog(ctx)
	require.ErrorIs(t, err, store.ErrCatalogBusy)

	require.NoError(t, s.Close())
	s = testrig.ReopenStore(t, dir)
	_, err = s.AddProducts(ctx, events.Product{SKU: "after the crash"})
	require.NoError(t, err)
	expect(5, "Phone")

	change := stage(301)
	require.NoError(t, change.Publish(ctx))
	expect(305, "Renamed")
	change.Close(context.Background())
	expect(305, "Renamed")
}

func TestTiesOutliveARestart(t *testing.T) {
	dir := t.TempDir()
	s := testrig.ReopenStore(t, dir)
	require.NoError(t, s.SetTies(t.Context(), []store.Tie{{Tag: "E201", Product: "sku:P"}, {Tag: "E202", Product: "sku:P"}}))
	require.NoError(t, s.SetTies(t.Context(), []store.Tie{{Tag: "E202"}}))
	for range 2 {
		require.EqualValues(t, "sku:P", s.TagProduct("E201"))
		require.Empty(t, s.TagProduct("E202"))
		require.EqualValues(t, "80614141123458", s.TagProduct("3074257BF7194E4000001A85"))
		require.NoError(t, s.Close())
		s = testrig.ReopenStore(t, dir)
	}
}
