package stock

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/sales"
)

// largeShop has 250,000 items of 25,000 products, and 10,000 receipts since its book. It gives a file of all the tags.
func largeShop(b *testing.B) (s *shop, file string) {
	const productCount, each, receiptCount = 25_000, 10, 10_000
	var products []events.Product
	var items []events.Item
	var tags []string
	book := map[int]int64{}
	for n := 1; n <= productCount; n++ {
		products = append(products, events.Product{Name: fmt.Sprint("Shoe ", n), SKU: fmt.Sprint("S", n), Price: "49.90"})
		book[n] = each + 1
		for serial := range each {
			tags = append(tags, tagOf(n, serial))
			items = append(items, events.Item{
				Tag: tagOf(n, serial), Product: events.ProductKey(gtinOf(n)), Shelf: []string{"floor", "back"}[serial%2], State: events.ItemOnShelf,
			})
		}
	}
	s = newShopOf(b, products)
	s.book(book)
	for some := range slices.Chunk(items, 10_000) {
		s.commit(events.State{Items: some})
	}
	var receipts []sales.Receipt
	for n := range receiptCount {
		line := sales.Line{Ref: catalog.Ref{GTIN: gtinOf(n + 1)}}
		receipts = append(receipts, sales.Receipt{ID: fmt.Sprint(n), Time: time.Now(), Lines: []sales.Line{line}})
	}
	_, err := s.till.Hear(b.Context(), receipts...)
	require.NoError(b, err)
	return s, strings.Join(tags, "\n")
}

func BenchmarkLargeShop(b *testing.B) {
	s, file := largeShop(b)
	ctx := b.Context()
	load := func(count int64) {
		_, err := s.takeFile(ctx, count, fileOf(file), Batch{})
		require.NoError(b, err)
	}
	run := func(name string, work func()) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				work()
			}
		})
	}
	run("first look", func() {
		s.products.known = nil
		s.look(live)
	})
	run("look", func() { require.EqualValues(b, 250_000, s.look(live).Counted.Units) })
	run("file", func() {
		count := s.begin(true)
		load(count)
		require.NoError(b, s.discard(ctx, count, true))
	})
	count := s.begin(true)
	load(count)
	run("look at the count", func() { require.EqualValues(b, -15_000, s.look(count).Statuses[Short].Units) })
	run("scan", func() { s.scan(count, codes("S1")) })
	require.NoError(b, s.discard(ctx, count, true))
	b.Run("approve", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			count := s.begin(true)
			load(count)
			b.StartTimer()
			_, err := s.approve(ctx, count, Approval{}, "manager")
			require.NoError(b, err)
		}
	})
}
