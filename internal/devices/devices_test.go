package devices_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/devices"
	"shelfd/internal/e2e/testrig"
	"shelfd/readers"
	"shelfd/readers/sim"
)

const tag = "3034257BF7194E4000001A85"

type hookUp struct{ Address, Topic, Username, Password string }

func hookUpFrom(t *testing.T, reply string) (answer hookUp) {
	require.NoError(t, json.Unmarshal([]byte(reply), &answer))
	return answer
}

func readersOf(shop *testrig.Appliance) []devices.Reader {
	return testrig.GetJSON[struct{ Readers []devices.Reader }](shop, "/api/v1/readers").Readers
}

func post(t *testing.T, address, body string) int {
	response, err := http.Post(address, "application/json", strings.NewReader(body))
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	return response.StatusCode
}

func TestAnInstallerAddsAWebhookReaderWithAPasswordOfItsOwn(t *testing.T) {
	t.Parallel()
	shop := testrig.Serve(t, "")
	const setting, message = `{"name":"door","profile":"generic-presence","webhook":true}`, `{"tag":"` + tag + `","present":true}`
	made := hookUpFrom(t, shop.Must(http.MethodPost, "/api/v1/readers", setting))
	require.Equal(t, "waiting", readersOf(shop)[0].State)
	require.NotContains(t, shop.Must(http.MethodGet, "/api/v1/settings", ""), made.Password)
	status, reply := shop.Request(http.MethodPost, "/api/v1/readers", setting)
	require.Equal(t, http.StatusUnprocessableEntity, status, reply)

	withPassword := made.Address + "?token=" + made.Password
	require.Equal(t, http.StatusUnauthorized, post(t, made.Address, message))
	require.Equal(t, http.StatusUnauthorized, post(t, made.Address+"?token="+testrig.Token, message))
	require.Equal(t, http.StatusRequestEntityTooLarge, post(t, withPassword, strings.Repeat(" ", readers.MaxMessageBytes+1)))
	require.Equal(t, http.StatusOK, post(t, withPassword, "{broken"))
	require.Equal(t, http.StatusOK, post(t, strings.Replace(made.Address, "//", "//door:"+made.Password+"@", 1), message))
	require.EqualValues(t, 2, readersOf(shop)[0].BadMessages)

	shop.Kill()
	require.Len(t, shop.Start().Events(events.Appeared), 1, "what was answered with 200 was on disk")
	shop.Await("the password outlives a restart", func() bool { return post(t, withPassword, message) == http.StatusOK })
	renewed := hookUpFrom(t, shop.Must(http.MethodPost, "/api/v1/readers/door/password", ""))
	require.Equal(t, http.StatusUnauthorized, post(t, withPassword, message))
	require.Equal(t, http.StatusOK, post(t, made.Address+"?token="+renewed.Password, message))
	require.NotContains(t, shop.Log(), made.Password)
}

func TestAutoProbeAdoptsATopicUnderTheUsersOwnProfile(t *testing.T) {
	t.Parallel()
	shop := testrig.Serve(t, "auto_probe = true")
	manual, err := os.ReadFile(filepath.Join(testrig.Root(), "docs", "profiles.md"))
	require.NoError(t, err)
	example := func(language string) string {
		return regexp.MustCompile("(?s)```" + language + "\n(.*?)```").FindStringSubmatch(string(manual))[1]
	}
	dir := filepath.Join(shop.DataDir, "profiles")
	require.NoError(t, os.Mkdir(dir, 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "intel-rsp.toml"), []byte(example("toml")), 0o600))

	publisher := testrig.NewPublisher(t, shop.BrokerPort)
	shop.Await("the tag appears", func() bool {
		publisher.Send("rfid/rsp/data/RSP-15", example("json"))
		return len(shop.Events(events.Appeared)) > 0
	})
	adopted := readersOf(shop)
	require.Len(t, adopted, 1)
	require.Equal(t, []string{"RSP-15", "intel-rsp", "up"}, []string{adopted[0].Name, adopted[0].Profile, adopted[0].State})
	require.Equal(t, -59.1, *adopted[0].Recent[0].RSSI)
	require.Equal(t, "RSP-15/1", shop.Events(events.Appeared)[0].Shelf)
}

func TestAnLLRPReaderMakesAPickUpAndItsLossMakesNone(t *testing.T) {
	t.Parallel()
	reader, err := sim.NewLLRP(sim.LLRPOptions{})
	require.NoError(t, err)
	defer reader.Close()
	reader.Put(tag, 1)
	shop := testrig.Serve(t, fmt.Sprintf("[[reader]]\nname = \"r\"\nprofile = \"llrp\"\nurl = %q", reader.URL()))
	shop.Expect(events.Appeared, 1)

	reader.Freeze(true)
	shop.Expect(events.ReaderDown, 1)
	require.Equal(t, "down", readersOf(shop)[0].State)
	reader.Freeze(false)
	shop.Await("it is up again", func() bool { return readersOf(shop)[0].State == "up" })
	// A tag that is not heard after the outage may have left during it, which is no pick-up.
	before := readersOf(shop)[0].Reads
	shop.Await("the tag is heard again", func() bool { return readersOf(shop)[0].Reads >= before+10 })
	require.Empty(t, shop.Events(events.PickedUp))
	reader.Take(tag)
	require.Equal(t, tag, shop.Expect(events.PickedUp, 1)[0].Tag)
}

func TestReadsStampedByAWrongClockStillMakeItems(t *testing.T) {
	t.Parallel()
	shop := testrig.Serve(t, "[[reader]]\nname = \"r\"\nprofile = \"impinj-r700\"")
	publisher := testrig.NewPublisher(t, shop.BrokerPort)
	shop.Await("the tag appears", func() bool {
		stamp := time.Now().AddDate(-20, 0, 0).Format(time.RFC3339Nano)
		publisher.Send("readers/r/data", fmt.Sprintf(`{"timestamp":%q,"tagInventoryEvent":{"epcHex":%q}}`, stamp, tag))
		return len(shop.Events(events.Appeared)) > 0
	})
	require.Equal(t, "clock_wrong", readersOf(shop)[0].Warnings[0].Code)
}

func TestAWrongReaderSettingNamesItsKeyAndMend(t *testing.T) {
	t.Parallel()
	for keys, want := range map[string]string{
		`profile = "impinj"`: `profile: no profile is called "impinj"`,
		`profile = "llrp"`:   `url = "llrp://HOST"`,
		"profile = \"tasmota\"\ntopic = \"tele/#/SENSOR\"":   "topic:",
		"profile = \"tasmota\"\nurl = \"https://u:pw9@box\"": "webhook = true",
		"profile = \"tasmota\"\nwebhook = true":              "password:",
	} {
		_, stderr, status := testrig.NewAppliance(t, "[[reader]]\nname = \"r\"\n"+keys).Try("serve")
		require.Equal(t, 1, status)
		require.Contains(t, stderr, want)
		require.Contains(t, stderr, "shelfd.toml:")
		require.NotContains(t, stderr, "pw9")
	}
}

func TestDecodePrintsLinesAndCountsWhatItSkips(t *testing.T) {
	t.Parallel()
	shop := testrig.NewAppliance(t, "")
	path := filepath.Join(t.TempDir(), "capture.txt")
	require.NoError(t, os.WriteFile(path, []byte("0x00, 0x7E\n04 3e 0000000a 00000007\n"), 0o600))
	stdout, stderr, status := shop.Try("decode", path, "--hex", "--profile", "llrp")
	require.Equal(t, []string{`{"kind":"alive"}` + "\n", "skipped 2 bytes\n"}, []string{stdout, stderr})
	require.Zero(t, status)
	_, stderr, status = shop.Try("decode", path, "--profile", "generic-json")
	require.Equal(t, 1, status)
	require.Contains(t, stderr, "not JSON")
	_, _, status = shop.Try("decode", path, "--profile", "nothing")
	require.Equal(t, 2, status)
}

func TestAPostRetriedAcrossACrashMakesOneScan(t *testing.T) {
	t.Parallel()
	shop := testrig.Serve(t, "[[reader]]\nname = \"r\"\nprofile = \"generic-json\"\nreports = \"once\"\nwebhook = true\npassword = \"word\"")
	tap := func(second int) {
		body := fmt.Sprintf(`{"tag":%q,"time":"2026-01-05T10:00:%02dZ"}`, tag, second)
		shop.Await("the post is taken", func() bool { return post(t, shop.URL("/api/v1/readers/r/webhook?token=word"), body) == http.StatusOK })
	}
	tap(1)
	shop.Kill()
	shop.Start()
	tap(1)
	require.Len(t, shop.Events(events.Scanned), 1)
	tap(30)
	require.Len(t, shop.Events(events.Scanned), 2)
}

func TestTheStoresRegionIsCheckedOnReadersThatCanTellTheirs(t *testing.T) {
	t.Parallel()
	reader, err := sim.NewLLRP(sim.LLRPOptions{})
	require.NoError(t, err)
	defer reader.Close()
	shop := testrig.Serve(t, fmt.Sprintf("region = \"eu\"\n[[reader]]\nname = \"a\"\nprofile = \"llrp\"\nurl = %q\n[[reader]]\nname = \"b\"\nprofile = \"tasmota\"", reader.URL()))
	shop.Await("the region is refused", func() bool { fault := readersOf(shop)[0].Fault; return fault != nil && fault.Code == "region_refused" })
	require.Empty(t, readersOf(shop)[1].Warnings)
	require.Contains(t, shop.Must(http.MethodGet, "/api/v1/topics", ""), `"refused_sign_ins":[]`)
}
