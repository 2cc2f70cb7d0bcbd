package store

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func TestStockCountsComeBackWholeFromAFractionOfTheSpace(t *testing.T) {
	ctx := t.Context()
	s, err := Open(t.TempDir(), Options{})
	require.NoError(t, err)
	defer s.Close()
	random := rand.New(rand.NewPCG(1, 2))
	newLine := func() events.Count {
		name := fmt.Sprintf(`緑茶 <%d> "quantity":1},{"product": \ é`, random.IntN(1e6))
		return events.Count{Product: &events.Product{Name: name, Attributes: map[string]string{"quantity": "6"}}, Quantity: 5}
	}
	shelves := make([][]events.Count, 3)
	for i, products := range []int{2, 100, 100} {
		for range products {
			shelves[i] = append(shelves[i], newLine())
		}
	}
	var want []string
	wantBytes := 0
	for range 100 {
		var batch []events.Event
		for range 1 + random.IntN(5) {
			shelf := random.IntN(len(shelves))
			lines := slices.Clone(shelves[shelf])
			switch at := random.IntN(len(lines)); random.IntN(10) {
			case 0:
				lines = slices.Insert(lines, at, newLine())
			case 1:
				lines = append(slices.Delete(lines, at, at+1), newLine())
			default:
				lines[at].Quantity = 1 + random.IntN(12)
			}
			shelves[shelf] = lines
			batch = append(batch, events.Event{Kind: events.StockCount, Shelf: fmt.Sprint(shelf), Counts: lines})
		}
		require.NoError(t, s.Write(ctx, func(tx *Tx) error { return tx.Append(batch) }))
		for _, event := range batch {
			body, err := json.Marshal(event)
			require.NoError(t, err)
			want = append(want, string(body))
			wantBytes += len(body)
		}
	}
	number := func(query string) (n int) {
		require.NoError(t, s.DB().QueryRowContext(ctx, query).Scan(&n))
		return n
	}
	requireWhole := func(after int) {
		records, err := s.After(ctx, int64(after), len(want))
		require.NoError(t, err)
		require.Len(t, records, len(want)-after)
		for _, record := range records {
			require.Equal(t, want[record.Seq-1], string(record.Body))
		}
	}
	requireWhole(0)
	require.Equal(t, wantBytes, number(`SELECT sum(octet_length(body)) FROM events`))
	require.Less(t, number(`SELECT sum(octet_length(body)) + (SELECT sum(length(body)) FROM count_bases) FROM log`), wantBytes/5)

	for _, through := range []int{len(want) / 2, len(want) - 1} {
		_, err = s.Prune(ctx, int64(through))
		require.NoError(t, err)
		requireWhole(through)
	}
	require.LessOrEqual(t, number(`SELECT count(*) FROM count_bases`), len(shelves)+1, "replaced bases go with their events")
}
