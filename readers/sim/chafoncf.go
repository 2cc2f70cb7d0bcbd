package sim

import (
	"encoding/binary"
	"slices"
	"time"

	"shelfd/readers/internal/checksum"
)

// chafonCF is as an earlier user left it: it beeps, reads the TID, and hides resting
// tags twice over, by its duplicate filter and by session 2.
type chafonCF struct {
	block    []byte
	until    time.Time
	reported map[string]bool
}

// Places in the parameter block.
const (
	cfRegion  = 7
	cfPower   = 15
	cfBank    = 16
	cfSession = 18
	cfFilter  = 21
	cfBuzzer  = 23
)

func newChafonCF() *chafonCF {
	return &chafonCF{block: []byte{
		0, 0, 0, 0x80, 4, 0, 1, 8, 0x03, 0x98, 0, 0x7D, 0, 0xFA, 0x13, 26, 2, 4, 2, 0, 12, 5, 3, 1, 5,
	}}
}

func (c *chafonCF) boot(d *Serial) {
	c.reported = map[string]bool{}
	d.radio.Region = c.block[cfRegion]
	d.radio.PowerDBm = float64(c.block[cfPower])
}

func (*chafonCF) send(d *Serial, command, status byte, data ...byte) {
	frame := append([]byte{0xCF, 0, 0, command, byte(len(data) + 1), status}, data...)
	d.send(binary.BigEndian.AppendUint16(frame, checksum.MCRF4XX(frame))...)
}

func (c *chafonCF) obey(d *Serial, input []byte) int {
	size := field(input, 4, 1) + 7
	switch {
	case input[0] != 0xCF:
		return 1
	case len(input) < size:
		return 0
	case int(checksum.MCRF4XX(input[:size-2])) != field(input, size-2, 2):
		return 1
	}
	switch command, data := input[3], input[5:size-2]; {
	case command == 0x01:
		c.until = time.Now().Add(time.Duration(field(data, 1, 4)) * time.Second)
		d.radio.Streaming = true
	case command == 0x02:
		d.radio.Streaming = false
		c.send(d, command, 0)
	case command == 0x71 && len(data) == len(c.block):
		copy(c.block, data)
		d.setRegion(data[cfRegion])
		d.radio.PowerDBm = float64(data[cfPower])
		c.send(d, command, 0)
	case command == 0x72:
		c.block[cfRegion] = d.radio.Region
		c.send(d, command, 0, c.block...)
	default:
		c.send(d, command, 0x01)
	}
	return size
}

func (c *chafonCF) tick(d *Serial) {
	if !d.radio.Streaming {
		return
	}
	d.buzzer = c.block[cfBuzzer] != 0
	for _, tag := range d.round(1) {
		if c.block[cfFilter] != 0 || c.block[cfSession] > 1 {
			if c.reported[tag.ID] {
				continue
			}
			c.reported[tag.ID] = true
		}
		id := tag.id()
		if c.block[cfBank] != 1 {
			id = []byte{0xE2, 0x80, 0x11, 0x05}
		}
		c.send(d, 0x01, 0, slices.Concat(word(int(tag.dbm()*10)), []byte{1, 0, byte(len(id))}, id)...)
	}
	if time.Now().After(c.until) {
		d.radio.Streaming = false
		c.send(d, 0x01, 0x12)
	}
}
