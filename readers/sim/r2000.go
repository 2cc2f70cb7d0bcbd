package sim

import (
	"slices"

	"shelfd/readers/internal/checksum"
)

// r2000 has four ports, and keeps its region and power without power.
type r2000 struct {
	antenna  int
	channels []byte
}

func newR2000(d *Serial) *r2000 {
	d.radio = Radio{Region: 3, PowerDBm: 30}
	return &r2000{channels: []byte{0x2B, 0x35}}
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
	case command == 0x89 && d.loose[r.antenna]:
		answer = []byte{0x22}
	case command == 0x89:
		tags := d.round(r.antenna)
		for _, tag := range tags {
			air := gen2(tag)
			r.send(d, command, slices.Concat([]byte{9<<2 | byte(r.antenna-1)}, air[:len(air)-2], []byte{byte(tag.dbm() + 129)})...)
		}
		answer = append([]byte{byte(r.antenna - 1), 0, 20, 0, 0}, word(len(tags))...)
	default:
		answer = []byte{0x11}
	}
	r.send(d, command, answer...)
	return size
}
