package demo

import (
	"encoding/xml"
	"net"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/demo/shop"
)

func pastShop(t *testing.T, end time.Time) (*shop.Shop, events.Changes) {
	t.Helper()
	s, err := shop.New()
	require.NoError(t, err)
	var readers []config.Reader
	for _, name := range []string{frontReader, wallReader, audioReader, scaleReader} {
		readers = append(readers, config.Reader{Name: name, Profile: "any"})
	}
	c, err := configure(s, t.TempDir(), DefaultListen, readers, "http://127.0.0.1/unused")
	require.NoError(t, err)
	return s, playHistory(s, c, end)
}

func TestHistoryIsLegalAtAnyHour(t *testing.T) {
	zone, err := time.LoadLocation("America/New_York")
	require.NoError(t, err)
	for _, hour := range []int{0, 8, 9, 13, 18, 21} {
		// These two weeks hold a change to summer time.
		end := time.Date(2026, time.March, 12+hour%7, hour, 50, 0, 0, zone)
		s, history := pastShop(t, end)
		requireLegal(t, history.Events)
		require.True(t, slices.IsSortedFunc(history.Events, func(a, b events.Event) int { return a.Time.Compare(b.Time.Time) }))
		require.WithinRange(t, history.Events[len(history.Events)-1].Time.Time, end.Add(-time.Hour), end)
		require.WithinDuration(t, end.AddDate(0, 0, -historyDays), history.Events[0].Time.Time, 24*time.Hour)
		require.Less(t, len(history.Events), 8000)
		kinds := map[events.Kind]int{}
		for _, event := range history.Events {
			kinds[event.Kind]++
		}
		for _, kind := range []events.Kind{events.PutBack, events.Sold, events.Moved, events.Missing, events.Left, events.Interest, events.StockCount} {
			require.Greater(t, kinds[kind], 3, kind)
		}
		require.Equal(t, 1, kinds[events.Alert])
		requireMatchesShop(t, s, history.State)
	}
}

func requireLegal(t *testing.T, log []events.Event) {
	t.Helper()
	resting, away := []events.Kind{events.Appeared, events.PutBack, events.Moved}, []events.Kind{events.PickedUp}
	follows := map[events.Kind][]events.Kind{
		events.Appeared: {""}, events.PickedUp: resting,
		events.PutBack: away, events.Moved: away, events.Sold: away, events.Missing: away,
		events.Left: {events.PickedUp, events.Sold},
	}
	last := map[string]events.Kind{}
	for _, event := range log {
		if event.Tag != "" {
			require.Contains(t, follows[event.Kind], last[event.Tag], "%s of %s", event.Kind, event.Tag)
			last[event.Tag] = event.Kind
		}
	}
}

func requireMatchesShop(t *testing.T, s *shop.Shop, state events.State) {
	t.Helper()
	stored, actual := map[string]string{}, map[string]string{}
	for _, item := range state.Items {
		require.NotEqual(t, events.ItemInHand, item.State)
		if item.State == events.ItemOnShelf {
			stored[item.Tag] = item.Shelf
		}
	}
	for _, shelf := range s.Places() {
		if shelf.Weighed() {
			require.Len(t, s.On(shelf), state.Scales[0].Quantity)
			continue
		}
		for _, item := range s.On(shelf) {
			actual[item.Tag] = shelf.ID
		}
	}
	require.Equal(t, actual, stored)
}

func TestEveryProductHasABarcodeAPriceAndAPicture(t *testing.T) {
	s, err := shop.New()
	require.NoError(t, err)
	keys := map[events.ProductKey]bool{}
	for _, shelf := range s.Shelves {
		for _, product := range shelf.Products {
			require.NotEmpty(t, product.Key().GTIN())
			require.False(t, keys[product.Key()], product.Name)
			keys[product.Key()] = true
			_, err := strconv.ParseFloat(product.Price, 64)
			require.NoError(t, err)
			picture, err := product.Look.Draw()
			require.NoError(t, err)
			require.NoError(t, xml.Unmarshal(picture, new(struct{})), product.Name)
		}
	}
}

func TestAForgottenItemGoesBackAndShoppersReturn(t *testing.T) {
	now := time.Date(2026, time.June, 1, 12, 0, 0, 0, time.UTC)
	s, _ := pastShop(t, now)
	v, before := &visitor{shop: s}, len(s.On(s.Shelves[0]))
	require.False(t, v.playing(now))
	for range mostInHand {
		require.True(t, v.lift(now))
	}
	require.False(t, v.lift(now))
	require.True(t, v.playing(now.Add(longestHold)))
	require.Len(t, v.holding(), mostInHand)
	require.True(t, v.playing(now.Add(longestHold+time.Second)))
	require.Len(t, s.On(s.Shelves[0]), before)
	require.False(t, v.playing(now.Add(longestHold+time.Second+leftAloneFor)))
}

func TestOnlyLoopbackIsServed(t *testing.T) {
	for _, address := range []string{"127.0.0.1:80", "localhost:0", "[::1]:8080"} {
		require.NoError(t, CheckListen(address))
	}
	for _, address := range []string{":8080", "0.0.0.0:8080", "[::]:8080", "shop.example:8080"} {
		require.ErrorContains(t, CheckListen(address), "use 127.0.0.1:8080")
	}
	require.ErrorContains(t, CheckListen("8080"), "host:port")
}

func TestATakenPortIsAnErrorOnlyIfItWasAskedFor(t *testing.T) {
	taken, err := net.Listen("tcp", anyLoopbackPort)
	require.NoError(t, err)
	defer taken.Close()
	chosen, err := chooseListen("", taken.Addr().String())
	require.NoError(t, err)
	require.Equal(t, anyLoopbackPort, chosen)
	_, err = chooseListen(taken.Addr().String(), DefaultListen)
	require.ErrorContains(t, err, "choose another port")
}
