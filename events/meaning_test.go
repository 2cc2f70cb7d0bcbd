package events

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// tagged has the tags on r/1 of an on-change reader, and lets them go missing after a minute.
func tagged(t *testing.T, tags ...string) *store {
	s := newStore(t, Settings{MissingAfter: time.Minute, VisitGap: 5 * second, Readers: []Reader{{Name: "r"}}})
	s.present(1, tags...)
	s.wait(10 * second)
	s.log = nil
	return s
}

func lineOf(sku string, quantity int) SaleLine {
	return SaleLine{Products: []ProductKey{SKUKey(sku)}, Quantity: quantity}
}

func TestASaleClaimsAnItemOffItsShelf(t *testing.T) {
	s := tagged(t, "A1", "A2", "A3", "B1")
	s.absent(1, "A2", "B1")
	s.sell("r-1", lineOf("A", 3))
	require.Equal(t, "r-1", s.take(Sold)[0].Sale)
	s.wait(2 * time.Minute)
	s.expect("picked_up A2", "picked_up B1", "sold A2", "sold 2", "missing B1")
	s.restart(time.Hour)
	s.sell("r-2", lineOf("B", 1))
	s.expect("sold B1")
}

func TestAnOldReceiptClaimsNoItemLiftedSince(t *testing.T) {
	s := tagged(t, "A1")
	s.absent(1, "A1")
	s.Sell(s.clock, Sale{ID: "r-1", Time: s.clock.Wall.Add(-time.Hour), Lines: []SaleLine{lineOf("A", 1)}})
	s.commit()
	s.expect("picked_up A1", "sold 1")
}

func TestASaleThatClaimedTheWrongItemIsCorrected(t *testing.T) {
	s := tagged(t, "A1", "A2")
	s.absent(1, "A1", "A2")
	s.sell("r-1", lineOf("A", 1))
	s.present(1, "A1")
	s.wait(2 * time.Minute)
	require.Equal(t, "r-1", s.take(Returned)[0].Sale)
	s.expect("picked_up A1", "picked_up A2", "sold A1", "returned A1?", "sold A2?", "appeared A1")
}

func TestReturns(t *testing.T) {
	s := tagged(t, "A1", "B1")
	s.sell("r-1", SaleLine{Tag: "A1"})
	s.sell("r-2", SaleLine{Tag: "B1"})
	s.sell("r-3", lineOf("A", -2))
	s.expect("sold A1", "sold B1", "returned A1", "returned 1")
	s.present(1, "A1", "B1")
	require.Empty(t, s.take(Returned)[0].Sale)
	s.expect("appeared A1", "returned B1?", "appeared B1")
}

func TestAnItemSoldWhileStillReadDoesNotReturn(t *testing.T) {
	s, tags := stocked(t, LifeBeat, 3)
	s.sell("r-1", SaleLine{Tag: "A0"})
	s.wait(30 * second)
	s.hide(20*time.Minute, tags[0])
	s.expect("sold A0")
}

func TestMissingSurvivesARestartAndIsForgottenInTheEnd(t *testing.T) {
	s := tagged(t, "A1", "A2")
	s.absent(1, "A1", "A2")
	s.wait(20 * second)
	s.restart(20 * second)
	s.say(Read{Kind: ReadAlive})
	s.wait(55 * second)
	s.expect("picked_up A1", "picked_up A2")
	s.wait(10 * second)
	require.Len(t, s.take(Missing), 2)
	s.present(2, "A1")
	require.Len(t, s.take(Moved), 1)
	s.skip(forgetAfter)
	s.wait(second)
	require.Len(t, s.saved.items, 1)
}

func TestNothingGoesMissingWhileItsShelfIsBlind(t *testing.T) {
	s, tags := stocked(t, LifeNone, 8)
	silence(tags[0])
	s.wait(10 * second)
	s.say(Read{Kind: ReadLost})
	s.hide(11*time.Minute, tags...)
	s.wait(time.Minute)
	s.expect("picked_up A0", "reader_down r", "reader_up r", "put_back A0?")
}

func TestAVisitBecomesInterest(t *testing.T) {
	s := tagged(t, "A1", "B1", "C1")
	s.absent(1, "A1", "B1")
	s.wait(2 * second)
	s.present(2, "B1")
	s.restart(0)
	s.wait(8 * second)
	s.sell("r-1", lineOf("A", 1))
	s.wait(4 * second)
	require.Empty(t, s.take(Interest))
	s.wait(time.Minute)
	require.Len(t, s.take(Interest), 1)
	require.Equal(t, []Handled{
		{Tag: "A1", Product: SKUKey("A").Product(), HeldMS: 10_000, Outcome: Sold},
		{Tag: "B1", Product: SKUKey("B").Product(), HeldMS: 2000, Outcome: Moved},
	}, s.take(Interest)[0].Items)
}

func TestRestockingIsMarkedAndIsNoInterest(t *testing.T) {
	s := tagged(t, "A1")
	s.present(2, "B1")
	s.SetRestocking(s.clock, "", 30*second)
	s.SetRestocking(s.clock, "r/2", 0)
	s.commit()
	s.restart(10 * second)
	require.Equal(t, []bool{true, false}, []bool{s.Shelves()[0].Restocking, s.Shelves()[1].Restocking})
	s.absent(1, "A1")
	s.wait(25 * second)
	s.present(1, "A1")
	s.wait(time.Minute)
	require.True(t, s.take(PickedUp)[0].Restocking && s.take(PutBack)[0].Restocking)
	require.Empty(t, s.take(Interest))
	require.False(t, s.Shelves()[0].Restocking)
}

func TestStockIsCountedOnChangeAtABoundedRate(t *testing.T) {
	s := tagged(t, "B1")
	for i := range 200 {
		s.present(1, fmt.Sprint("A", i))
		s.wait(100 * milli)
	}
	s.restart(0) // before the last count is out
	s.wait(time.Minute)
	counts := s.take(StockCount)
	require.Len(t, counts, 5)
	require.Equal(t, []Count{{SKUKey("A").Product(), 200}, {SKUKey("B").Product(), 1}}, counts[4].Counts)
}

func TestItemsFollowTheirAntennaAndLeaveWithTheirReader(t *testing.T) {
	s := tagged(t, "A1", "A2")
	s.configure(func(c *Settings) { c.Shelves = []Shelf{{ID: "phones", Antennas: []string{"r/1"}}} })
	s.wait(10 * second)
	counts := s.take(StockCount)
	require.Equal(t, []Count{}, counts[0].Counts)
	require.Equal(t, "phones", counts[1].Shelf)
	require.Equal(t, "phones", s.saved.items["A1"].Shelf)
	require.Len(t, s.Shelves(), 1)

	s.configure(func(c *Settings) { c.Readers = nil })
	s.say(Read{Kind: ReadLost})
	s.wait(10 * second)
	s.expect()
	require.Empty(t, s.saved.items)
	require.Empty(t, s.saved.memos)
	require.Empty(t, s.Readers())
}

func TestRekeyRecountsTheShelf(t *testing.T) {
	s := tagged(t, "A1")
	s.configure(func(c *Settings) { c.KeyOf = func(string) ProductKey { return "" } })
	s.Rekey(s.clock)
	s.wait(2 * second)
	require.Equal(t, []Count{{&Product{}, 1}}, s.take(StockCount)[0].Counts)
	require.Empty(t, s.saved.items["A1"].Product)
}

func TestSharedAttributes(t *testing.T) {
	a := Product{Brand: "Acme", Category: "Phones", Price: "499.00", Currency: "USD", Attributes: map[string]string{"colour": "Red", "size": "S"}}
	b := Product{Brand: "ACME", Category: "Cases", Price: "600", SalePrice: "200", Currency: "USD", Attributes: map[string]string{"colour": "red"}}
	require.Equal(t, map[string]string{"brand": "Acme", "colour": "Red", "price_band": "200-500 USD"}, SharedAttributes([]Product{a, b}))
	require.Equal(t, map[string]string{}, SharedAttributes([]Product{a, {}}))
	require.Equal(t, map[string]string{}, SharedAttributes(nil))
}
