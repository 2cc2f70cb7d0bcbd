package browser

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/sales/tills/tilltest"
)

// doctor gives what the command says of the till called square.
func (s *shop) doctor() string {
	report, _, _ := s.Try("doctor")
	_, after, _ := strings.Cut(report, "till square")
	return after
}

func TestAManagerConnectsSquareAndSeesItThroughAnOutage(t *testing.T) {
	t.Parallel()
	phone := tilltest.Product{ID: "1", Name: "Aster 5", Barcode: gtinOf(1), Cents: 49900}
	square := tilltest.Square(t)
	square.Stock(phone, tilltest.Product{ID: "2", Name: "<b>Cover", Barcode: "4901234567890", Cents: 1900})
	s := openShop(t, twoShelves+"[detector]\nmissing_after = \"1s\"\n")
	b := s.browser
	b.Open(s.URL("/tills"))
	b.See("No till is connected")
	b.Click("Connect your till")
	b.Click("More settings")
	b.Fill("API address", square.URL)
	b.Fill("Access token", "wrong-token")
	b.Click("Find my locations")
	b.See("refuses the sign-in", "Copy the production access token")
	b.Fill("Access token", " "+tilltest.Token+" ")
	b.Click("Find my locations")
	b.Choose("Location", "High Street")
	b.Click("Connect")
	b.See("Square · High Street", "Connected", "2 products", "None yet")

	s.reader.Presence(phonesShelf, true, tagOf(1, 1))
	require.Contains(t, s.doctor(), "it answers")
	s.Expect(events.Appeared, 1)
	square.Refuse(http.StatusUnauthorized)
	s.restart(t)
	b.See("Not heard", "High Street", "refuses the sign-in", "nothing is called missing for now")
	require.Contains(t, s.doctor(), "Copy the production access token")
	s.reader.Presence(phonesShelf, true, tagOf(1, 1))
	s.reader.Presence(phonesShelf, false, tagOf(1, 1))
	s.Expect(events.PickedUp, 1)
	square.Open(tilltest.Step{Sold: []tilltest.Line{{Product: phone, Quantity: 1}}})
	square.Trouble(nil)
	require.Equal(t, tagOf(1, 1), s.Expect(events.Sold, 1)[0].Tag)
	require.Empty(t, s.Events(events.Missing))
	b.See("Connected", "2 products")
	b.SeeNo("None yet")

	s.Must(http.MethodPut, "/api/v1/products/1", `{"name":"Aster Five","gtin":"`+gtinOf(1)+`","price":"499.00","currency":"USD"}`)
	phone.Name = "Aster 5G"
	square.Stock(phone)
	b.Click("Fetch products now")
	b.Click("Edits by hand that a change in the till replaced")
	b.See("Aster Five became Aster 5G")

	b.Click("Edit Square · High Street")
	b.Await("the other locations", "document.querySelector('option[value=\"102\"]')")
	b.Choose("Location", "Harbour")
	b.Click("Keep products and prices in step")
	b.Click("Save")
	b.See("Square · Harbour", "Not taken from this till")
	b.Click("Remove Square · Harbour")
	b.Click("Remove")
	b.See("No till is connected")
}

func TestTheGuideConnectsShopifyInJapanese(t *testing.T) {
	t.Parallel()
	shopify := tilltest.Shopify(t)
	shopify.Stock(tilltest.Product{ID: "1", Name: "Tea", SKU: "TEA", Cents: 450})
	s := openShop(t, twoShelves)
	b := s.browser
	b.Resize(390, 844)
	b.Open(s.URL("/setup/till?lang=ja"))
	signIn := func(shop string) {
		b.Choose("レジの種類", "Shopify")
		b.Fill("ストアのアドレス", shop)
		b.Fill("クライアント ID", tilltest.ClientID)
		b.Fill("クライアントシークレット", tilltest.ClientSecret)
		b.Click("詳細設定")
		b.Fill("API のアドレス", shopify.URL)
		b.Click("店舗を検索")
	}
	b.Click("レジを接続する")
	signIn("www.example.com")
	b.See("Shopify ストアのアドレスではありません")
	b.Fill("ストアのアドレス", "example")
	b.Click("店舗を検索")
	b.Choose("店舗", "High Street")
	b.Click("接続")
	b.See("Shopify · High Street", "接続済み", "1 商品")

	b.Click("別のレジを接続する")
	signIn("example")
	b.Choose("店舗", "High Street")
	b.Click("接続")
	b.See("この店舗はすでに接続されています")
	b.Click("キャンセル")
	b.Click("次へ")
	b.Await("the next step", "location.pathname === '/setup/products'")
}
