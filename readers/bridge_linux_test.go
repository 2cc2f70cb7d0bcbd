package readers_test

import (
	"io"
	"net"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"shelfd/events"
	"shelfd/readers"
)

// listenAsBridge returns a tcp:// URL, and the connections made to it.
func listenAsBridge(t *testing.T) (url string, accept func() net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { listener.Close() })
	return "tcp://" + listener.Addr().String(), func() net.Conn {
		conn, err := listener.Accept()
		require.NoError(t, err)
		t.Cleanup(func() { conn.Close() })
		return conn
	}
}

func TestSerialDevicesAreReadThroughABridgeThatRestarts(t *testing.T) {
	t.Parallel()
	models := map[string]struct {
		speed uint32
		kind  events.ReadKind
	}{
		"m100":        {unix.B115200, events.ReadSeen},
		"em4100":      {unix.B9600, events.ReadSeen},
		"mt-sics":     {unix.B9600, events.ReadWeight},
		"nexmosphere": {unix.B115200, events.ReadPresent},
	}
	together(t, []string{"m100", "em4100", "mt-sics", "nexmosphere"}, func(t *testing.T, name string) {
		path := pathOf(plugIn(t, name).URL())
		url, accept := listenAsBridge(t)
		spec := serialSpec(t, name, url)
		spec.Region = "us"
		bench := startSerial(t, spec)
		for range 2 {
			start := len(bench.readsOf("r"))
			conn := accept()
			fd, err := unix.Open(path, unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK, 0)
			require.NoError(t, err)
			line := unix.Termios{Cflag: unix.CS8 | unix.CREAD | unix.CLOCAL | models[name].speed}
			line.Cc[unix.VMIN] = 1
			require.NoError(t, unix.IoctlSetTermios(fd, unix.TCSETSF, &line))
			port := os.NewFile(uintptr(fd), path)
			go func() { _, _ = io.Copy(port, conn) }()
			go func() { _, _ = io.Copy(conn, port) }()
			bench.from("r", start, models[name].kind)

			start = len(bench.readsOf("r"))
			require.NoError(t, conn.Close())
			require.NoError(t, port.Close())
			require.Contains(t, bench.from("r", start, events.ReadLost).Detail, "bridge")
		}
	})
}

func TestABridgeWithNothingBehindItSaysWhatToCheck(t *testing.T) {
	t.Parallel()
	url, accept := listenAsBridge(t)
	bench := startSerial(t, serialSpec(t, "mt-sics", url))
	accept()
	require.Contains(t, bench.fault("bridge_line").Mend, "9600 baud 8N1")
}

func TestSensorSettingsThatCannotWorkAreRefused(t *testing.T) {
	manager := readers.NewManager(readers.Options{})
	check := func(spec readers.Spec) error { return manager.Check([]readers.Spec{spec}) }
	for _, url := range []string{"tcp://127.0.0.1", "tcp://:4001", "tcp://127.0.0.1:70000", "tcp://127.0.0.1:4001?baud=9600"} {
		require.ErrorContains(t, check(serialSpec(t, "em4100", url)), "host and port", url)
	}
	require.ErrorContains(t, check(serialSpec(t, "keyboard", "")), "input:///dev/input")
	tags := serialSpec(t, "generic-presence", "")
	tags.Invert = true
	require.ErrorContains(t, check(tags), "is for switches")
	all := serialSpec(t, "zigbee2mqtt", "")
	all.Tag = "jar"
	require.ErrorContains(t, check(all), "that sensor's own topic")
}

func TestAUsersProfileMakesAProductOfASwitch(t *testing.T) {
	const door = `
link = "message"
decoder = "rules"
reports = "change"
[[message.json]]
kind = "presence"
present = "sensor.open"
fixed_tag = "safe"
invert = true`
	lines, _ := decodeInputs(t, userSpec(t, door, "").Profile,
		caseInput{data: []byte(`{"sensor":{"open":false}}`)}, caseInput{data: []byte(`{"sensor":{"open":true}}`)})
	require.Equal(t, []readers.Line{{Kind: "read", Tag: "safe"}, {Kind: "absent", Tag: "safe"}}, lines)

	const arduino = `
link = "serial"
decoder = "text-line"
reports = "change"
serial.baud = 9600
serial.line = [{match = "^DOWN$", kind = "tag", fixed_tag = "ring"}, {match = "^UP$", kind = "absent", fixed_tag = "ring"}]`
	lines, _ = decodeInputs(t, userSpec(t, arduino, "").Profile, caseInput{data: []byte("DOWN\nUP\n")})
	require.Equal(t, []readers.Line{{Kind: "read", Tag: "ring"}, {Kind: "absent", Tag: "ring"}}, lines)
}
