package store_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/store"
)

func TestTheIndexFindsWhatReadingEveryProductDoes(t *testing.T) {
	ctx := t.Context()
	s := testrig.OpenStore(t)
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "b", "or", "not", "0", "醤", "油", "я", "🍵", `"`, "*", "-", "(", ":", "_", "\x01", " "}
	text := func(most int) (text string) {
		for range 1 + random.IntN(most) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	check := func() {
		t.Helper()
		all, err := s.Entries(ctx, "", 0, 10_000)
		require.NoError(t, err)
		for range 60 {
			query := text(4)
			after := random.Int64N(100)
			want := []store.Entry{}
			for _, e := range all {
				if e.ID > after && len(want) < 20 && holdsEveryWord(e.Name, query) {
					want = append(want, e)
				}
			}
			got, err := s.Entries(ctx, query, after, 20)
			require.NoError(t, err, query)
			require.Equal(t, want, got, query)
		}
	}

	var ids []int64
	for _, publish := range []bool{true, false, true} {
		change, err := s.ChangeCatalog(ctx)
		require.NoError(t, err)
		stored, err := change.Stored(ctx, ids)
		require.NoError(t, err)
		for i := range 350 {
			var e store.Entry
			if i < len(ids) {
				e = stored[ids[i]]
			}
			if e.Name == "" || i%2 == 0 {
				e.Name = text(12)
			}
			id, err := change.Put(ctx, e)
			require.NoError(t, err)
			if len(stored) == 0 && i < 150 {
				ids = append(ids, id)
			}
		}
		check()
		if publish {
			require.NoError(t, change.Publish(ctx))
			check()
		}
		change.Close(ctx)
		check()
	}
	require.NoError(t, s.DeleteProduct(ctx, ids[120]))
	check()

	var indexed int
	require.NoError(t, s.DB().QueryRow(`SELECT count(*) FROM catalog_search`).Scan(&indexed))
	require.Equal(t, 350+200-1, indexed)
	require.NoError(t, s.Verify(ctx))
}

func holdsEveryWord(name, query string) bool {
	for word := range strings.FieldsSeq(query) {
		if !strings.Contains(name, word) {
			return false
		}
	}
	return true
}

func BenchmarkSearch(b *testing.B) {
	s := testrig.OpenStore(b)
	random := rand.New(rand.NewPCG(1, 2))
	words := strings.Fields("green black tea coffee organic cotton shirt kettle steel small large 醤油 味噌")
	products := make([]events.Product, 100_000)
	for i := range products {
		products[i] = events.Product{
			Name: words[random.IntN(len(words))] + " " + words[random.IntN(len(words))],
			SKU:  fmt.Sprintf("P-%07d", i),
			GTIN: fmt.Sprintf("049%011d", random.Int64N(1e11)),
		}
	}
	_, err := s.AddProducts(b.Context(), products...)
	require.NoError(b, err)
	for _, text := range []string{"e", "砂糖", "teapot", "green tea kettle", products[len(products)-1].GTIN, "00000000"} {
		b.Run(text, func(b *testing.B) {
			for b.Loop() {
				_, err := s.Entries(b.Context(), text, 0, 50)
				require.NoError(b, err)
			}
		})
	}
}
