package shelves

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
)

func everywhere(string) bool { return true }

func (s *shop) scene(sees func(string) bool) Scene {
	scene, err := s.Scene(s.t.Context(), Audience{sees, sees})
	require.NoError(s.t, err)
	return scene
}

func (s *shop) held() (names []string) {
	for _, p := range s.scene(everywhere).Held {
		names = append(names, p.Name)
	}
	return names
}

func offered(offers []Offer) (names []string) {
	for _, o := range offers {
		names = append(names, o.Product.Name)
	}
	return names
}

func stockedShop(t *testing.T) *shop {
	s := newShop(t, 2)
	s.stock(1, phone, "phone1", "phone2")
	s.stock(1, tablet, "tablet")
	s.stock(2, cover, "cover")
	s.stock(2, charger, "charger")
	return s
}

func TestTheKioskComparesTheLatestThreeProducts(t *testing.T) {
	s := stockedShop(t)
	require.Len(t, s.scene(everywhere).Featured, 4)
	s.lift(1, "phone1", "phone2")
	require.Equal(t, []string{"Aster 5"}, s.held())
	s.lift(1, "tablet")
	s.lift(2, "cover")
	s.lift(2, "charger")
	require.Equal(t, []string{"Slate", "Cover for Aster 5", "Charger"}, s.held())
}

func TestTheKioskSuggestsRelatedProductsThatAreInStock(t *testing.T) {
	s := stockedShop(t)
	s.lift(1, "phone1")
	require.ElementsMatch(t, []string{"Slate", "Cover for Aster 5"}, offered(s.scene(everywhere).Suggested))
	s.lift(2, "cover")
	s.sell("cover")
	require.Equal(t, []string{"Slate"}, offered(s.scene(everywhere).Suggested))
}

func TestAKioskLearnsNothingOfOtherShelves(t *testing.T) {
	s := stockedShop(t)
	first := func(shelf string) bool { return shelf == "s1" }
	s.lift(2, "charger")
	require.Empty(t, s.scene(first).Held)
	require.Equal(t, []string{"Aster 5", "Slate"}, offered(s.scene(first).Featured))
	s.lift(1, "phone1")
	require.Equal(t, []string{"Slate"}, offered(s.scene(first).Suggested))
}

func TestTheKioskShowsNoStaleItem(t *testing.T) {
	for name, happen := range map[string]func(*shop){
		"put back":    func(s *shop) { s.put(1, "phone1") },
		"sold":        func(s *shop) { s.sell("phone1") },
		"carried off": func(s *shop) { s.pass(heldShownFor) },
		"restocking":  func(s *shop) { require.NoError(s.t, s.Restock(s.t.Context(), "s1", time.Hour)) },
		"reader lost": func(s *shop) {
			s.hear(events.Read{Kind: events.ReadLost})
			s.pass(15 * time.Second)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := stockedShop(t)
			s.lift(1, "phone1")
			require.NotEmpty(t, s.held())
			happen(s)
			require.Empty(t, s.held())
		})
	}
}

func TestATapIsShownForAWhile(t *testing.T) {
	s := stockedShop(t)
	s.announce(events.Event{Kind: events.Scanned, Tag: "card", Shelf: "s1", Product: charger.Product()})
	require.Equal(t, []string{"Charger"}, s.held())
	s.pass(tapShownFor)
	require.Empty(t, s.held())
}

func TestAPreviewIsShownUntilItShouldHaveBeenStored(t *testing.T) {
	s := stockedShop(t)
	preview := func(kind events.Kind, tag string) {
		s.pass(time.Millisecond)
		s.Preview([]events.Event{{Kind: kind, Tag: tag, Shelf: "s1", Time: events.Time{Time: s.moment.Wall}}})
	}
	s.lift(1, "tablet")
	preview(events.PickedUp, "phone1")
	preview(events.PutBack, "tablet")
	require.Equal(t, []string{"Aster 5"}, s.held())
	s.pass(2 * previewShownFor)
	require.Equal(t, []string{"Slate"}, s.held())
}

func TestShoppersSeeNoTradeDetails(t *testing.T) {
	attributes := map[string]string{}
	for _, name := range []string{
		"colour", "screen_size", "battery life", "素材", "spec: grind",
		"cost per item", "supplier", "ek", "shipping_weight", "supplier model", "仕入サイズ", "buyer's remarks",
	} {
		attributes[name] = "x"
	}
	shown := forShoppers(&product{Attributes: attributes}).Attributes
	require.ElementsMatch(t, []string{"colour", "screen_size", "battery life", "素材", "grind"}, slices.Collect(maps.Keys(shown)))

	s := stockedShop(t)
	require.Empty(t, s.scene(everywhere).Featured[0].Product.Attributes)
	s.lift(1, "phone1")
	require.Equal(t, map[string]string{"colour": "Blue"}, s.scene(everywhere).Held[0].Attributes)
}

func TestABarcodeWithNoNameIsShownOnlyAlone(t *testing.T) {
	s := stockedShop(t)
	s.stock(1, "", "blank")
	s.stock(1, "00614141123452", "unlisted")
	s.lift(1, "blank")
	require.Empty(t, s.held())
	s.lift(1, "unlisted")
	require.Equal(t, "00614141123452", s.scene(everywhere).Held[0].GTIN)
	s.lift(1, "tablet")
	require.Equal(t, []string{"Slate"}, s.held())
}

func TestTheFirstPickUpAfterARestartShowsAtOnce(t *testing.T) {
	s := stockedShop(t)
	saved, err := s.archive.State(t.Context())
	require.NoError(t, err)
	settings := events.Settings{
		Readers: []events.Reader{{Name: "r"}},
		Shelves: []events.Shelf{{ID: "s1", Antennas: []string{"r/1"}}, {ID: "s2", Antennas: []string{"r/2"}}},
	}
	s.detector = events.NewDetector(s.moment, settings, saved)
	s.open(s.archive)
	require.Empty(t, s.held())
	s.lift(1, "phone1")
	require.Equal(t, []string{"Aster 5"}, s.held())
}
