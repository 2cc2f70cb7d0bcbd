package devices_test

import (
	"fmt"
	"net/http"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

func TestAReaderThatSendsGarbageSaysSoUntilItSendsAGoodMessage(t *testing.T) {
	t.Parallel()
	shop := testrig.Serve(t, testrig.PresenceReader)
	publisher := testrig.NewPublisher(t, shop.BrokerPort)
	publisher.Send("readers/p/data", "UID: 04 A3")
	reader := readersOf(shop)[0]
	require.Equal(t, "down", reader.State)
	require.Equal(t, "wrong_format", reader.Fault.Code)
	require.Contains(t, reader.Fault.Mend, `{"tag":"...","antenna":1,"present":true}`)
	require.Empty(t, reader.Warnings)

	publisher.Presence(1, true, tag)
	reader = readersOf(shop)[0]
	require.Equal(t, "up", reader.State)
	require.Empty(t, reader.Warnings)

	for range 3 {
		publisher.Send("readers/p/data", "UID: 04 A3")
	}
	require.Contains(t, shop.Expect(events.ReaderDown, 1)[0].Reason, "do not fit the model")
	require.Equal(t, "wrong_format", readersOf(shop)[0].Fault.Code)
}

func TestAReaderThatKeepsDroppingIsShownToStaffAndStoresFewEvents(t *testing.T) {
	t.Parallel()
	shop := testrig.Serve(t, testrig.PresenceReader)
	publisher := testrig.NewPublisher(t, shop.BrokerPort)
	publisher.Presence(1, true, tag)
	for range 40 {
		publisher.Send("readers/p/status", "offline")
		publisher.Send("readers/p/status", "online")
	}
	require.Len(t, shop.Events(events.ReaderUp, events.ReaderDown), 10)
	reader := readersOf(shop)[0]
	require.Equal(t, "down", reader.State)
	require.Equal(t, "flapping", reader.Fault.Code)
	require.Contains(t, shop.Must(http.MethodGet, "/api/v1/status", ""), "keeps dropping: p.")
}

func TestACorrectedBrokerPasswordLeavesTheReaderWaiting(t *testing.T) {
	t.Parallel()
	passwords := filepath.Join(t.TempDir(), "passwords")
	require.NoError(t, exec.Command(testrig.Program(t, "mosquitto_passwd"), "-c", "-b", passwords, "shelfd", "right").Run())
	server := testrig.StartMosquitto(t, "password_file "+passwords)
	shop := testrig.Serve(t, "")
	save := func(password string) {
		const setting = `{"name":"r","profile":"generic-presence","url":%q,"username":"shelfd","password":%q}`
		shop.Must(http.MethodPut, "/api/v1/settings/readers/r", fmt.Sprintf(setting, server.URL(), password))
	}
	save("wrong")
	shop.Expect(events.ReaderDown, 1)
	save("right")
	reader := readersOf(shop)[0]
	require.Equal(t, "waiting", reader.State)
	require.Nil(t, reader.Fault)
}
