package sim

import (
	"bytes"
	"fmt"
	"slices"

	"shelfd/readers/internal/checksum"
)

// pn532 sleeps until woken, and waits for a card for ever until its retries are limited.
// A card that it has listed stays selected, and misses the next poll unless the field goes off.
type pn532 struct{ awake, retriesLimited, selected bool }

func (p *pn532) boot(*Serial) { *p = pn532{} }
func (*pn532) tick(*Serial)   {}

func (p *pn532) obey(d *Serial, input []byte) int {
	p.awake = p.awake || input[0] == 0x55
	size := max(field(input, 3, 1)+7, 9)
	switch {
	case !p.awake || !bytes.HasPrefix([]byte{0, 0, 0xFF}, input[:min(len(input), 3)]):
		return 1
	case len(input) < size:
		return 0
	case input[3]+input[4] != 0 || checksum.Sum(input[5:size-1]) != 0:
		return 1
	}
	d.send(0, 0, 0xFF, 0, 0xFF, 0)
	answer := []byte{0xD5, input[6] + 1}
	switch input[6] {
	case 0x02:
		answer = append(answer, 0x32, 1, 6, 7)
	case 0x32:
		p.retriesLimited = p.retriesLimited || input[7] == 0x05
		if fieldOff := input[7] == 0x01 && input[8]&1 == 0; fieldOff {
			p.selected = false
		}
	case 0x4A:
		tags := d.round(1)
		p.selected = len(tags) > 0 && !p.selected
		switch {
		case p.selected:
			answer = slices.Concat(answer, []byte{1, 1, 0, 0x04, 0x08, byte(len(tags[0].id()))}, tags[0].id())
		case p.retriesLimited:
			answer = append(answer, 0)
		default:
			return size
		}
	}
	length := byte(len(answer))
	d.send(slices.Concat([]byte{0, 0, 0xFF, length, -length}, answer, []byte{-checksum.Sum(answer), 0})...)
	return size
}

// em4100 is an RDM6300, which repeats one five-byte id while it is near.
type em4100 struct{}

func (em4100) boot(*Serial)                     {}
func (em4100) obey(_ *Serial, input []byte) int { return len(input) }

func (em4100) tick(d *Serial) {
	if tags := d.round(1); len(tags) > 0 {
		var sum byte
		for _, b := range tags[0].id() {
			sum ^= b
		}
		d.output = fmt.Appendf(d.output, "\x02%X%02X\x03", tags[0].id(), sum)
	}
}

// mfrc522 is the DumpInfo sketch, which prints a card once as it arrives.
type mfrc522 struct{ halted []SerialTag }

func (m *mfrc522) boot(d *Serial) {
	m.halted = nil
	d.output = append(d.output, "Firmware Version: 0x92 = v2.0\r\nScan PICC to see UID, SAK, type, and data blocks...\r\n"...)
}

func (*mfrc522) obey(_ *Serial, input []byte) int { return len(input) }

func (m *mfrc522) tick(d *Serial) {
	tags := d.round(1)
	for _, tag := range tags {
		if !slices.Contains(m.halted, tag) {
			d.output = fmt.Appendf(d.output, "Card UID: % X\r\nCard SAK: 08\r\n", tag.id())
			d.output = fmt.Appendf(d.output, "   0      0   % X  13 08 04 00  [ 0 0 0 ] \r\n", tag.id())
		}
	}
	m.halted = tags
}
