package sim

import (
	"slices"

	"shelfd/readers/internal/checksum"
)

// r2000 has four ports, and keeps its region, power and beeper without power.
type r2000 struct {
	knowsPhase bool
	antenna    int
	channels   []byte
}

func newR2000(d *Serial, model r2000) *r2000 {
	d.radio = Radio{Region: 3, PowerDBm: 30}
	d.buzzer = true
	model.channels = []byte{0x2B, 0x35}
	return &model
}

func (r *r2000) boot(*Serial) { r.antenna = 1 }
func (*r2000) tick(*Serial)   {}

func (*r2000) send(d *Serial, command byte, data ...byte) {
	frame := append([]byte{0xA0, byte(len(data) + 3), 0x01, command}, data...)
	d.send(append(frame, -checksum.Sum(frame))...)
}

func (r *r2000) obey(d *Serial, input []byte) int {
	size := max(field(input, 1, 1)+2, 5)
	switch {
	case input[0] != 0xA0:
		return 1
	case len(input) < size:
		return 0
	case checksum.Sum(input[:size]) != 0:
		return 1
	}
	command, data := input[3], input[4:size-1]
	answer := []byte{0x10}
	switch {
	case command == 0x72:
		answer = []byte{8, 2}
	case command == 0x74 && field(data, 0, 1) > 3:
		answer = []byte{0x47}
	case command == 0x74:
		r.antenna = field(data, 0, 1) + 1
	case command == 0x76:
		d.radio.PowerDBm = float64(field(data, 0, 1))
	case command == 0x77:
		answer = []byte{byte(d.radio.PowerDBm)}
	case command == 0x78 && len(data) == 3:
		d.setRegion(data[0])
		copy(r.channels, data[1:])
	case command == 0x79:
		answer = append([]byte{d.radio.Region}, r.channels...)
	case command == 0x7A:
		d.buzzer = field(data, 0, 1) != 0
	case command == 0x8B && len(data) != 3 && !r.knowsPhase:
		answer = []byte{0x41}
	case command == 0x89, command == 0x8B:
		answer = r.inventory(d, command, len(data) == 5 && data[3] == 1)
	default:
		answer = []byte{0x11}
	}
	r.send(d, command, answer...)
	return size
}

// inventory sends each tag, and returns the round's summary.
func (r *r2000) inventory(d *Serial, command byte, withPhase bool) []byte {
	if d.loose[r.antenna] {
		return []byte{0x22}
	}
	port := byte(r.antenna - 1)
	tags := d.round(r.antenna)
	for _, tag := range tags {
		air := gen2(tag)
		record := slices.Concat([]byte{r.channels[0]<<2 | port}, air[:len(air)-2], []byte{byte(tag.dbm() + 129)})
		if withPhase {
			record = append(record, word(tag.phaseIn(360))...)
		}
		r.send(d, command, record...)
	}
	return append([]byte{port, 0, 20, 0, 0}, word(len(tags))...)
}
