package shelves

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/store"
)

func everywhere(string) bool { return true }

func (s *shop) scene(sees func(string) bool) Scene {
	screen := &kiosk{service: s.Service, audience: Audience{Watches: sees, Sees: sees}}
	scene, err := screen.look(s.t.Context())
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
		"carried off": func(s *shop) { s.pass(config.DefaultKioskHold) },
		"restocking":  func(s *shop) { require.NoError(s.t, s.Restock(s.t.Context(), "", "s1", time.Hour)) },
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

func TestTheStoreSetsHowLongAHeldItemIsShown(t *testing.T) {
	s := stockedShop(t)
	store := config.Store{KioskHold: config.Duration{Duration: 5 * time.Minute}}
	s.Apply(config.Config{Store: store, Lists: config.Lists{Shelves: s.shelves}})
	s.lift(1, "phone1")
	s.pass(4 * time.Minute)
	require.NotEmpty(t, s.held())
	s.pass(time.Minute)
	require.Empty(t, s.held())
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
		s.model.Preview([]events.Event{{Kind: kind, Tag: tag, Shelf: "s1", Time: events.Time{Time: s.moment.Wall}}})
	}
	s.lift(1, "tablet")
	preview(events.PickedUp, "phone1")
	preview(events.PutBack, "tablet")
	require.Equal(t, []string{"Aster 5"}, s.held())
	s.pass(2 * previewShownFor)
	require.Equal(t, []string{"Slate"}, s.held())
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

func TestAKioskIsShownAllThatARemoteSourceSays(t *testing.T) {
	const gtin = "00614141123452"
	source := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"name": "Kettle", "description": "Boils fast.", "colour": "Red", "cost": "4"}`)
	}))
	defer source.Close()
	s := newShop(t, 1)
	s.joiner.Apply(config.Config{Lists: config.Lists{Sources: []config.Source{{
		Name: "erp", URL: config.URL(source.URL + "/{gtin}"), LookupTimeout: config.Duration{Duration: testrig.Patience},
	}}}})
	defer s.joiner.Close()
	s.stock(1, gtin, "A")
	s.lift(1, "A")
	require.Empty(t, s.firstShelf().Stock[0].Product.Name)

	// The answer comes after the event was stored.
	s.joiner.Join(time.Now(), []events.Event{{Product: events.ProductKey(gtin).Product()}})()
	held := s.scene(everywhere).Held[0]
	require.Equal(t, "Boils fast.", held.Description)
	require.Equal(t, map[string]string{"colour": "Red"}, held.Attributes)
	require.Equal(t, "Kettle", s.firstShelf().Stock[0].Product.Name)
}

func TestNoScreenWaitsForAFlush(t *testing.T) {
	s := stockedShop(t)
	s.store(events.Changes{Events: []events.Event{{Kind: events.Alert, Query: "q"}}})
	s.lift(1, "phone1")
	stuck := make(chan struct{})
	release := make(chan struct{})
	var writers errgroup.Group
	writers.Go(func() error {
		return s.archive.Write(t.Context(), func(*store.Tx) error {
			close(stuck)
			<-release
			return nil
		})
	})
	<-stuck
	writers.Go(func() error { return s.Dismiss(t.Context(), Dismissal{Kind: Alert}) })
	writers.Go(func() error { return s.SetPlan(t.Context(), "s2", nil) })
	bothWait := func() bool { return isHeld(&s.alerts.saving) && isHeld(&s.writing) }
	require.Eventually(t, bothWait, testrig.Patience, time.Millisecond)

	require.Equal(t, []string{"Aster 5"}, s.held())
	require.Equal(t, []string{"alert q"}, s.tasks(), "it is not acknowledged until that is on disk")
	close(release)
	require.NoError(t, writers.Wait())
	require.Empty(t, s.tasks())
}

func isHeld(mutex *sync.Mutex) bool {
	free := mutex.TryLock()
	if free {
		mutex.Unlock()
	}
	return !free
}

func TestAPickUpIsShownWhileAViewIsBeingBuilt(t *testing.T) {
	s := stockedShop(t)
	require.Empty(t, s.held())
	s.views.mutex.Lock()
	defer s.views.mutex.Unlock()
	s.lift(1, "phone1")
	require.Equal(t, []string{"Aster 5"}, s.held())
}
