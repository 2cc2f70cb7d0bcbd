package readers_test

import (
	"bytes"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/readers"
)

const presentAA = `{"tag":"AA","present":true}`

func mqttPacket(kind byte, parts ...string) []byte {
	body, packet := strings.Join(parts, ""), []byte{kind}
	size := len(body)
	for ; size > 127; size >>= 7 {
		packet = append(packet, byte(size)|128)
	}
	return append(append(packet, byte(size)), body...)
}

func mqttText(text string) string {
	return string([]byte{byte(len(text) >> 8), byte(len(text))}) + text
}

// rawClient lets a test see the broker's very bytes.
type rawClient struct {
	net.Conn
	t testing.TB
}

func dialRaw(t testing.TB, address net.Addr, packets ...[]byte) rawClient {
	conn, err := net.Dial("tcp", address.String())
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(testrig.Patience)))
	client := rawClient{conn, t}
	client.send(packets...)
	return client
}

func signInRaw(t testing.TB, address net.Addr, id, will string) rawClient {
	flags, rest := "\x02", ""
	if will != "" {
		flags, rest = "\x06", mqttText("readers/r/status")+mqttText(will)
	}
	client := dialRaw(t, address, mqttPacket(0x10, mqttText("MQTT"), "\x04", flags, "\x00\x00", mqttText(id), rest))
	client.expect("\x20\x02\x00\x00")
	return client
}

func (c rawClient) send(packets ...[]byte) {
	_, err := c.Write(bytes.Join(packets, nil))
	require.NoError(c.t, err)
}

func (c rawClient) expect(want string) {
	c.t.Helper()
	got := make([]byte, len(want))
	_, err := io.ReadFull(c, got)
	require.NoError(c.t, err)
	require.Equal(c.t, []byte(want), got)
}

func (c rawClient) expectHangUp() {
	c.t.Helper()
	_, err := io.Copy(io.Discard, c)
	if timeout, ok := err.(net.Error); ok { //nolint:errorlint // Copy does not wrap
		require.False(c.t, timeout.Timeout())
	}
}

func TestBrokerAcknowledgesInOrderAndOnlyAfterTheCommit(t *testing.T) {
	rig := startNetwork(t, networkSpec(t, "generic-presence", ""))
	client := signInRaw(t, rig.listen(true).Addr(), "c", "")
	rig.hold(true)
	client.send(
		mqttPacket(0x32, mqttText("readers/r/data"), "\x00\x01", presentAA),
		mqttPacket(0x32, mqttText("nobody/home"), "\x00\x02", presentAA),
		mqttPacket(0x32, mqttText("readers/r/data"), "\x00\x03", "{broken"),
		mqttPacket(0x3B, mqttText("readers/r/data"), "\x00\x01", presentAA),
	)
	reads := rig.await(events.ReadPresent, 2)
	client.send(mqttPacket(0xC0))
	client.expect("\xD0\x00") // the ping's answer overtakes every acknowledgement
	rig.hold(false)
	client.expect("\x40\x02\x00\x01\x40\x02\x00\x02\x40\x02\x00\x03\x40\x02\x00\x01")

	require.False(t, reads[1].Retained, "a live message with the retain flag is news")
	first, again := rig.deliveries[0], rig.deliveries[2]
	require.Equal(t, events.Delivery{Digest: first.Digest, PacketID: 1, Again: true}, again)
	status := rig.Statuses()[0]
	require.EqualValues(t, 1, status.BadMessages)
	require.Contains(t, status.LastBadCause, "{broken")
}

func TestBrokerCompletesQoS2UnderMQTT5(t *testing.T) {
	rig := startNetwork(t, networkSpec(t, "generic-presence", ""))
	client := dialRaw(t, rig.listen(true).Addr(), mqttPacket(0x10, mqttText("MQTT"), "\x05\x02\x00\x00\x00", mqttText("c")))
	header := make([]byte, 2)
	_, err := io.ReadFull(client, header)
	require.NoError(t, err)
	_, err = io.CopyN(io.Discard, client, int64(header[1]))
	require.NoError(t, err)

	rig.hold(true)
	client.send(mqttPacket(0x34, mqttText("readers/r/data"), "\x00\x09\x00", presentAA))
	rig.await(events.ReadPresent, 1)
	require.NoError(t, client.SetReadDeadline(time.Now().Add(100*time.Millisecond)))
	_, err = client.Read(header)
	require.ErrorIs(t, err, os.ErrDeadlineExceeded, "nothing is acknowledged before the commit")
	require.NoError(t, client.SetReadDeadline(time.Now().Add(testrig.Patience)))
	rig.hold(false)
	client.expect("\x50\x02\x00\x09")
	client.send(mqttPacket(0x62, "\x00\x09"))
	client.expect("\x70\x02\x00\x09")
	require.Len(t, rig.readsOf("r", events.ReadPresent), 1)
}

func TestBrokerDeliversAWillOnlyForALostDevice(t *testing.T) {
	rig := startNetwork(t, networkSpec(t, "generic-presence", ""))
	running := rig.listen(true)
	polite := signInRaw(t, running.Addr(), "polite", "offline")
	polite.send(mqttPacket(0xE0))
	polite.expectHangUp()
	replaced := signInRaw(t, running.Addr(), "same", "offline")
	successor := signInRaw(t, running.Addr(), "same", "offline")
	replaced.expectHangUp()
	signInRaw(t, running.Addr(), "still-here", "offline")

	require.NoError(t, successor.Close())
	rig.await(events.ReadLost, 1)
	running.Close()
	require.Len(t, rig.readsOf("r", events.ReadLost), 1)
	require.Equal(t, "The device went offline.", rig.Statuses()[0].Fault.Message)
}

func TestBrokerRefusesOversizedPacketsFromTheirHeaders(t *testing.T) {
	rig := startNetwork(t, networkSpec(t, "generic-presence", ""))
	address := rig.listen(true).Addr()
	dialRaw(t, address, []byte{0x10, 0xFF, 0xFF, 0x7F}).expectHangUp()

	client := signInRaw(t, address, "c", "")
	client.send(mqttPacket(0x30, mqttText("readers/r/data"), presentAA), []byte{0x30, 0xFF, 0xFF, 0xFF, 0x7F})
	client.expectHangUp()
	testrig.WaitFor(t, "the cause is shown", func() bool { return strings.Contains(rig.Statuses()[0].LastBadCause, "4 MiB") })
}

func TestBrokerConfinesEachReaderToItsOwnTopic(t *testing.T) {
	own, other := networkSpec(t, "generic-presence", ""), networkSpec(t, "generic-presence", "")
	own.Password, other.Name = "secret", "other"
	rig := startNetwork(t, own, other)
	port := rig.listen(false).Addr().Port
	for _, login := range [][2]string{{"", ""}, {"other", ""}, {"other", "secret"}, {"r", "wrong"}} {
		_, err := tryConnect(t, mqttOptions(port).SetUsername(login[0]).SetPassword(login[1]))
		require.Error(t, err, login)
	}
	require.Contains(t, rig.awaitCode("credentials").Message, "wrong password")

	client := connect(t, mqttOptions(port).SetUsername("r").SetPassword("secret"))
	completes(t, client.Publish("readers/other/data", 1, false, presentAA))
	require.Contains(t, rig.awaitCode("wrong_topic").Message, "readers/other/data")
	completes(t, client.Publish("readers/r/data", 1, false, presentAA))
	require.Len(t, rig.readsOf("r", events.ReadPresent), 1)
	require.Empty(t, rig.readsOf("other", events.ReadPresent))
	require.Empty(t, rig.Statuses()[0].Warnings)

	own.Password = "renewed"
	require.NoError(t, rig.Apply([]readers.Spec{own, other}))
	testrig.WaitFor(t, "the old password is hung up on", func() bool { return !client.IsConnectionOpen() })
}

func TestChangingAReaderLosesNoMessage(t *testing.T) {
	spec := networkSpec(t, "generic-presence", "")
	rig := startNetwork(t, spec)
	client := signInRaw(t, rig.listen(true).Addr(), "c", "")
	const rounds, each = 50, 40
	for round := range rounds {
		client.send(bytes.Repeat(mqttPacket(0x30, mqttText("readers/r/data"), presentAA), each))
		spec.Password = fmt.Sprint(round)
		require.NoError(t, rig.Apply([]readers.Spec{spec}))
	}
	require.Len(t, rig.await(events.ReadPresent, rounds*each), rounds*each)
}

func TestUnclaimedTopicsAreListedWithTheProfileThatFits(t *testing.T) {
	rig := startNetwork(t)
	client := connect(t, mqttOptions(rig.listen(true).Addr().Port))
	sent := [][4]string{
		{"a/r700/events", `{"tagInventoryEvent":{"epc":"ikUCJA=="}}`, "impinj-r700", "a/r700/#"},
		{"b/fx", `{"data":{"idHex":"aa01"},"type":"SIMPLE"}`, "zebra-iotc", "b/fx"},
		{"c/data", `{"tag":"AA"}`, "generic-json", "c/#"},
		{"d/data", presentAA, "generic-presence", "d/#"},
		{"e/sensor/hx711/state", "1200", "esphome", "e/sensor/hx711/state"},
		{"f/thermostat", "21", "", "f/thermostat"},
		{"tele/jam/SENSOR", `{"HX711":{"Weight":1.5}}`, "tasmota", "tele/jam/#"},
	}
	for _, message := range sent {
		completes(t, client.Publish(message[0], 1, false, message[1]))
	}
	var got [][4]string
	for _, found := range rig.Unclaimed(builtIn(t)) {
		got = append(got, [4]string{found.Topic, found.Sample, found.Profile, found.Filter})
	}
	require.Equal(t, sent, got)

	for n := range 1000 {
		client.Publish(fmt.Sprint("flood/", n), 0, false, "x")
	}
	completes(t, client.Publish("flood/end", 1, false, "x"))
	require.Len(t, rig.Unclaimed(builtIn(t)), 256)
}

func TestTheLiveViewStaysBoundedUnderInventedTags(t *testing.T) {
	rig := startNetwork(t, networkSpec(t, "generic-json", ""))
	client := connect(t, mqttOptions(rig.listen(true).Addr().Port))
	completes(t, client.Publish("readers/r", 1, false, `{"tag":"AA","antenna":3,"rssi_dbm":-41}`))
	seen, err := rig.Watch("r")
	require.NoError(t, err)
	require.Len(t, seen, 1)
	require.Equal(t, 3, seen[0].Antenna)
	require.Equal(t, -41.0, *seen[0].RSSI)

	var flood []string
	for n := range 20_000 {
		flood = append(flood, fmt.Sprintf(`{"tag":"%08X"}`, n))
	}
	completes(t, client.Publish("readers/r", 1, false, "["+strings.Join(flood, ",")+"]"))
	seen, err = rig.Watch("r")
	require.NoError(t, err)
	require.Len(t, seen, 5000)
	require.Len(t, rig.Statuses()[0].Recent, 32)
}
