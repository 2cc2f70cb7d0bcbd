package sim

import (
	"encoding/binary"
	"slices"
	"time"

	"shelfd/readers/internal/checksum"
)

// thingMagic has NA2 saved as its region. It announces each boot, and reads
// only once its region and tag protocol are set.
type thingMagic struct {
	version string
	// knowsPhase is false for a Nano, which sends 0.
	knowsPhase      bool
	gen2            bool
	timeOn, timeOff time.Duration
	cycleBegan      time.Time
}

const (
	nanoVersion = "\x14\x12\x08\x00\x30\x00\x00\x02\x20\x22\x08\x04\x01\x0B\x01\x25\x00\x00\x00\x10"
	m7eVersion  = "\x14\x12\x08\x00\x38\x00\x02\x02\x20\x23\x05\x04\x02\x01\x03\x02\x00\x00\x00\x10"
)

func (t *thingMagic) boot(d *Serial) {
	t.gen2 = false
	d.radio.Region = 0x0D
	d.radio.PowerDBm = 20
	t.send(d, 0x04, 0, []byte(t.version)...)
}

func (*thingMagic) send(d *Serial, op byte, status int, data ...byte) {
	frame := slices.Concat([]byte{0xFF, byte(len(data)), op}, word(status), data)
	d.send(binary.BigEndian.AppendUint16(frame, checksum.ThingMagic(frame[1:]))...)
}

func (t *thingMagic) obey(d *Serial, input []byte) int {
	size := field(input, 1, 1) + 5
	switch {
	case input[0] != 0xFF:
		return 1
	case len(input) < size:
		return 0
	case int(checksum.ThingMagic(input[1:size-2])) != field(input, size-2, 2):
		return 1
	}
	// While it streams, it hears nothing but the stop.
	if op := input[2]; !d.radio.Streaming || op == 0x2F {
		status, answer := t.execute(d, op, input[3:size-2])
		t.send(d, op, status, answer...)
	}
	return size
}

func (t *thingMagic) execute(d *Serial, op byte, data []byte) (status int, answer []byte) {
	switch op {
	case 0x03:
		return 0, []byte(t.version)
	case 0x2F:
		return t.stream(d, data)
	case 0x62:
		return 0, append([]byte{0}, word(int(d.radio.PowerDBm*100))...)
	case 0x67:
		return 0, []byte{d.radio.Region}
	case 0x91, 0x9A:
	case 0x92:
		if field(data, 0, 2) > 2700 {
			return 0x0103, nil
		}
		d.radio.PowerDBm = float64(field(data, 0, 2)) / 100
	case 0x93:
		t.gen2 = field(data, 0, 2) == 5
	case 0x97:
		region := byte(field(data, 0, 1))
		if !slices.Contains([]byte{0x04, 0x05, 0x06, 0x08, 0x09, 0x0B, 0x0C, 0x0D}, region) {
			return 0x0105, nil
		}
		d.setRegion(region)
	default:
		return 0x0101, nil
	}
	return 0, nil
}

func (t *thingMagic) stream(d *Serial, data []byte) (status int, answer []byte) {
	switch {
	case field(data, 2, 1) == 0x02:
		d.radio.Streaming = false
		return 0, []byte{0x02}
	case !t.gen2:
		return 0x0401, nil
	case d.radio.Region == 0, field(data, 7, 1) != len(data)-9:
		return 0x0105, nil
	}
	const dutyCycle = 0x0400
	d.radio.Streaming = true
	t.cycleBegan = time.Now()
	t.timeOn = time.Duration(field(data, 12, 2)) * time.Millisecond
	t.timeOff = 0
	if field(data, 10, 2)&dutyCycle != 0 {
		t.timeOff = time.Duration(field(data, 14, 2)) * time.Millisecond
	}
	return 0, []byte{0x01, 0x22, 0, 0}
}

func (t *thingMagic) tick(d *Serial) {
	if !d.radio.Streaming {
		return
	}
	const returnLoss, noTags = 0x0505, 0x0400
	elapsed := time.Since(t.cycleBegan)
	switch {
	case elapsed >= t.timeOn+t.timeOff:
		t.cycleBegan = time.Now()
		if d.loose[1] {
			t.send(d, 0x22, returnLoss) // only a warning: the stream goes on
		}
		t.send(d, 0x22, noTags)
	case elapsed < t.timeOn && !d.loose[1]:
		for _, tag := range d.round(1) {
			t.send(d, 0x22, 0, t.record(tag, elapsed)...)
		}
	}
}

// record has all metadata: count, RSSI, antenna, kHz, time within the cycle, phase, protocol, no data, GPIO.
func (t *thingMagic) record(tag SerialTag, elapsed time.Duration) []byte {
	degrees := 0
	if t.knowsPhase {
		degrees = tag.phaseIn(360) % 180
	}
	return slices.Concat(
		[]byte{0x10, 0x00, 0x1B, 0x01, 0xFF, 0x01, 1, byte(int8(tag.dbm())), 0x11, 0x0E, 0x08, 0x30},
		word(0), word(int(elapsed.Milliseconds())), word(degrees), []byte{0x05, 0, 0, 0x0F},
		word(len(gen2(tag))*8), gen2(tag),
	)
}
