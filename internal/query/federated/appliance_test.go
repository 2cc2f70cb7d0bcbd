package federated_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

func TestTheApplianceNamesAndQueriesRemoteProducts(t *testing.T) {
	erp := testrig.StartPostgres(t)
	tag, gtin := testrig.SGTIN(1, 1)
	erp.Exec(fmt.Sprintf("CREATE TABLE products AS SELECT '%s' gtin, '=Tea()' AS name, 3.50 price", gtin))
	shop := testrig.Serve(t, testrig.PresenceReader+fmt.Sprintf(`[[source]]
name = "erp"
url = %q
tables = ["products"]
lookup = "SELECT name, price FROM products WHERE gtin = :gtin"
lookup_timeout = "30s"
`, erp.URL))
	testrig.NewPublisher(t, shop.BrokerPort).Presence(1, true, tag)
	require.Equal(t, "=Tea()", shop.Expect(events.Appeared, 1)[0].Product.Name)
	require.Contains(t, shop.Must(http.MethodGet, "/api/v1/sources", ""), `"state":"up"`)
	verdict := shop.Must(http.MethodPost, "/api/v1/sources/test", fmt.Sprintf(`{"source": {"name": "erp"}, "barcode": %q}`, gtin))
	require.Contains(t, verdict, `"ok":true,"tables":[{"name":"erp.products","columns":["gtin","name","price"]}]`)
	require.Contains(t, verdict, `"price":"3.50"`)

	const join = "SELECT e.quantity n, p.name, p.price FROM events e JOIN erp.products p USING (gtin) WHERE kind = 'appeared'"
	require.Equal(t, `{"n":1,"name":"=Tea()","price":"3.50"}`+"\n", shop.Run("query", "--json", join))
	require.Equal(t, 0, shop.Stop())
	require.Equal(t, "\uFEFFn,name,price\r\n1,'=Tea(),3.50\r\n", shop.Run("query", "--csv", join))
	require.Equal(t, "n  name    price\n1  =Tea()  3.50\n", shop.Run("query", join))
	require.Contains(t, shop.Run("query", "--explain", join), fmt.Sprintf(`FROM "products" WHERE "gtin" IN ($1) with [%q]`, gtin))

	rows, message, status := shop.Try("query", "--json", "--limit=1", "VALUES (1), (2)")
	require.Equal(t, []any{"{\"column1\":1}\n", 1}, []any{rows, status})
	require.Contains(t, message, "cut at the limit")
}
