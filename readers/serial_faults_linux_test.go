package readers_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"shelfd/events"
	"shelfd/readers"
	"shelfd/readers/sim"
)

func TestSerialSettingsAreRefusedWithTheirFix(t *testing.T) {
	manager := readers.NewManager(readers.Options{})
	for want, edit := range map[string]func(*readers.Spec){
		`no region "jp", and no other is used in its place: choose one of cn, cn-840, eu, kr, us`: func(s *readers.Spec) { s.Region = "jp" },
		"take 1 to 30":                func(s *readers.Spec) { s.PowerDBm = 40 },
		"baud is 14400":               func(s *readers.Spec) { s.Baud = 14400 },
		"have ports 1 to 1":           func(s *readers.Spec) { s.Antennas = []int{2} },
		`like "serial:///dev/ttyUSB0`: func(s *readers.Spec) { s.URL = "" },
	} {
		spec := serialSpec(t, "m100", "serial://"+filepath.Join(t.TempDir(), "port"))
		edit(&spec)
		require.ErrorContains(t, manager.Check([]readers.Spec{spec}), want)
	}
}

func TestASilentPortSaysWhatWasTriedAndKeepsTrying(t *testing.T) {
	t.Parallel()
	device := plugIn(t, "chafon-18")
	device.SetFrozen(true)
	b := startSerial(t, userSpec(t, "extends = 'chafon-18'\n[serial]\nother_bauds = []", device.URL()))
	fault := b.fault("silent")
	require.Contains(t, fault.Message, "tried 57600 baud 8N1, and 0 bytes arrived")
	require.Regexp(t, "baud rate.*RS-232.*TTL.*HID", fault.Mend)

	asked := len(device.Received())
	b.until("it is asked again", func() bool { return len(device.Received()) > asked })
	device.Inject([]byte{0x11})
	b.until("the lone byte is counted", func() bool { return strings.Contains(b.status().Fault.Message, "1 byte arrived") })

	device.SetFrozen(false)
	b.next(events.ReadSeen)
}

func TestAReaderThatStopsInMidFrameIsLostAndSetUpAgain(t *testing.T) {
	t.Parallel()
	device := plugIn(t, "thingmagic")
	b := startSerial(t, serialSpec(t, "thingmagic", device.URL()))
	b.next(events.ReadSeen)
	device.SetFrozen(true)
	device.Inject([]byte{0xFF, 0x28, 0x22, 0x00, 0x00, 0x10})
	b.from("r", 0, events.ReadLost)
	b.fault("silent")
	device.SetFrozen(false)
	require.Equal(t, uhfTag, b.next(events.ReadSeen).Tag)
}

func TestABootMessageIsNotTakenForTheReply(t *testing.T) {
	t.Parallel()
	device := plugIn(t, "thingmagic")
	device.SetFrozen(true)
	spec := serialSpec(t, "thingmagic", device.URL())
	spec.Region = "eu"
	b := startSerial(t, spec)
	b.until("its version is asked for", func() bool { return strings.Contains(string(device.Received()), "\xFF\x00\x03") })
	device.Reboot()
	device.SetFrozen(false)
	b.next(events.ReadSeen)
	require.Contains(t, b.status().Device, "M6e Nano, firmware 1.B.1.25, region eu")
}

func TestAnotherSpeedIsFoundAndAWrongOneIsNamed(t *testing.T) {
	t.Parallel()
	t.Run("found", func(t *testing.T) {
		device := plugIn(t, "m100")
		device.SetBaud(9600)
		spec := serialSpec(t, "m100", device.URL())
		spec.Baud = 115200
		b := startSerial(t, spec)
		b.next(events.ReadSeen)
		require.Contains(t, b.warning("wrong_baud").Message, "the device uses 9600")
	})
	t.Run("named", func(t *testing.T) {
		device := plugIn(t, "em4100")
		device.SetBaud(19200)
		b := startSerial(t, serialSpec(t, "em4100", device.URL()))
		require.Contains(t, b.fault("wrong_baud").Message, "9600 baud")
		b.never(events.ReadSeen)
	})
}

func TestBusyAndWrongPortsAreToldApart(t *testing.T) {
	t.Parallel()
	device := plugIn(t, "m100")
	first := startSerial(t, serialSpec(t, "m100", device.URL()))
	first.next(events.ReadSeen)
	second := startSerial(t, serialSpec(t, "chafon-18", device.URL()))
	second.fault("port_busy")
	first.next(events.ReadSeen) // its speed was left alone

	file := filepath.Join(t.TempDir(), "notes.txt")
	require.NoError(t, os.WriteFile(file, []byte("mine"), 0o600))
	require.Contains(t, startSerial(t, serialSpec(t, "m100", "serial://"+file)).fault("port_unusable").Message, "not a serial port")
	text, err := os.ReadFile(file)
	require.NoError(t, err)
	require.Equal(t, "mine", string(text))
}

func TestAPortThatATerminalProgramHoldsIsBusy(t *testing.T) {
	t.Parallel()
	device := plugIn(t, "m100")
	terminal, err := unix.Open(pathOf(device.URL()), unix.O_RDWR|unix.O_NOCTTY, 0)
	require.NoError(t, err)
	defer unix.Close(terminal)
	require.NoError(t, unix.IoctlSetInt(terminal, unix.TIOCEXCL, 0))
	startSerial(t, serialSpec(t, "m100", device.URL())).fault("port_busy")
	require.Empty(t, device.Received())
}

func TestAReaderThatAnswersAndNeverReadsIsNotAlive(t *testing.T) {
	t.Parallel()
	device := plugIn(t, "m100")
	b := startSerial(t, userSpec(t, "extends = 'm100'\n[serial.commands]\nstart = '08'", device.URL()))
	require.Contains(t, b.fault("not_reading").Mend, "power supply")
	b.never(events.ReadAlive)
}

func TestReadersKeepTheirShelvesWhenPortNamesSwap(t *testing.T) {
	t.Parallel()
	dev, state := t.TempDir(), t.TempDir()
	sockets := filepath.Join(dev, "serial", "by-path")
	require.NoError(t, os.MkdirAll(sockets, 0o700))
	left, right := plugInAt(t, "m100", filepath.Join(sockets, "usb-0:1")), plugInAt(t, "m100", filepath.Join(sockets, "usb-0:2"))
	left.SetTags(sim.SerialTag{ID: "AAAA"})
	right.SetTags(sim.SerialTag{ID: "BBBB"})
	name := func(port, socket string) {
		require.NoError(t, os.RemoveAll(filepath.Join(dev, port)))
		require.NoError(t, os.Symlink(filepath.Join(sockets, socket), filepath.Join(dev, port)))
	}
	specs := []readers.Spec{serialSpec(t, "m100", "serial://"+dev+"/ttyUSB0"), serialSpec(t, "m100", "serial://"+dev+"/ttyUSB1")}
	specs[0].Name, specs[1].Name = "left", "right"
	start := func() *serialBench {
		b := startSerialIn(t, state, specs...)
		require.Equal(t, "BBBB", b.from("right", 0, events.ReadSeen).Tag)
		return b
	}

	name("ttyUSB0", "usb-0:1")
	name("ttyUSB1", "usb-0:2")
	b := start()
	require.Equal(t, "AAAA", b.from("left", 0, events.ReadSeen).Tag)
	require.Contains(t, b.warning("unstable_port_name").Mend, "by-path/usb-0:1")
	b.Close()

	name("ttyUSB0", "usb-0:2")
	name("ttyUSB1", "usb-0:1")
	b = start()
	require.Equal(t, "AAAA", b.from("left", 0, events.ReadSeen).Tag)
	require.Equal(t, "right", b.Port(dev+"/ttyUSB0", specs).Reader)
	b.Close()

	left.Unplug() // the other now has its name, and must not be taken for it
	start().fault("port_missing")
}
