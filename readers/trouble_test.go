package readers_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

func TestTwoDevicesWithOneClientIDAreWarnedOf(t *testing.T) {
	rig := startNetwork(t, networkSpec(t, "generic-presence", ""))
	running := rig.listen(true)
	signIn := func() {
		client := signInRaw(t, running.Addr(), "esp32", "offline")
		client.send(mqttPacket(0x32, mqttText("readers/r/data"), "\x00\x01", presentAA))
		client.expect("\x40\x02\x00\x01")
	}
	signIn()
	signIn()
	require.Empty(t, rig.Statuses()[0].Warnings, "a device that restarts replaces itself")
	signIn()
	signIn()
	require.Contains(t, rig.awaitCode("client_id_shared").Message, `"esp32"`)
}

func TestASecondShelfdWithTheSameSiteIsWarnedOf(t *testing.T) {
	t.Parallel()
	spec := networkSpec(t, "generic-presence", testrig.StartMosquitto(t, "").URL())
	first := startNetwork(t, spec)
	startNetwork(t, spec)
	require.Contains(t, first.awaitCode("client_id_shared").Mend, "site")
}

func TestAnOnChangeDeviceIsAliveOnceItSignsIn(t *testing.T) {
	spec := networkSpec(t, "generic-presence", "")
	spec.Password = "secret"
	rig := startNetwork(t, spec)
	connect(t, mqttOptions(rig.listen(false).Addr().Port).SetUsername("r").SetPassword("secret"))
	require.Len(t, rig.readsOf("r", events.ReadAlive), 1)
}

func TestAWebhookOfAnotherModelIsToldWhereTheTagBelongs(t *testing.T) {
	spec := networkSpec(t, "impinj-r700", "")
	spec.Webhook = true
	spec.Password = "secret"
	rig := startNetwork(t, spec)
	post := func(body string) {
		require.NoError(t, rig.Post(t.Context(), "r", "secret", "here", strings.NewReader(body)))
	}
	for range 3 {
		post(`{"tag":"AA"}`)
	}
	require.Contains(t, rig.awaitCode("wrong_format").Mend, "tagInventoryEvent.epcHex")
	post(r700Message())
	require.Empty(t, rig.Statuses()[0].Warnings)
}

func TestGarbageThroughTheStoresBrokerOutweighsSignsOfLife(t *testing.T) {
	t.Parallel()
	server := testrig.StartMosquitto(t, "")
	rig := startNetwork(t, networkSpec(t, "generic-json", server.URL()))
	awaitSubscription(t, rig, server.Port)
	client := connect(t, mqttOptions(server.Port))
	testrig.WaitFor(t, "the reader is lost", func() bool {
		completes(t, client.Publish("readers/r/data", 1, false, `{"epc":"AA"}`))
		return len(rig.readsOf("r", events.ReadLost)) > 0
	})
	completes(t, client.Publish("readers/r/status", 1, false, "online"))
	rig.await(events.ReadOther, 1)
	require.Equal(t, "wrong_format", rig.Statuses()[0].Fault.Code)

	completes(t, client.Publish("readers/r/data", 1, false, `{"tag":"AA"}`))
	testrig.WaitFor(t, "all is well again", func() bool {
		status := rig.Statuses()[0]
		return status.Fault == nil && len(status.Warnings) == 0
	})
}
