// Package sim simulates devices well enough to hold a driver's whole
// conversation, for tests and the demo. The simulators follow the makers'
// manuals and share no framing code with the drivers.
package sim

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"
)

// SerialTag is a tag in a serial reader's field.
type SerialTag struct {
	// ID is hex.
	ID string
	// Antenna counts from 1; zero means 1.
	Antenna int
	// RSSI is in dBm; zero means -55.
	RSSI float64
	// Phase is in radians, from 0 up to a full turn.
	Phase float64
}

func (t SerialTag) id() []byte {
	id, _ := hex.DecodeString(t.ID) // a bad id reads as a short one
	return id
}

func (t SerialTag) dbm() float64 {
	if t.RSSI == 0 {
		return -55
	}
	return t.RSSI
}

// phaseIn gives the phase in a device's own unit.
func (t SerialTag) phaseIn(stepsPerTurn int) int {
	return int(math.Round(t.Phase/(2*math.Pi)*float64(stepsPerTurn))) % stepsPerTurn
}

// Radio is a simulated reader's settings, in its family's own codes.
type Radio struct {
	Region   byte
	PowerDBm float64
	// Rounds counts inventory rounds since the last boot. Streaming is set while they run unasked.
	Rounds    int
	Streaming bool
	// Beeps counts the rounds since the last boot in which the buzzer sounded.
	Beeps int
}

// firmware is one family's behaviour. Its methods run under the device's lock.
type firmware interface {
	// boot resets what the device forgets at power-off.
	boot(d *Serial)
	// obey carries out the command that input starts with. It returns how many bytes it used, or 0 to wait for more.
	obey(d *Serial, input []byte) int
	// tick runs about twenty times a second.
	tick(d *Serial)
}

const (
	tickEvery = 50 * time.Millisecond
	// commandGap of quiet makes a device forget half a command.
	commandGap  = 60 * time.Millisecond
	maxReceived = 64 << 10
)

// Serial is a reader or scale on a pseudo-terminal, which needs Linux. It is safe for concurrent use.
type Serial struct {
	path     string
	firmware firmware

	plugging      sync.Mutex
	stop, stopped chan struct{}

	mu               sync.Mutex
	baud             int
	field            func() []SerialTag
	grams            float64
	radio            Radio
	loose            map[int]bool
	buzzer           bool
	frozen, stubborn bool
	output, received []byte
}

// NewSerial plugs in a device of one of the built-in serial profiles, reachable at path.
// Other models are "chafon-288/16-port", "chafon-288/no-phase", "r2000/no-phase" and "thingmagic/m7e".
func NewSerial(profile, path string) (*Serial, error) {
	d := &Serial{path: path, loose: map[int]bool{}, field: func() []SerialTag { return nil }}
	d.firmware, d.baud = d.newFirmware(profile)
	if d.firmware == nil {
		return nil, fmt.Errorf("no serial simulator is called %q", profile)
	}
	if err := d.Plug(); err != nil {
		return nil, err
	}
	return d, nil
}

func (d *Serial) newFirmware(model string) (_ firmware, baud int) {
	switch model {
	case "m100":
		return &m100{start: 0xBB, end: 0x7E}, 115200
	case "r200":
		return &m100{start: 0xAA, end: 0xDD}, 115200
	case "chafon-18":
		return newChafon(d, chafon{ports: 1}), 57600
	case "chafon-288":
		return newChafon(d, chafon{ports: 4, knowsPhase: true}), 57600
	case "chafon-288/16-port":
		return newChafon(d, chafon{ports: 16, knowsPhase: true}), 57600
	case "chafon-288/no-phase":
		return newChafon(d, chafon{ports: 4}), 57600
	case "chafon-cf":
		return newChafonCF(), 115200
	case "r2000":
		return newR2000(d, r2000{knowsPhase: true}), 115200
	case "r2000/no-phase":
		return newR2000(d, r2000{}), 115200
	case "thingmagic":
		return &thingMagic{version: nanoVersion}, 115200
	case "thingmagic/m7e":
		return &thingMagic{version: m7eVersion, knowsPhase: true}, 115200
	case "pn532":
		return &pn532{}, 115200
	case "em4100":
		return em4100{}, 9600
	case "mfrc522":
		return &mfrc522{}, 9600
	case "nexmosphere":
		return &nexmosphere{}, 115200
	case "mt-sics":
		return mtSICS{}, 9600
	case "and-scale":
		return andScale{}, 2400
	case "openscale":
		return &openScale{}, 9600
	}
	return nil, 0
}

// URL is the address to give a reader's settings.
func (d *Serial) URL() string { return "serial://" + d.path }

// Plug powers the device up and makes its port appear, unless it is plugged in.
func (d *Serial) Plug() error {
	d.plugging.Lock()
	defer d.plugging.Unlock()
	if d.stop != nil {
		return nil
	}
	port, err := openTerminal(d.path)
	if err != nil {
		return fmt.Errorf("simulate a serial port at %s: %w", d.path, err)
	}
	d.Reboot()
	d.stop = make(chan struct{})
	d.stopped = make(chan struct{})
	go d.run(port, d.stop, d.stopped)
	return nil
}

// Unplug makes the port hang up and vanish. It also frees all that the simulator holds.
func (d *Serial) Unplug() {
	d.plugging.Lock()
	defer d.plugging.Unlock()
	if d.stop != nil {
		close(d.stop)
		<-d.stopped
		d.stop = nil
	}
}

// SetTags puts exactly these tags in the field.
func (d *Serial) SetTags(tags ...SerialTag) {
	tags = slices.Clone(tags)
	d.SetField(func() []SerialTag { return tags })
}

// SetField has each round read what field returns, so that reads can be missed. Field must not call the device.
func (d *Serial) SetField(field func() []SerialTag) { d.locked(func() { d.field = field }) }

// SetGrams loads a scale. NaN is an uncalibrated one, and +Inf an overload.
func (d *Serial) SetGrams(grams float64) { d.locked(func() { d.grams = grams }) }

// SetBaud changes the device's speed. At any other, each side hears the other as noise.
func (d *Serial) SetBaud(baud int) { d.locked(func() { d.baud = baud }) }

// SetAntenna connects or disconnects an antenna, on the families that can tell.
func (d *Serial) SetAntenna(port int, connected bool) {
	d.locked(func() { d.loose[port] = !connected })
}

// SetFrozen hangs the device, or frees it, while its port stays.
func (d *Serial) SetFrozen(frozen bool) { d.locked(func() { d.frozen = frozen }) }

// LockRegion makes the device acknowledge a new region and keep its old one.
func (d *Serial) LockRegion() { d.locked(func() { d.stubborn = true }) }

// SetRegion changes the region as the maker's tool would.
func (d *Serial) SetRegion(code byte) { d.locked(func() { d.radio.Region = code }) }

// Reboot restarts the device while its port stays, as a brown-out does.
func (d *Serial) Reboot() {
	d.locked(func() {
		d.radio = Radio{Region: d.radio.Region, PowerDBm: d.radio.PowerDBm}
		d.output = nil
		d.firmware.boot(d)
	})
}

// Inject sends raw bytes to the host, even from a frozen device.
func (d *Serial) Inject(data []byte) { d.locked(func() { d.send(data...) }) }

// Radio returns the settings in force.
func (d *Serial) Radio() (radio Radio) {
	d.locked(func() { radio = d.radio })
	return radio
}

// Received returns the first 64 KiB that the host has sent, at any speed.
func (d *Serial) Received() (data []byte) {
	d.locked(func() { data = bytes.Clone(d.received) })
	return data
}

func (d *Serial) locked(do func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	do()
}

func (d *Serial) send(data ...byte) { d.output = append(d.output, data...) }

func (d *Serial) setRegion(code byte) {
	if !d.stubborn {
		d.radio.Region = code
	}
}

// round returns the tags that one inventory of an antenna reads.
func (d *Serial) round(antenna int) []SerialTag {
	d.radio.Rounds++
	tags := slices.DeleteFunc(slices.Clone(d.field()), func(t SerialTag) bool { return max(t.Antenna, 1) != antenna })
	if d.buzzer && len(tags) > 0 {
		d.radio.Beeps++
	}
	return tags
}
