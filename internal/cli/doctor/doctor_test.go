package doctor_test

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/cli/doctor"
	"shelfd/internal/e2e/testrig"
)

// faults runs doctor, and gives the message of each fault by its check.
func faults(t *testing.T, shop *testrig.Appliance) map[string]string {
	t.Helper()
	stdout, _, status := shop.Try("doctor", "--json")
	found := map[string]string{}
	for line := range strings.Lines(stdout) {
		var finding doctor.Finding
		require.NoError(t, json.Unmarshal([]byte(line), &finding))
		require.Equal(t, finding.State != doctor.OK, finding.Fix != "", line)
		if finding.State == doctor.Fault {
			found[finding.Check] = finding.Message
		}
	}
	require.Equal(t, min(len(found), 1), status, stdout)
	return found
}

func TestASoundApplianceHasNoFaultRunningOrNot(t *testing.T) {
	t.Parallel()
	office := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer office.Close()
	shop := testrig.NewAppliance(t, testrig.PresenceReader+fmt.Sprintf("[[destination]]\nname = \"hq\"\nurl = %q\n", office.URL))
	require.Empty(t, faults(t, shop))
	require.Empty(t, faults(t, shop.Start()))
}

func TestEachBrokenLinkIsNamedRunningOrNot(t *testing.T) {
	t.Parallel()
	nobody := testrig.Address(testrig.FreePort(t))
	shop := testrig.NewAppliance(t, fmt.Sprintf(`
reader = [{name = "usb", profile = "m100", url = "serial://%s"}]
destination = [{name = "hq", url = "http://%[2]s/"}]
source = [{name = "erp", url = "postgres://shop:hush@%[2]s/db", tables = ["products"]}]`, filepath.ToSlash(t.TempDir())+"/ttyUSB0", nobody))
	check := func() {
		found := faults(t, shop)
		require.Len(t, found, 3, found)
		require.NotEmpty(t, found["reader usb"])
		require.NotEmpty(t, found["destination hq"])
		require.NotEmpty(t, found["source erp"])
		require.NotContains(t, found["source erp"], "hush")
	}
	check()
	shop.Start().Await("the reader is missed", func() bool { return strings.Contains(shop.Must(http.MethodGet, "/api/v1/readers", ""), `"fault"`) })
	check()
}

func TestATakenPortADamagedArchiveAndAWrongConfigAreNamed(t *testing.T) {
	t.Parallel()
	shop := testrig.NewAppliance(t, "")
	squatter, err := net.Listen("tcp", testrig.Address(shop.BrokerPort))
	require.NoError(t, err)
	defer squatter.Close()
	require.Contains(t, faults(t, shop), "port "+squatter.Addr().String())

	require.NoError(t, os.WriteFile(filepath.Join(shop.DataDir, "shelfd.db"), []byte(strings.Repeat("junk", 2000)), 0o600))
	require.Contains(t, faults(t, shop)["archive"], "damaged")

	shop.Configure("curency = \"EUR\"")
	require.Contains(t, faults(t, shop)["config"], "shelfd.toml:5: curency")
}
