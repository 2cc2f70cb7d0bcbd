package stock

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/catalog/lookup"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/sales"
	"shelfd/internal/shelves"
	"shelfd/store"
)

// The products of newShop. The nth has the tags tagOf(n, …).
const boot, sock, lace = 1, 2, 3

// shop is a Service on the real archive, catalogue, receipts and model. The test stands in for the detector.
type shop struct {
	*Service
	t     testing.TB
	model *shelves.Model
	till  *sales.Service
	ids   []int64
	sold  int
}

func tagOf(product, serial int) string {
	tag, _ := testrig.SGTIN(product, serial)
	return tag
}

func gtinOf(product int) string {
	_, gtin := testrig.SGTIN(product, 1)
	return gtin
}

func newShop(t testing.TB) *shop {
	return newShopOf(t, []events.Product{
		{Name: "Boot", SKU: "BOOT", Price: "80.00"}, {Name: "Sock", SKU: "SOCK", Price: "4.50"}, {Name: "Lace", SKU: "LACE", Price: "1.10"},
	})
}

func newShopOf(t testing.TB, products []events.Product) *shop {
	archive := testrig.OpenStore(t)
	archive.SetCurrency("EUR")
	for i := range products {
		products[i].GTIN = gtinOf(i + 1)
	}
	s := &shop{t: t}
	var err error
	s.ids, err = archive.AddProducts(t.Context(), products...)
	require.NoError(t, err)
	s.model, err = shelves.OpenModel(t.Context(), archive, time.Now)
	require.NoError(t, err)
	log := slog.New(slog.DiscardHandler)
	joiner := lookup.New(archive, log)
	joiner.Apply(config.Default())
	s.till = sales.New(archive, s, nil)
	s.till.Apply(config.Config{Store: config.Store{TimeZone: "UTC"}})
	s.Service = New(Options{Store: archive, Shelves: s.model, Sales: s.till, Catalog: joiner, Log: log})
	s.setBack(events.ShelfState{Known: true})
	return s
}

func (s *shop) Sell(ctx context.Context, note func(*store.Tx) error, _ ...events.Sale) error {
	return s.archive.Write(ctx, note)
}

func (*shop) Flush(context.Context) error { return nil }

// setBack gives the shop a floor, a window, and a stockroom in some state.
func (s *shop) setBack(back events.ShelfState) {
	back.ID = "back"
	back.Role = events.RoleStockroom
	s.model.ShelvesChanged([]events.ShelfState{{ID: "floor", Known: true}, {ID: "window", Role: events.RoleDisplay, Known: true}, back})
}

// moment gives a time that is after all that has happened, and before all that will.
func moment() time.Time {
	time.Sleep(2 * time.Millisecond)
	defer time.Sleep(2 * time.Millisecond)
	return time.Now()
}

func (s *shop) put(shelf string, state events.ItemState, product int, serials ...int) {
	var changed events.State
	since := moment()
	for _, serial := range serials {
		changed.Items = append(changed.Items, events.Item{
			Tag: tagOf(product, serial), Product: events.ProductKey(gtinOf(product)), Shelf: shelf, State: state, Since: since,
		})
	}
	s.commit(changed)
}

func (s *shop) commit(changed events.State) {
	require.NoError(s.t, s.archive.Write(s.t.Context(), func(tx *store.Tx) error { return tx.SaveState(changed) }))
	s.model.Committed(events.Changes{State: changed})
}

// book gives products, by their numbers, the quantities of an hour ago.
func (s *shop) book(quantities map[int]int64) {
	stock := map[int64]store.BookStock{}
	for product, quantity := range quantities {
		stock[s.ids[product-1]] = store.BookStock{Quantity: quantity, At: time.Now().Add(-time.Hour)}
	}
	change, err := s.archive.ChangeCatalog(s.t.Context())
	require.NoError(s.t, err)
	defer change.Close(s.t.Context())
	require.NoError(s.t, change.SetBookStock(s.t.Context(), stock))
}

func (s *shop) sell(sku string, quantity int, at time.Time) (id string) {
	s.sold++
	id = fmt.Sprint("r", s.sold)
	_, err := s.till.Take(s.t.Context(), sales.Receipt{ID: id, Time: at, Lines: []sales.Line{{Ref: catalog.Ref{SKU: sku}, Quantity: &quantity}}})
	require.NoError(s.t, err)
	return id
}

func (s *shop) begin(readers bool) int64 {
	count, err := s.start(s.t.Context(), "", readers, "staff")
	require.NoError(s.t, err)
	return count.ID
}

func (s *shop) scan(count int64, scans Scans) Taken {
	taken, err := s.takeScans(s.t.Context(), count, scans, "staff")
	require.NoError(s.t, err)
	return taken
}

func codes(all ...string) Scans { return Scans{Codes: all} }

func some(code string, quantity int64) Scans {
	return Scans{Lines: []Scan{{Code: code, Quantity: &quantity}}}
}

func total(code string, quantity int64) Scans {
	return Scans{Totals: true, Lines: some(code, quantity).Lines}
}

func fileOf(text string) upload.Request {
	return upload.Request{File: io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))}
}

// live stands for the sheet of no count.
const live = 0

func (s *shop) look(id int64) sheet {
	if id == live {
		whole, err := s.compare(s.t.Context(), true, nil)
		require.NoError(s.t, err)
		return whole
	}
	count, err := s.count(s.t.Context(), id)
	require.NoError(s.t, err)
	whole, err := s.sheetOf(s.t.Context(), count)
	require.NoError(s.t, err)
	return whole
}

// expect takes lines such as "BOOT short 5 3": the SKU, the status, the book and the count.
func (s *shop) expect(id int64, want ...string) {
	s.t.Helper()
	number := func(n *int64) string {
		if n == nil {
			return "-"
		}
		return fmt.Sprint(*n)
	}
	var got []string
	for _, line := range s.look(id).lines {
		got = append(got, fmt.Sprint(line.Product.SKU, " ", line.Status, " ", number(line.Book), " ", number(line.Counted)))
	}
	require.Equal(s.t, want, got)
}
