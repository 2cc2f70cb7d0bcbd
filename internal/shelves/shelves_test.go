package shelves

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/catalog/lookup"
	"shelfd/store"
)

func (s *shop) view() *view {
	current, err := s.exactView(s.t.Context())
	require.NoError(s.t, err)
	return current
}

func TestAnUpdateHasOnlyWhatChanged(t *testing.T) {
	s := stockedShop(t)
	before := s.view()
	first := difference(nil, before)
	require.Equal(t, []string{"s1", "s2"}, first.Order)
	require.Len(t, first.Shelves, 2)
	require.NotNil(t, first.TaskOrder)

	s.archive.SetCurrency("")
	require.Zero(t, difference(before, s.view()), "reading the products again changes nothing")

	s.lift(2, "cover")
	update := difference(before, s.view())
	require.Len(t, update.Shelves, 1)
	require.Equal(t, "Cover for Aster 5", update.Shelves[0].InHand[0].Product.Name)
	require.Equal(t, "Cover for Aster 5", update.Recent[0].Product.Name)
	require.Nil(t, update.Order)
	require.Nil(t, update.Counts)
}

func asJSON(t *testing.T, v *view) string {
	text, err := json.Marshal(difference(nil, v))
	require.NoError(t, err)
	return string(text)
}

func TestFollowingCommitsAgreesWithARestart(t *testing.T) {
	s, random := newShop(t, 3), rand.New(rand.NewPCG(1, 2))
	require.NoError(t, s.SetPlan(t.Context(), "s1", []PlanLine{{phone, Target{Quantity: 3}}}))
	for step := range 300 {
		n, shelf := random.IntN(8), 1+random.IntN(3)
		tag := fmt.Sprint("T", n)
		switch random.IntN(8) {
		case 0:
			s.sell(tag)
		case 1:
			s.pass(missingAfter / 2)
		case 2, 3, 4:
			s.lift(shelf, tag)
		default:
			s.stock(shelf, []events.ProductKey{phone, cover, ""}[n%3], tag)
		}
		followed := asJSON(t, s.view())
		if step%5 != 0 {
			continue
		}
		restarted := *s
		restarted.open(s.archive)
		require.JSONEq(t, asJSON(t, restarted.view()), followed, "step %d", step)
	}
}

func TestARetractedPickUpLeavesTheLatestEvents(t *testing.T) {
	s := stockedShop(t)
	s.announce(events.Event{Kind: events.PickedUp, Tag: "cover", Shelf: "s2"})
	require.Equal(t, events.PickedUp, s.view().recent[0].Kind)
	s.announce(events.Event{Kind: events.Retracted, Tag: "cover", Shelf: "s2"})
	require.Equal(t, events.Appeared, s.view().recent[0].Kind)
}

func TestTheLatestEventsHaveAlertsInTheirPlaceAndNoSummaries(t *testing.T) {
	s := newShop(t, 1)
	s.announce(events.Event{Kind: events.PickedUp, Tag: "A", Shelf: "s1"})
	s.store(events.Changes{Events: []events.Event{{Kind: events.Alert, Query: "q"}}})
	s.announce(events.Event{Kind: events.PutBack, Tag: "A", Shelf: "s1"})
	s.announce(events.Event{Kind: events.Interest, Shelf: "s1", Items: []events.Handled{{Tag: "A"}}})
	s.announce(events.Event{Kind: events.StockCount, Shelf: "s1"})
	for range 2 {
		var kinds []events.Kind
		for _, event := range s.view().recent[:3] {
			kinds = append(kinds, event.Kind)
		}
		require.Equal(t, []events.Kind{events.PutBack, events.Alert, events.PickedUp}, kinds)
		s.open(s.archive)
	}
}

func TestAProductThatNothingListsKeepsItsLastName(t *testing.T) {
	const gtin = "00614141123452"
	s := newShop(t, 1)
	s.stock(1, gtin, "A")
	require.NoError(t, s.archive.Write(t.Context(), func(tx *store.Tx) error {
		return lookup.KeepNames(map[events.ProductKey]lookup.Name{gtin: {Name: "Remote kettle"}}).Exec(tx)
	}))
	found, err := s.Find(t.Context(), "KETTLE")
	require.NoError(t, err)
	require.Len(t, found, 1)
}

func TestTheCataloguesChangesReachTheShelves(t *testing.T) {
	s := newShop(t, 1)
	s.stock(1, "sku:kettle", "A")
	line := func() Label { return s.firstShelf().Stock[0].Product }
	require.Empty(t, line().Name)
	ids, err := s.archive.AddProducts(t.Context(), events.Product{SKU: "kettle", Name: "Kettle"})
	require.NoError(t, err)
	require.Equal(t, "Kettle", line().Name)
	require.NoError(t, s.archive.SetPicture(t.Context(), ids[0], store.Picture{MediaType: "image/png", Bytes: []byte("x")}))
	require.NotEmpty(t, line().Picture)
	require.NoError(t, s.archive.DeleteProduct(t.Context(), ids[0]))
	require.Empty(t, line().Name)
}

func TestFindSaysWhereAProductIs(t *testing.T) {
	s := newShop(t, 2)
	s.stock(2, cover, "AB01", "AB02")
	s.lift(2, "AB01")
	find := func(text string) []Found {
		found, err := s.Find(t.Context(), text)
		require.NoError(t, err)
		return found
	}
	found := find("aster")
	require.Len(t, found, 2)
	require.Equal(t, []Place{{Shelf: ShelfName{"s2", "Shelf 2"}, Known: true, Quantity: 1, InHand: 1}}, found[0].Places)
	require.Empty(t, found[1].Places)
	require.Equal(t, cover, find("ab02")[0].Product.Key)
	require.Empty(t, find(`"%`))

	whereabouts, err := s.Locate(t.Context(), cover)
	require.NoError(t, err)
	require.Len(t, whereabouts.Items, 2)
	require.Equal(t, events.ItemInHand, whereabouts.Items[0].State)
}

// BenchmarkLargeStore has 10,000 items of 2,000 products on 200 planned shelves.
func BenchmarkLargeStore(b *testing.B) {
	s := newShop(b, 200)
	var products []events.Product
	for shelf := 1; shelf <= 200; shelf++ {
		var tags []string
		for i := range 50 {
			sku := fmt.Sprint(shelf, "-", i/5)
			tags = append(tags, fmt.Sprint(shelf, "/", i))
			if s.keys[tags[i]] = events.SKUKey(sku); i%5 == 0 {
				products = append(products, events.Product{SKU: sku, Name: "Product " + sku, Category: fmt.Sprint(shelf / 10)})
			}
		}
		s.put(shelf, tags...)
	}
	_, err := s.archive.AddProducts(b.Context(), products...)
	require.NoError(b, err)
	for _, shelf := range s.shelves {
		require.NoError(b, s.TakePlan(b.Context(), shelf.ID))
	}
	afterAnEvent := func(look func()) func(*testing.B) {
		return func(b *testing.B) {
			for i := 0; b.Loop(); i++ {
				b.StopTimer()
				s.say([]events.ReadKind{events.ReadAbsent, events.ReadPresent}[i%2], 7, []string{"7/0"})
				b.StartTimer()
				look()
			}
		}
	}
	last := s.view()
	b.Run("dashboard", afterAnEvent(func() {
		current := s.view()
		difference(last, current)
		last = current
	}))
	b.Run("kiosk", afterAnEvent(func() { s.scene(everywhere) }))
	b.Run("start", afterAnEvent(func() {
		s.open(s.archive)
		difference(nil, s.view())
	}))
}
