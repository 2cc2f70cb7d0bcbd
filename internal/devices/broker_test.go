package devices_test

import (
	"net/http"
	"os"
	"strings"
	"testing"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"
	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

// serveOpenly runs a broker that is not bound to loopback, and so trusts no device.
func serveOpenly(t *testing.T) *testrig.Appliance {
	shop := testrig.NewAppliance(t, "")
	settings, err := os.ReadFile(shop.Config)
	require.NoError(t, err)
	open := strings.Replace(string(settings), `broker.listen = "127.0.0.1`, `broker.listen = "`, 1)
	require.NoError(t, os.WriteFile(shop.Config, []byte(open), 0o600))
	return shop.Start()
}

func TestADeviceSignsInToTheBuiltInBrokerWithItsOwnPassword(t *testing.T) {
	t.Parallel()
	shop := serveOpenly(t)
	signIn := func(username, password string) (paho.Client, error) {
		shop.Await("the broker listens", func() bool { return testrig.Listening(shop.BrokerPort) })
		client := paho.NewClient(paho.NewClientOptions().AddBroker(testrig.Address(shop.BrokerPort)).
			SetUsername(username).SetPassword(password).SetAutoReconnect(false).SetProtocolVersion(4))
		token := client.Connect()
		require.True(t, token.WaitTimeout(testrig.Patience))
		t.Cleanup(func() { client.Disconnect(0) })
		return client, token.Error()
	}
	requireRefused := func(username, password string) {
		t.Helper()
		_, err := signIn(username, password)
		require.ErrorIs(t, err, packets.ErrorRefusedNotAuthorised)
	}
	publish := func(password, tag string) (device paho.Client) {
		shop.Await("the password is taken", func() bool {
			client, err := signIn("r", password)
			device = client
			return err == nil
		})
		token := device.Publish("readers/r/data", 1, false, `{"tag":"`+tag+`","present":true}`)
		require.True(t, token.WaitTimeout(testrig.Patience))
		require.NoError(t, token.Error())
		return device
	}
	made := hookUpFrom(t, shop.Must(http.MethodPost, "/api/v1/readers", `{"name":"r","profile":"generic-presence"}`))
	publish(made.Password, "AA01")
	requireRefused("", "")
	requireRefused("r", "mistyped")

	shop.Kill()
	shop.Start()
	device := publish(made.Password, "AA02")
	renewed := hookUpFrom(t, shop.Must(http.MethodPost, "/api/v1/readers/r/password", ""))
	shop.Await("the old password is hung up on", func() bool { return !device.IsConnectionOpen() })
	requireRefused("r", made.Password)
	device = publish(renewed.Password, "AA03")
	shop.Expect(events.Appeared, 3)

	shop.Must(http.MethodDelete, "/api/v1/settings/readers/r", "")
	shop.Await("a removed reader is hung up on", func() bool { return !device.IsConnectionOpen() })
	requireRefused("r", renewed.Password)
	require.NotContains(t, shop.Log(), made.Password)
}
