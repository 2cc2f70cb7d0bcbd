package catalog_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/catalog/importer"
	"shelfd/internal/e2e/testrig"
	"shelfd/store"
)

const (
	products = "sku,barcode,name,price\nTEA,4901234567894,Tea,2\nJAM,,Jam,3\n"
	opaque   = "E2801160600002054CC2096F"
)

func file(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file.csv")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestAnUnknownTagIsTiedPickedUpAndSold(t *testing.T) {
	shop := testrig.NewAppliance(t, testrig.PresenceReader)
	require.Contains(t, shop.Run("catalog", "import", file(t, products)), "2 added")
	reader := testrig.NewPublisher(t, shop.Start().BrokerPort)
	reader.Presence(1, true, opaque)
	shop.Expect(events.Appeared, 1)
	require.Contains(t, shop.Run("catalog", "unknown"), opaque)

	require.Contains(t, shop.Run("catalog", "tie", strings.ToLower(opaque), "JAM"), "tied to sku:JAM")
	require.NotContains(t, shop.Run("catalog", "unknown"), opaque)
	reader.Presence(1, false, opaque)
	require.Equal(t, &events.Product{Key: "sku:JAM", SKU: "JAM", Name: "Jam", Price: "3.00", Currency: "USD"}, shop.Expect(events.PickedUp, 1)[0].Product)

	require.Contains(t, shop.Run("sales", "import", file(t, "Transaction ID,SKU,Qty\nT1,JAM,1\n")), "1 sold")
	require.JSONEq(t, `{"id":"T1","repeated":true}`, shop.Must("POST", "/api/v1/sales", `{"id":"T1","customer":"x","lines":[{"sku":"JAM"}]}`))
	sold := shop.Events(events.Sold)
	require.Len(t, sold, 1)
	require.Equal(t, opaque, sold[0].Tag)
}

func TestTiesFromAFile(t *testing.T) {
	shop := testrig.NewAppliance(t, "")
	shop.Run("catalog", "import", file(t, products))
	ties := file(t, "EPC;SKU\ne2 80 11 60;TEA\nE2801161;NEW\nE2801160;JAM\n3074257BF7194E4000001A85;TEA\n;TEA\n")
	require.Contains(t, shop.Run("catalog", "import-ties", ties, "--dry-run"), "2 added")
	report := shop.Run("catalog", "import-ties", ties)
	for _, want := range []string{"2 added, 0 changed, 0 unchanged, 3 skipped", "needs no tie", "does not have the product"} {
		require.Contains(t, report, want)
	}
	require.Contains(t, shop.Run("catalog", "import-ties", ties), "0 added, 0 changed, 2 unchanged")
	shop.Run("catalog", "untie", "e2801161")
	require.JSONEq(t, `{"tag":"E2801160","product":"04901234567894"}`, shop.Run("catalog", "ties", "--json"))
}

func TestEditingProductsAndPictures(t *testing.T) {
	shop := testrig.Serve(t, "")
	shop.Must("POST", "/api/v1/catalog/import", products)
	for body, cause := range map[string]string{
		`{"gtin":"4901234567890"}`: "check digit", `{"sku":"TEA"}`: "product 1 (Tea) has this SKU", `{"name":"x","price":"1,280"}`: "not a clear price",
		`{}`: "needs a name", `{"name":"x","picture_url":"tea.png"}`: "must start with https",
	} {
		status, reply := shop.Request("PUT", "/api/v1/products/2", body)
		require.Equal(t, http.StatusBadRequest, status)
		require.Contains(t, reply, cause)
	}
	shop.Must("PUT", "/api/v1/products/2", `{"sku":"JAM","gtin":"9638-5074","name":"Plum jam","price":"3,5"}`)
	status, _ := shop.Request("PUT", "/api/v1/products/2/picture", "<html></html>")
	require.Equal(t, http.StatusUnsupportedMediaType, status)
	const svg = `<svg xmlns="http://www.w3.org/2000/svg"/>`
	shop.Must("PUT", "/api/v1/products/2/picture", svg)
	shop.Must("POST", "/api/v1/catalog/import", "sku,brand\nJAM,Acme\n")

	jam := testrig.GetJSON[catalog.ProductPage](shop, "/api/v1/products?q=plum").Products[0]
	require.Equal(t, []string{"00000096385074", "3.50", "Acme"}, []string{jam.GTIN, jam.Price, jam.Brand})
	reply := call(t, shop, "GET", jam.Picture, "")
	require.NotNil(t, reply)
	require.Equal(t, "image/svg+xml", reply.Header.Get("Content-Type"))
	require.Regexp(t, `^sandbox; default-src 'none'`, reply.Header.Get("Content-Security-Policy"))
	require.Equal(t, svg, shop.Must("GET", jam.Picture, ""))

	shop.Must("DELETE", "/api/v1/products/2", "")
	require.Zero(t, testrig.GetJSON[store.PictureStatus](shop, "/api/v1/catalog/pictures").Kept)
}

// call gives nil if the appliance goes away.
func call(t *testing.T, shop *testrig.Appliance, method, path, body string) *http.Response {
	request, _ := http.NewRequestWithContext(t.Context(), method, shop.URL(path), strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+testrig.Token)
	reply, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil
	}
	_, _ = io.Copy(io.Discard, reply.Body)
	reply.Body.Close()
	return reply
}

func TestPickUpsFlowDuringAnImportAndAKillUndoesIt(t *testing.T) {
	shop := testrig.Serve(t, testrig.PresenceReader)
	shop.Must("POST", "/api/v1/catalog/import", products)
	before := shop.Run("catalog", "list", "--json")
	reader := testrig.NewPublisher(t, shop.BrokerPort)
	reader.Presence(1, true, opaque)

	var long strings.Builder
	long.WriteString("sku,name\nTEA,Renamed\n")
	for i := range 80_000 {
		fmt.Fprintf(&long, "S%d,Item\n", i)
	}
	answered := make(chan *http.Response, 1)
	go func() { answered <- call(t, shop, "POST", "/api/v1/catalog/import", long.String()) }()
	require.Eventually(t, func() bool {
		progress := testrig.GetJSON[importer.Progress](shop, "/api/v1/catalog/import")
		return progress.Phase == "writing" && progress.Rows > 1000
	}, 2*time.Minute, 10*time.Millisecond)
	reader.Presence(1, false, opaque)
	shop.Kill()
	require.Nil(t, <-answered)

	require.Equal(t, before, shop.Run("catalog", "list", "--json"))
	require.Len(t, shop.Start().Events(events.PickedUp), 1)
	require.Contains(t, shop.Run("catalog", "import", file(t, products)), "0 added, 0 changed, 2 unchanged")
}

func TestALongListHasOneHeader(t *testing.T) {
	shop := testrig.NewAppliance(t, "")
	long := "tag,sku\n"
	for i := range 1001 {
		long += fmt.Sprintf("E280%04d,S%d\n", i, i)
	}
	shop.Run("catalog", "import", file(t, long), "--map", "name=tag")
	shop.Run("catalog", "import-ties", file(t, long))
	for _, command := range []string{"list", "ties"} {
		lines := strings.Split(strings.TrimSpace(shop.Run("catalog", command)), "\n")
		require.Len(t, lines, 1+1001, command)
	}
}

func TestEPCCommand(t *testing.T) {
	lines := strings.Split(testrig.NewAppliance(t, "").Run("epc", "3074257bf7194e4000001a85", opaque), "\n")
	require.JSONEq(t, `{"hex":"3074257BF7194E4000001A85","scheme":"sgtin-96","uri":"urn:epc:id:sgtin:0614141.812345.6789",
		"gtin":"80614141123458","serial":"6789"}`, lines[0])
	require.Contains(t, lines[1], `"error":"not a GS1 EPC`)
}

func TestAFileOfTiesReportsItsColumns(t *testing.T) {
	const route, ties = "/api/v1/ties/import", "Sticker,SKU\nE2801160,TEA\n"
	shop := testrig.Serve(t, "")
	shop.Run("catalog", "import", file(t, products))
	status, reply := shop.Request(http.MethodPost, route, ties)
	require.Equal(t, http.StatusUnprocessableEntity, status)
	require.Contains(t, reply, `"choices":["Sticker","SKU"]`)

	reply = shop.Must(http.MethodPost, route+"?map=tag=Sticker&map=gtin=", ties)
	require.Contains(t, reply, `"header":["Sticker","SKU"],"columns":{"sku":"SKU","tag":"Sticker"}`)
	page := testrig.GetJSON[catalog.TiePage](shop, "/api/v1/ties")
	require.Equal(t, "Tea", page.Products[page.Ties[0].Product].Name)
}
