package lookup

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/fault"
	"shelfd/internal/remotedb"
	"shelfd/store"
)

var patient = config.Duration{Duration: testrig.Patience}

func gtin(n int) string { return fmt.Sprintf("%014d", n) }

func pickUps(items ...int) (batch []events.Event) {
	for _, n := range items {
		batch = append(batch, events.Event{Kind: events.PickedUp, Product: events.ProductKey(gtin(n)).Product()})
	}
	return batch
}

func upTo(count int) (items []int) {
	for n := range count {
		items = append(items, n)
	}
	return items
}

// joiner is a Joiner whose time of day the test can move.
type joiner struct {
	*Joiner
	ahead atomic.Int64
}

func newJoiner(t *testing.T, archive *store.Store, sources ...config.Source) *joiner {
	j := &joiner{Joiner: New(archive, slog.New(slog.DiscardHandler))}
	start := time.Now()
	j.now = func() time.Time { return start.Add(time.Duration(j.ahead.Load())) }
	j.archiveTimeout = testrig.Patience
	archive.SetCurrency("USD")
	j.Apply(declaring(sources...))
	t.Cleanup(func() { require.NoError(t, j.Close()) })
	return j
}

func (j *joiner) names(items ...int) (names []string) {
	batch := pickUps(items...)
	j.Join(time.Now(), batch)()
	for _, event := range batch {
		names = append(names, event.Product.Name)
	}
	return names
}

// shop is a web service that names each product after its GTIN's last digits, and lacks product 404.
type shop struct {
	source config.Source
	calls  atomic.Int64
	broken atomic.Bool
}

func newShop(t *testing.T, before func(item string)) *shop {
	s := &shop{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		item := strings.TrimLeft(path.Base(r.URL.Path), "0")
		s.calls.Add(1)
		before(item)
		switch {
		case s.broken.Load():
			w.WriteHeader(http.StatusInternalServerError)
		case item == "404":
			w.WriteHeader(http.StatusNotFound)
		default:
			fmt.Fprintf(w, `{"name": "Item %s", "price": 19.9000}`, item)
		}
	}))
	t.Cleanup(server.Close)
	s.source = config.Source{Name: "shop", URL: config.URL(server.URL + "/products/{gtin}"), LookupTimeout: patient}
	return s
}

func atOnce(string) {}

func TestTheCatalogueComesFirstAndFillsEveryPlace(t *testing.T) {
	archive := testrig.OpenStore(t)
	remote := newShop(t, atOnce)
	_, err := archive.AddProducts(t.Context(),
		events.Product{GTIN: gtin(1), Name: "Tea", Attributes: map[string]string{"colour": "green", "size": "S"}},
		events.Product{GTIN: gtin(2), Name: "Mug", Attributes: map[string]string{"colour": "green", "size": "L"}})
	require.NoError(t, err)
	keyed := pickUps(1, 2, 3)
	batch := []events.Event{
		{Kind: events.Interest, Items: []events.Handled{{Product: keyed[0].Product}, {Product: keyed[1].Product}}},
		{Kind: events.StockCount, Counts: []events.Count{{Product: keyed[2].Product}, {Product: &events.Product{}}}},
		{Kind: events.Interest, Items: []events.Handled{{Tag: "untied"}}},
	}
	newJoiner(t, archive, remote.source).Join(time.Now(), batch)()
	require.Equal(t, &events.Product{Key: events.ProductKey(gtin(1)), GTIN: gtin(1), Name: "Tea"}, batch[0].Items[0].Product)
	require.Equal(t, map[string]string{"colour": "green"}, batch[0].Shared)
	require.Equal(t, &events.Product{Key: events.ProductKey(gtin(3)), GTIN: gtin(3), Name: "Item 3", Price: "19.90", Currency: "USD"}, batch[1].Counts[0].Product)
	require.Equal(t, map[string]string{}, batch[2].Shared)
	require.EqualValues(t, 1, remote.calls.Load())
}

func TestCallsFillTheWindowAndShareAKey(t *testing.T) {
	gate := make(chan struct{})
	remote := newShop(t, func(string) { <-gate })
	j := newJoiner(t, testrig.OpenStore(t), remote.source)
	names := make([][]string, 3)
	var joins sync.WaitGroup
	for i := range names {
		joins.Go(func() { names[i] = j.names(upTo(50)...) })
	}
	testrig.WaitFor(t, "the window is full", func() bool { return remote.calls.Load() == Window })
	close(gate)
	joins.Wait()
	require.EqualValues(t, 50, remote.calls.Load())
	for _, each := range names {
		require.Equal(t, "Item 49", each[49])
	}
}

func TestTheBreakersPauseDoublesUpToItsLimitAndStartsOverAfterASuccess(t *testing.T) {
	var b breaker
	now := time.Now()
	for range 2 {
		for range failuresToOpen {
			b.fail(now, nil)
		}
		for _, seconds := range []time.Duration{1, 2, 4, 8, 15, 15} {
			now = now.Add(seconds * time.Second)
			require.False(t, b.admit(now.Add(-time.Millisecond)))
			require.True(t, b.admit(now))
			b.fail(now, nil)
		}
		require.True(t, b.succeed())
	}
}

func TestALateAnswerServesTheNextEvent(t *testing.T) {
	gate := make(chan struct{})
	remote := newShop(t, func(string) { <-gate })
	remote.source.LookupTimeout.Duration = 20 * time.Millisecond
	j := newJoiner(t, testrig.OpenStore(t), remote.source)
	require.Equal(t, []string{""}, j.names(1))
	close(gate)
	testrig.WaitFor(t, "the answer comes", func() bool { return j.Sources()[0].Lookups.Late == 1 })
	require.Equal(t, []string{"Item 1"}, j.names(1))
}

func TestTheCacheOutlivesARestartAndItsSource(t *testing.T) {
	archive := testrig.OpenStore(t)
	remote := newShop(t, atOnce)
	before := newJoiner(t, archive, remote.source)
	require.Equal(t, []string{"Item 1", ""}, before.names(1, 404))
	require.NoError(t, before.Close())

	j := newJoiner(t, archive, remote.source)
	require.Equal(t, []string{"Item 1", ""}, j.names(1, 404))
	require.EqualValues(t, 2, remote.calls.Load())

	remote.broken.Store(true)
	j.ahead.Add(int64(time.Hour))
	require.Equal(t, []string{"Item 1", ""}, j.names(1, 404))
	require.EqualValues(t, 4, remote.calls.Load())
}

func TestTheCacheStartsAfreshWhenAnotherThingIsAsked(t *testing.T) {
	remote := newShop(t, atOnce)
	j := newJoiner(t, testrig.OpenStore(t))
	address := string(remote.source.URL)
	for _, step := range []struct {
		login, query string
		calls        int64
	}{
		{"shelfd:old@", "?barcode={gtin}&storecode=1", 1},
		{"shelfd:new@", "?barcode={gtin}&storecode=1", 1},
		{"shelfd:new@", "?barcode={gtin13}&storecode=1", 2},
		{"shelfd:new@", "?barcode={gtin13}&storecode=2", 3},
	} {
		remote.source.URL = config.URL(strings.Replace(address, "//", "//"+step.login, 1) + step.query)
		j.Apply(declaring(remote.source))
		require.Equal(t, []string{"Item 1"}, j.names(1))
		require.Equal(t, step.calls, remote.calls.Load(), step)
	}
}

func TestTheCacheIsBounded(t *testing.T) {
	archive := testrig.OpenStore(t)
	j := newJoiner(t, archive, newShop(t, atOnce).source)
	j.cache.limit = 10
	j.names(upTo(30)...)
	require.NoError(t, j.Close())
	var kept int
	require.NoError(t, archive.DB().QueryRow(`SELECT count(*) FROM lookups`).Scan(&kept))
	require.Equal(t, 10, kept)
}

func TestTheBreakerOpensAndClosesAndTheNextSourceAnswers(t *testing.T) {
	first := newShop(t, atOnce)
	second := newShop(t, atOnce)
	first.broken.Store(true)
	second.source.Name = "second"
	j := newJoiner(t, testrig.OpenStore(t), first.source, second.source)
	for n := 1; n < 20; n++ {
		require.Equal(t, []string{fmt.Sprint("Item ", n)}, j.names(n))
	}
	require.EqualValues(t, failuresToOpen, first.calls.Load())
	require.Equal(t, Down, j.Sources()[0].State)

	first.broken.Store(false)
	j.ahead.Add(int64(longestPause))
	j.names(20)
	require.Equal(t, Up, j.Sources()[0].State)
}

func TestWebAnswers(t *testing.T) {
	answers := map[string]string{
		"wrapped": `{"data": [{"title": "Tea", "brand": "Leaf", "colour": "green"}]}`, "none": `{"items": []}`,
		"nested": `{"hit": {"label": "Tea", "offers": [{"amount": "3.50"}]}}`, "page": `<html>`, "huge": strings.Repeat(" ", 2<<20),
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Key") != "s3cret" || r.URL.Query().Get("sku") != "a&b/ c" {
			w.WriteHeader(http.StatusForbidden)
		}
		fmt.Fprint(w, answers[path.Base(r.URL.Path)])
	}))
	type result struct {
		Product *events.Product
		Fault   *fault.Error
	}
	try := func(answer string, token config.Secret, fields map[string]string) result {
		url := config.URL(server.URL + "/" + answer + "?key=s3cret&sku={sku}")
		product, err := try(t.Context(), config.Source{URL: url, Token: token, TokenHeader: "X-Key", Fields: fields}, "sku:a&b/ c")
		return result{product, fault.From(err)}
	}
	require.Equal(t, &events.Product{Key: "sku:a&b/ c", SKU: "a&b/ c", Name: "Tea", Brand: "Leaf", Attributes: map[string]string{"colour": "green"}},
		try("wrapped", "s3cret", nil).Product)
	require.Equal(t, "3.50", try("nested", "s3cret", map[string]string{"name": "hit.label", "price": "hit.offers.0.amount"}).Product.Price)
	none := try("none", "s3cret", nil)
	require.True(t, none.Product == nil && none.Fault == nil)
	require.Equal(t, "bad_answer", try("page", "s3cret", nil).Fault.Code)
	require.ErrorContains(t, try("huge", "s3cret", nil).Fault, "larger than")
	require.Equal(t, "bad_login", try("wrapped", "wrong", nil).Fault.Code)
	server.Close()
	require.NotContains(t, try("wrapped", "s3cret", nil).Fault.Message, "s3cret")
}

func TestDatabases(t *testing.T) {
	for name, start := range map[string]func(testing.TB, ...string) *testrig.Database{"postgres": testrig.StartPostgres, "mariadb": testrig.StartMariaDB} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := start(t)
			server.Exec("CREATE TABLE items (ean bigint, sku varchar(20), name varchar(20), price decimal(12,4), sale float4)",
				"INSERT INTO items VALUES (1, 'it''s', 'Crème', 19.9, 9.99), (2, NULL, 'Mug', NULL, NULL), (3, NULL, 'Pot', NULL, NULL)")
			j := newJoiner(t, testrig.OpenStore(t), config.Source{
				Name: "erp", URL: config.URL(server.URL), LookupTimeout: patient,
				Lookup: "SELECT name, price, sale AS sale_price FROM items WHERE ean = :gtin13 OR sku = :sku",
			})
			batch := []events.Event{{Product: events.SKUKey("it's").Product()}, {Product: events.SKUKey("' OR ''='").Product()}}
			j.Join(time.Now(), batch)()
			require.Equal(t, &events.Product{Key: "sku:it's", SKU: "it's", Name: "Crème", Price: "19.90", SalePrice: "9.99", Currency: "USD"}, batch[0].Product)
			require.Empty(t, batch[1].Product.Name)

			server.Restart()
			require.Equal(t, []string{"Mug", ""}, j.names(2, 9))
			server.Kill()
			require.Equal(t, []string{"", "Mug"}, j.names(3, 2))
			require.Equal(t, remotedb.Unreachable, j.Sources()[0].Fault.Code)
		})
	}
}

func declaring(sources ...config.Source) config.Config {
	return config.Config{Lists: config.Lists{Sources: sources}}
}

func TestASourcesStatusFollowsItsTest(t *testing.T) {
	remote := newShop(t, atOnce)
	j := newJoiner(t, testrig.OpenStore(t), remote.source)
	remote.broken.Store(true)
	for item := range failuresToOpen {
		j.names(item + 1)
	}
	require.Equal(t, Down, j.Sources()[0].State)
	remote.broken.Store(false)

	unsaved := remote.source
	unsaved.Token = "another"
	_, err := j.Try(t.Context(), unsaved, "")
	require.NoError(t, err)
	require.Equal(t, Down, j.Sources()[0].State, "other settings prove nothing")

	_, err = j.Try(t.Context(), remote.source, "")
	require.NoError(t, err)
	require.Equal(t, Up, j.Sources()[0].State)
	require.Empty(t, j.Warnings(t.Context()))
	require.Equal(t, []string{"Item 9"}, j.names(9), "the breaker's pause is over")

	expired, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, err = j.Try(expired, remote.source, "")
	require.Error(t, err)
	require.Equal(t, Down, j.Sources()[0].State)
}
