package sim

import (
	"slices"

	"shelfd/readers/internal/checksum"
)

// m100 forgets its region and power at each boot, the worst that its manual allows.
type m100 struct {
	start, end byte
	roundsLeft int
}

func (m *m100) boot(d *Serial) {
	m.roundsLeft = 0
	d.radio.Region = 0x01
	d.radio.PowerDBm = 20
}

func (m *m100) send(d *Serial, kind, command byte, payload ...byte) {
	body := slices.Concat([]byte{kind, command}, word(len(payload)), payload)
	d.send(slices.Concat([]byte{m.start}, body, []byte{checksum.Sum(body), m.end})...)
}

func (m *m100) obey(d *Serial, input []byte) int {
	size := field(input, 3, 2) + 7
	switch {
	case input[0] != m.start:
		return 1
	case len(input) < size:
		return 0
	case input[size-1] != m.end || input[size-2] != checksum.Sum(input[1:size-2]):
		return 1
	}
	command, payload := input[2], input[5:size-2]
	answer := []byte{0}
	switch command {
	case 0x03:
		answer = []byte("\x00M100 26dBm V1.0")
	case 0x07:
		d.setRegion(byte(field(payload, 0, 1)))
	case 0x08:
		answer = []byte{d.radio.Region}
	case 0xB6:
		d.radio.PowerDBm = min(float64(field(payload, 0, 2))/100, 26)
	case 0xB7:
		answer = word(int(d.radio.PowerDBm * 100))
	case 0xAD:
	case 0x22, 0x27:
		m.roundsLeft = max(field(payload, 1, 2), 1)
		return size
	case 0x28:
		m.roundsLeft = 0
		d.radio.Streaming = false
	default:
		command = 0xFF
		answer = []byte{0x17}
	}
	m.send(d, 1, command, answer...)
	return size
}

func (m *m100) tick(d *Serial) {
	d.radio.Streaming = m.roundsLeft > 0
	if !d.radio.Streaming {
		return
	}
	m.roundsLeft--
	tags := d.round(1)
	for _, tag := range tags {
		m.send(d, 2, 0x22, append([]byte{byte(int8(tag.dbm()))}, gen2(tag)...)...)
	}
	if len(tags) == 0 {
		m.send(d, 1, 0xFF, 0x15)
	}
}
