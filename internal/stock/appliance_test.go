package stock

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/e2e/testrig"
)

func TestTheBookComesFromADatabaseAndTheCountGoesBack(t *testing.T) {
	for name, start := range map[string]func(testing.TB, ...string) *testrig.Database{
		"PostgreSQL": testrig.StartPostgres, "MariaDB": testrig.StartMariaDB,
	} {
		t.Run(name, func(t *testing.T) { countAgainst(t, start(t), name == "MariaDB") })
	}
}

func countAgainst(t *testing.T, erp *testrig.Database, isolate bool) {
	erp.Exec(`CREATE TABLE bins (id int PRIMARY KEY, code varchar(20), on_hand numeric(9, 3), as_of timestamp NULL)`,
		`INSERT INTO bins VALUES (1, 'SOCK', 10, NULL), (2, 'LACE', 4, '2020-01-02 03:04:05'), (3, 'LACE', 2, '2020-01-02 03:04:05'),
			(4, 'CLOTH', 1.5, NULL), (5, 'UNLISTED', 3, NULL)`)
	box := testrig.Serve(t, fmt.Sprintf(`[[source]]
		name = "erp"
		url = %q
		tables = ["bins"]
		writable = true
		isolate = %t
		stock = "SELECT code AS sku, on_hand AS quantity, as_of AS at FROM bins"`, erp.URL, isolate))
	box.Must(http.MethodPost, "/api/v1/products", `{"sku":"SOCK","gtin":"4901234567894","name":"Sock","price":"4.50"}`)
	box.Must(http.MethodPost, "/api/v1/products", `{"sku":"LACE","name":"Lace"}`)
	box.Must(http.MethodPost, "/api/v1/sales", `{"id":"1","time":"2021-01-01T00:00:00Z","lines":[{"sku":"SOCK"},{"sku":"LACE"}]}`)
	require.Contains(t, box.Must(http.MethodPost, "/api/v1/stock/fetch", ""), `"products":3,"skipped":1`)

	box.Must(http.MethodPost, "/api/v1/counts", "{}")
	box.Must(http.MethodPost, "/api/v1/counts/1/batches", `{"lines":[{"code":"4901234567894","quantity":8}]}`)
	require.NotContains(t, box.Run("query", "SELECT sku FROM counted_stock"), "SOCK")
	box.Must(http.MethodPost, "/api/v1/counts/1/approve", "{}")
	require.JSONEq(t, `{"sku":"SOCK","book":10,"counted":8,"difference":-2,"value":-9}`,
		box.Run("query", "--json", "SELECT sku, book, counted, difference, value FROM counted_stock WHERE counted IS NOT NULL"))
	box.Run("query", "--write", `UPDATE erp.bins SET on_hand = on_hand + c.difference FROM counted_stock c
		WHERE c.count_id = 1 AND c.sku = bins.code AND c.difference <> 0`)
	written, err := erp.Column(`SELECT on_hand FROM bins WHERE id <= 2 ORDER BY id`)
	require.NoError(t, err)
	require.Equal(t, []string{"8.000", "4.000"}, written)

	erp.Kill()
	status, _ := box.Request(http.MethodPost, "/api/v1/stock/fetch", "")
	require.Equal(t, http.StatusBadGateway, status)
	page := testrig.GetJSON[Page](box, "/api/v1/stock?q=lace")
	require.NotNil(t, page.Source.Fault)
	require.EqualValues(t, 5, *page.Lines[0].Book)
}
