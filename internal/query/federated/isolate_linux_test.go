package federated_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

// onlyChild waits until shelfd has one child.
func onlyChild(shop *testrig.Appliance) (id int) {
	shop.Await("there is one child", func() bool {
		children := shop.Children()
		if len(children) == 1 {
			id = children[0]
		}
		return id != 0
	})
	return id
}

func TestAChildsEndCostsOneStatement(t *testing.T) {
	t.Parallel()
	erp := testrig.StartPostgres(t)
	erp.Exec("CREATE TABLE stock AS SELECT 1 AS n", "CREATE VIEW slow AS SELECT pg_sleep(600)::text AS n")
	shop := testrig.Serve(t, fmt.Sprintf("[[source]]\nname = \"erp\"\nurl = %q\ntables = [\"stock\", \"slow\"]\nwritable = true\nisolate = true\n", erp.URL))
	for _, end := range []struct {
		signal           syscall.Signal
		timeout, message string
	}{{syscall.SIGKILL, "1m", "its process ended"}, {syscall.SIGSTOP, "3s", "no answer in time"}} {
		failed := make(chan string)
		go func() {
			_, message, _ := shop.Try("query", "--write", "--timeout", end.timeout,
				"UPDATE erp.stock SET n = 7; UPDATE erp.stock SET n = (SELECT n FROM erp.slow)")
			failed <- message
		}()
		require.NoError(t, syscall.Kill(onlyChild(shop), end.signal))
		require.Regexp(t, "nothing was changed: .*source erp: "+end.message, <-failed)
		require.Empty(t, shop.Children())
		erp.Exec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")
		require.Equal(t, `{"n":1}`+"\n", shop.Run("query", "--json", "SELECT n FROM erp.stock"))
	}
}

func TestLookUpsOutliveTheirChild(t *testing.T) {
	t.Parallel()
	service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, `{"name": %q}`, r.Header.Get("X-Key"))
	}))
	defer service.Close()
	shop := testrig.Serve(t, testrig.PresenceReader+fmt.Sprintf(`[[source]]
name = "webshop"
url = "%s/{gtin}"
token = "Tea"
token_header = "X-Key"
lookup_timeout = "30s"
isolate = true
`, service.URL))
	publisher := testrig.NewPublisher(t, shop.BrokerPort)
	for n := range 2 {
		tag, _ := testrig.SGTIN(1+n, 1)
		publisher.Presence(1, true, tag)
		require.Equal(t, "Tea", shop.Expect(events.Appeared, 1+n)[n].Product.Name)
		require.NoError(t, syscall.Kill(onlyChild(shop), syscall.SIGKILL))
	}
}
