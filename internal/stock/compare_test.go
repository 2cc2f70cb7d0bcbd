package stock

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/sales"
	"shelfd/store"
)

func TestTheBookMovesWithTheReceiptsThatStand(t *testing.T) {
	s := newShop(t)
	s.book(map[int]int64{sock: 20})
	s.sell("SOCK", 5, time.Now().Add(-2*time.Hour))
	s.expect(live, "SOCK uncounted 20 -")
	first := s.sell("SOCK", 3, time.Time{})
	s.sell("SOCK", -1, time.Now().Add(-time.Minute))
	s.expect(live, "SOCK uncounted 18 -")

	_, err := s.till.Take(t.Context(), sales.Receipt{ID: first, Cancelled: true})
	require.NoError(t, err)
	s.expect(live, "SOCK uncounted 21 -")
	_, err = s.till.Take(t.Context(), sales.Receipt{ID: "by tag", Lines: []sales.Line{{Tag: tagOf(sock, 7)}}})
	require.NoError(t, err)
	s.expect(live, "SOCK uncounted 20 -")

	report, err := s.till.Import(t.Context(), sales.Request{Request: fileOf("Transaction ID,SKU,Qty\nT1,SOCK,4\n")})
	require.NoError(t, err)
	s.expect(live, "SOCK uncounted 16 -")
	_, err = s.till.Undo(t.Context(), report.Import)
	require.NoError(t, err)
	s.expect(live, "SOCK uncounted 20 -")
}

func TestTotalsKeepApartWhatNobodyHasCounted(t *testing.T) {
	s := newShop(t)
	s.book(map[int]int64{boot: 5, sock: 1, lace: 30})
	s.put("floor", events.ItemOnShelf, boot, 1, 2)
	s.put("floor", events.ItemInHand, boot, 3)
	s.put("floor", events.ItemMissing, boot, 4)
	s.put("window", events.ItemOnShelf, boot, 5)
	s.put("back", events.ItemOnShelf, sock, 1, 2)
	s.commit(events.State{Items: []events.Item{{Tag: "E200", Shelf: "floor", State: events.ItemOnShelf}}})

	s.expect(live, "BOOT short 5 3", "SOCK over 1 2", "LACE uncounted 30 -")
	whole := s.look(live)
	require.Equal(t, Total{2, 6, "404.5"}, whole.Book)
	require.Equal(t, Total{2, 5, "249"}, whole.Counted)
	require.Equal(t, Total{1, -2, "-160"}, whole.Statuses[Short])
	require.Equal(t, Total{1, 30, "33"}, whole.Statuses[Uncounted])
	require.EqualValues(t, 1, whole.Nameless)
	require.Equal(t, []string{gtinOf(boot), "BOOT", "Boot", "", "short", "5", "3", "-2", "80.00", "-160.00", "EUR"}, whole.rows()[1])
	require.Equal(t, []string{gtinOf(lace), "LACE", "Lace", "", "uncounted", "30", "", "", "1.10", "", "EUR"}, whole.rows()[3])
}

func TestDoubtIsNeverALoss(t *testing.T) {
	key := events.ProductKey(gtinOf(boot))
	for name, doubt := range map[string]func(*shop){
		"an unknown shelf": func(s *shop) { s.setBack(events.ShelfState{}) },
		"unconfirmed stock": func(s *shop) {
			s.setBack(events.ShelfState{Known: true, Unconfirmed: map[events.ProductKey]int{key: 1}})
		},
		"a scale that cannot count": func(s *shop) { s.commit(events.State{Scales: []events.Scale{{Shelf: "floor", Product: key}}}) },
		"an item with staff": func(s *shop) {
			s.commit(events.State{Items: []events.Item{{
				Tag: tagOf(boot, 1), Product: key, Shelf: "back", State: events.ItemInHand, Detail: json.RawMessage(`{"restocking":true}`),
			}}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.book(map[int]int64{boot: 4})
			s.put("back", events.ItemOnShelf, boot, 1, 2)
			doubt(s)
			s.expect(live, "BOOT unsure 4 -")
			require.Zero(t, s.look(live).Statuses[Short].Units)

			count := s.begin(true)
			s.scan(count, total("BOOT", 3))
			s.expect(count, "BOOT short 4 3")
		})
	}
}

func TestAHandheldSettlesAnUnknownShelf(t *testing.T) {
	s := newShop(t)
	s.book(map[int]int64{boot: 3, sock: 2})
	s.put("back", events.ItemOnShelf, boot, 1, 2)
	s.put("floor", events.ItemOnShelf, sock, 1)
	s.setBack(events.ShelfState{})
	count := s.begin(true)
	s.scan(count, codes(tagOf(boot, 1)))
	s.expect(count, "BOOT unsure 3 -", "SOCK unsure 2 -")
	s.scan(count, codes(tagOf(boot, 2)))
	s.expect(count, "BOOT short 3 2", "SOCK unsure 2 -")
}

func TestATagCountsOnce(t *testing.T) {
	for _, readers := range []bool{true, false} {
		s := newShop(t)
		s.book(map[int]int64{boot: 5})
		s.put("floor", events.ItemOnShelf, boot, 1, 2)
		s.put("floor", events.ItemMissing, boot, 3)
		s.put("window", events.ItemOnShelf, boot, 9)
		count := s.begin(readers)
		s.scan(count, codes(tagOf(boot, 1), tagOf(boot, 2), tagOf(boot, 3), tagOf(boot, 4), tagOf(boot, 4), tagOf(boot, 9)))
		s.scan(count, codes(tagOf(boot, 4), tagOf(boot, 5)))
		s.expect(count, "BOOT matches 5 5")
		s.put("back", events.ItemOnShelf, boot, 5)
		s.expect(count, "BOOT matches 5 5")
		s.put("floor", events.ItemMissing, boot, 1)
		s.expect(count, "BOOT short 5 4")
	}
}

func TestSalesDuringACountMakeNoDifference(t *testing.T) {
	for _, readers := range []bool{true, false} {
		s := newShop(t)
		s.book(map[int]int64{boot: 4, sock: 10, lace: 6})
		s.put("floor", events.ItemOnShelf, boot, 1, 2)
		count := s.begin(readers)
		s.sell("SOCK", 1, moment())
		s.scan(count, codes(tagOf(boot, 1), tagOf(boot, 2), tagOf(boot, 3), "BOOT"))
		s.scan(count, some("SOCK", 9))
		s.scan(count, total("LACE", 6))

		s.sell("BOOT", 1, moment())
		s.put("floor", events.ItemSold, boot, 1)
		s.expect(count, "BOOT matches 3 3", "LACE matches 6 6", "SOCK matches 9 9")
		s.sell("BOOT", 1, moment())
		s.sell("SOCK", 2, moment())
		s.sell("LACE", -1, moment())
		s.expect(count, "BOOT matches 2 2", "LACE matches 7 7", "SOCK matches 7 7")
	}
}

func TestACountFollowsAProductWhoseCodesChange(t *testing.T) {
	s := newShop(t)
	s.book(map[int]int64{sock: 10})
	s.sell("SOCK", 1, moment())
	count := s.begin(true)
	s.scan(count, some("SOCK", 8))
	_, err := s.archive.EditProduct(t.Context(), s.ids[sock-1], func(e *store.Entry) error {
		e.GTIN = gtinOf(77)
		e.SKU = "WOOL"
		return nil
	})
	require.NoError(t, err)
	s.expect(count, "WOOL short 9 8")
}
