package catalog_test

import (
	"fmt"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/reports"
	"shelfd/internal/shelves"
)

const (
	mugTag   = "E2801160AAAA"
	plateTag = "E2801160BBBB"
	crockery = "[[shelf]]\nid = \"crockery\"\nantennas = [\"p/1\"]\n"
)

// crockeryShop has a mug (product 1, SKU A) and a plate (product 2, SKU B), tied, planned and on the shelf.
type crockeryShop struct {
	*testrig.Appliance
	t      *testing.T
	reader *testrig.Publisher
	lifts  int
}

func openCrockeryShop(t *testing.T) *crockeryShop {
	shop := &crockeryShop{Appliance: testrig.Serve(t, testrig.PresenceReader+crockery), t: t}
	shop.Must("POST", "/api/v1/products", `{"sku":"A","name":"Mug","price":"8"}`)
	shop.Must("POST", "/api/v1/products", `{"sku":"B","name":"Plate","price":"5"}`)
	shop.Must("PUT", "/api/v1/ties/"+mugTag, `{"sku":"A"}`)
	shop.Must("PUT", "/api/v1/ties/"+plateTag, `{"sku":"B"}`)
	shop.Must("PUT", "/api/v1/shelves/crockery/plan",
		`{"lines":[{"product":"sku:A","quantity":4},{"product":"sku:B","quantity":6}]}`)
	shop.reader = testrig.NewPublisher(t, shop.BrokerPort)
	shop.reader.Presence(1, true, mugTag, plateTag)
	shop.Expect(events.Appeared, 2)
	return shop
}

// lift gives the name that the pick-up bore.
func (s *crockeryShop) lift(tag string) string {
	s.reader.Presence(1, false, tag)
	s.reader.Presence(1, true, tag)
	s.lifts++
	return s.Expect(events.PutBack, s.lifts)[s.lifts-1].Product.Name
}

func (s *crockeryShop) stock() (lines []string) {
	for _, line := range testrig.GetJSON[shelves.Shelf](s.Appliance, "/api/v1/shelves/crockery").Stock {
		require.NotNil(s.t, line.Plan, line.Product.Name)
		lines = append(lines, fmt.Sprintf("%s %s %d/%d", line.Product.Name, line.Product.Key, line.Quantity, line.Plan.Quantity))
	}
	return lines
}

func (s *crockeryShop) reportRows() []reports.ProductRow {
	return testrig.GetJSON[struct{ Products []reports.ProductRow }](s.Appliance, "/api/v1/reports").Products
}

// pickUps gives the report's rows, having checked each against its product's history.
func (s *crockeryShop) pickUps() (rows []string) {
	for _, row := range s.reportRows() {
		require.False(s.t, row.OutNow, row.Product.Name)
		rows = append(rows, fmt.Sprintf("%s %s %d", row.Product.Name, row.Product.Key, row.PickedUp))
		path := "/api/v1/history?product=" + url.QueryEscape(string(row.Product.Key))
		var listed int64
		for _, event := range testrig.GetJSON[struct{ Events []events.Event }](s.Appliance, path).Events {
			require.Equal(s.t, row.Product.Name, event.Product.Name)
			if event.Kind == events.PickedUp {
				listed++
			}
		}
		require.Equal(s.t, row.PickedUp, listed, row.Product.Name)
	}
	return rows
}

func TestSwappedCodesChangeNothingButTheCodes(t *testing.T) {
	shop := openCrockeryShop(t)
	shop.lift(mugTag)
	require.Equal(t, []string{"Mug sku:A 1"}, shop.pickUps())
	// These two are counted only after the swap and a crash.
	shop.lift(mugTag)
	shop.lift(plateTag)

	shop.Must("PUT", "/api/v1/products/1", `{"sku":"spare","name":"Mug"}`)
	shop.Must("PUT", "/api/v1/products/2", `{"sku":"A","name":"Plate"}`)
	shop.Must("PUT", "/api/v1/products/1", `{"sku":"B","name":"Mug"}`)
	want := []string{"Mug sku:B 1/4", "Plate sku:A 1/6"}
	require.Equal(t, want, shop.stock())
	require.Equal(t, "Mug", shop.lift(mugTag))

	shop.Kill()
	shop.Start()
	require.Equal(t, want, shop.stock())
	require.Equal(t, []string{"Mug sku:B 3", "Plate sku:A 1"}, shop.pickUps())
}

func TestAnImportAddsBarcodesAndSwapsCodesAtOnce(t *testing.T) {
	shop := openCrockeryShop(t)
	shop.lift(mugTag)
	shop.Must("POST", "/api/v1/catalog/import", "sku,barcode,name\nA,4901234567894,Mug\nB,4006381333931,Plate\n")
	shop.lift(mugTag)
	shop.lift(plateTag)
	shop.Must("POST", "/api/v1/catalog/import", "sku,barcode,name\nA,4006381333931,Mug\nB,4901234567894,Plate\n")
	require.Equal(t, "Mug", shop.lift(mugTag))
	require.Equal(t, []string{"Mug 04006381333931 1/4", "Plate 04901234567894 1/6"}, shop.stock())
	require.Equal(t, []string{"Mug 04006381333931 3", "Plate 04901234567894 1"}, shop.pickUps())
}

func TestAFormerCodeServesUntilAnotherProductTakesIt(t *testing.T) {
	shop := openCrockeryShop(t)
	shop.lift(mugTag)
	shop.Must("PUT", "/api/v1/products/1", `{"sku":"A2","name":"Mug"}`)
	require.Contains(t, shop.Must("PUT", "/api/v1/ties/E2801160CCCC", `{"sku":"A"}`), `"product":"sku:A2"`)

	const bowlTag = "E2801160DDDD"
	shop.Must("POST", "/api/v1/products", `{"sku":"A","name":"Bowl"}`)
	shop.Must("PUT", "/api/v1/ties/"+bowlTag, `{"sku":"A"}`)
	require.Equal(t, []string{"Mug sku:A2 1/4", "Plate sku:B 1/6"}, shop.stock())
	shop.reader.Presence(1, true, bowlTag)
	require.Equal(t, "Bowl", shop.lift(bowlTag))
	require.Equal(t, "Mug", shop.lift(mugTag))
	require.Equal(t, []string{"Mug sku:A2 2", "Bowl sku:A 1"}, shop.pickUps())
}

func TestAProductThatIsRemovedAndAddedAgainKeepsItsPast(t *testing.T) {
	shop := openCrockeryShop(t)
	shop.Must("PUT", "/api/v1/products/1", `{"sku":"A2","name":"Mug"}`)
	shop.lift(mugTag)
	shop.Must("DELETE", "/api/v1/products/1", "")
	require.Equal(t, []string{"Mug sku:A2 1"}, shop.pickUps())
	shop.Must("POST", "/api/v1/products", `{"sku":"A2","name":"Mug"}`)
	require.Equal(t, "Mug", shop.lift(mugTag))
	require.Equal(t, []string{"Mug sku:A2 2"}, shop.pickUps())
}

func TestASaleFindsTheItemByAFormerOrAPresentCode(t *testing.T) {
	shop := openCrockeryShop(t)
	shop.Must("PUT", "/api/v1/products/2", `{"sku":"B","gtin":"4006381333931","name":"Plate"}`)
	shop.reader.Presence(1, false, mugTag, plateTag)
	shop.Expect(events.PickedUp, 2)
	shop.Must("PUT", "/api/v1/products/1", `{"sku":"A2","name":"Mug"}`)
	shop.Must("PUT", "/api/v1/products/2", `{"sku":"B2","name":"Plate"}`)
	shop.Must("POST", "/api/v1/sales", `{"id":"r1","lines":[{"sku":"A2"},{"gtin":"4006381333931"}]}`)
	sold := shop.Expect(events.Sold, 2)
	require.ElementsMatch(t, []string{mugTag, plateTag}, []string{sold[0].Tag, sold[1].Tag})
	rows := shop.reportRows()
	require.Len(t, rows, 2)
	for _, row := range rows {
		require.Equal(t, []int64{1, 1}, []int64{row.PickedUp, row.Sold}, row.Product.Name)
	}
}
