package tills

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/catalog/importer"
	"shelfd/internal/catalog/pictures"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/sales"
	"shelfd/internal/sales/tills/pos"
	"shelfd/internal/sales/tills/tilltest"
	"shelfd/store"
)

var (
	tea = tilltest.Product{ID: "1", Name: "Tea", Barcode: "4901234567894", Cents: 450, Stock: 12}
	jam = tilltest.Product{ID: "2", Name: "Jam", SKU: "JAM", Cents: 300, Stock: -1}
	mug = tilltest.Product{ID: "3", Name: "Mug", Variant: "Red", Cents: 825}
)

func units(count int, p tilltest.Product) []tilltest.Line {
	return []tilltest.Line{{Product: p, Quantity: count}}
}

// rig is a store with a till. It stands in for the pipeline, and records what reaches that.
type rig struct {
	*tilltest.Service
	t       *testing.T
	till    config.Till
	archive *store.Store
	sales   *sales.Service
	tills   *Service
	orders  *orders

	mutex sync.Mutex
	sold  []events.Sale
	heard map[string]bool
}

func newRig(t *testing.T, kind string) *rig {
	r := &rig{t: t, archive: testrig.OpenStore(t), heard: map[string]bool{}}
	r.till = config.Till{Name: "pos", Kind: kind, Location: tilltest.HighStreet}
	if kind == config.Square {
		r.Service = tilltest.Square(t)
		r.till.Token = tilltest.Token
	} else {
		r.Service = tilltest.Shopify(t)
		r.till.ClientID = tilltest.ClientID
		r.till.ClientSecret = tilltest.ClientSecret
	}
	r.till.URL = config.URL(r.URL)
	r.Stock(tea, jam, mug)
	r.restart()
	return r
}

func forEachVendor(t *testing.T, test func(*testing.T, *rig)) {
	t.Parallel()
	for _, kind := range []string{config.Square, config.Shopify} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			test(t, newRig(t, kind))
		})
	}
}

// restart forgets all that is not in the archive.
func (r *rig) restart() {
	log := slog.New(slog.DiscardHandler)
	uploads, err := upload.OpenSpool(r.archive.Dir())
	require.NoError(r.t, err)
	r.sales = sales.New(r.archive, r, uploads)
	r.sales.Apply(config.Config{Store: config.Store{TimeZone: "UTC"}})
	products := importer.New(r.archive, uploads, catalog.NewTies(r.archive, r), pictures.New(r.archive, config.Catalog{}, log))
	r.tills = New(Options{Store: r.archive, Sales: r.sales, Pipeline: r, Catalog: products, Log: log})
	r.apply(r.till)
	r.orders = &orders{link: r.tills.current()[0], taken: map[string]pos.Change{}}
}

func (r *rig) apply(tills ...config.Till) {
	r.tills.Apply(config.Config{Store: config.Store{TimeZone: "UTC"}, Lists: config.Lists{Tills: tills}})
}

// run lets the service poll by itself, and quickly.
func (r *rig) run() {
	r.apply()
	r.tills.pace.poll = 10 * time.Millisecond
	r.tills.pace.longestRetry = 10 * time.Millisecond
	r.apply(r.till)
	ctx, stop := context.WithCancel(r.t.Context())
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(r.t, r.tills.Run(ctx)) })
	r.t.Cleanup(running.Wait)
	r.t.Cleanup(stop)
}

func (r *rig) await(holds func(Status) bool) {
	r.t.Helper()
	require.Eventually(r.t, func() bool { return holds(r.tills.Statuses()[0]) }, time.Minute, 5*time.Millisecond)
}

func (r *rig) Sell(ctx context.Context, note func(*store.Tx) error, sold ...events.Sale) error {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if err := r.archive.Write(ctx, note); err != nil {
		return err
	}
	r.sold = append(r.sold, sold...)
	return nil
}

func (r *rig) Flush(context.Context) error { return nil }

func (r *rig) Rekey(context.Context) error { return nil }

func (r *rig) SetSalesHeard(source string, heard bool) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.heard[source] = heard
}

func (r *rig) isHeard() bool {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return r.heard[r.till.Name]
}

// news gives the lines that have reached the pipeline since the last call, such as "2 Tea", in the alphabet's order.
func (r *rig) news() (lines []string) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	names := strings.NewReplacer("04901234567894", "Tea", "sku:JAM", "Jam", "name:Mug / Red", "Mug")
	for _, sale := range r.sold {
		for _, line := range sale.Lines {
			lines = append(lines, fmt.Sprint(line.Quantity, " ", names.Replace(string(line.Products[0]))))
		}
	}
	r.sold = nil
	slices.Sort(lines)
	return lines
}

// expect polls once, and requires exactly these new lines.
func (r *rig) expect(lines ...string) {
	r.t.Helper()
	require.NoError(r.t, r.orders.poll(r.t.Context()))
	require.Equal(r.t, lines, r.news())
}

func (r *rig) syncProducts() *importer.Report {
	report, err := r.orders.syncProducts(r.t.Context())
	require.NoError(r.t, err)
	return report.Report
}

func (r *rig) importSales(text string) {
	file := io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
	_, err := r.sales.Import(r.t.Context(), sales.Request{Request: upload.Request{File: file}})
	require.NoError(r.t, err)
}
