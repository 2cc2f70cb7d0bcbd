package serialproto

import (
	"encoding/binary"
	"fmt"

	"shelfd/events"
	"shelfd/readers/internal/checksum"
	"shelfd/readers/internal/device"
)

// thingMagic is the Mercury format: FF, length, operation, status (2, in
// replies), data, CRC.
type thingMagic struct{ firstByteBand }

const (
	tmVersion, tmBoot        = 0x03, 0x04
	tmStream, tmBuffer       = 0x22, 0x29
	tmGetPower, tmSetPower   = 0x62, 0x92
	tmGetRegion, tmSetRegion = 0x67, 0x97

	tmNoTags, tmNoAntenna, tmTooHot, tmReturnLoss = 0x0400, 0x0503, 0x0504, 0x0505
	tmVersionSize                                 = 20
)

var tmErrors = map[int]string{
	0x0101: "a command that it does not know", 0x0103: "a power level above its limit",
	0x0105: "a setting that it does not accept", 0x010B: "a region that it does not have",
	0x0401: "that no tag protocol is set", 0x0601: "a full tag buffer",
}

var tmModels = map[byte]string{0x18: "M6e", 0x20: "M6e Micro", 0x30: "M6e Nano", 0x38: "M7e"}

func (thingMagic) Request(body []byte) Request {
	frame := append([]byte{0xFF, byte(len(body) - 1)}, body...)
	return Request{Frame: binary.BigEndian.AppendUint16(frame, checksum.ThingMagic(frame[1:])), Op: int(body[0])}
}

func (thingMagic) cut(b []byte) int {
	switch {
	case b[0] != 0xFF:
		return noFrame
	case len(b) < 2:
		return needMore
	}
	return sized(b, int(b[1])+7, func(f []byte) bool {
		return int(checksum.ThingMagic(f[1:len(f)-2])) == u16(f[len(f)-2:])
	})
}

func (thingMagic) decode(f []byte) Message {
	op, status, data := int(f[2]), u16(f[3:]), f[5:len(f)-2]
	switch {
	case status == tmNoTags:
		// It comes every cycle, even while tags are read: a keep-alive, not an empty shelf.
		return alive()
	case status == tmNoAntenna || status == tmReturnLoss:
		return antennaMissing(0).answering(op)
	case status == tmTooHot:
		return faulty(device.Fault{Code: "too_hot", Message: "The reader is too hot to read.",
			Mend: "Lower its power, or give it a heat sink and air."}).answering(op)
	case status != 0:
		return failure(status, tmErrors).answering(op)
	case op == tmStream:
		return tmStreamed(data)
	case op == tmBuffer && len(data) > 4:
		return tmBuffered(data)
	case op == tmBoot:
		return said(events.ReadRestarted, "the module booted").answering(op)
	case op == tmVersion && len(data) >= tmVersionSize:
		return reply(op, data).identifying(tmIdentity(data))
	}
	return reply(op, data)
}

func tmIdentity(version []byte) Identity {
	model, known := tmModels[version[4]]
	if !known {
		model = fmt.Sprintf("unknown model (0x%02X)", version[4])
	}
	return Identity{Model: model, Firmware: fmt.Sprintf("%X.%X.%X.%X", version[12], version[13], version[14], version[15])}
}

// tmStreamed decodes option, search flags (2), metadata flags (2), type and a
// record. Temperature reports share the operation, so only type 1 that fills
// the frame is a tag.
func tmStreamed(data []byte) Message {
	const typeTag = 0x01
	if len(data) <= 10 || data[5] != typeTag {
		return alive()
	}
	return tmTags(u16(data[3:]), 1, data[6:])
}

// tmBuffered decodes metadata flags (2), option, count and the records.
func tmBuffered(data []byte) Message { return tmTags(u16(data), int(data[3]), data[4:]) }

func tmTags(flags, count int, data []byte) Message {
	var reads []events.Read
	records := cursor{rest: data}
	for range count {
		if read := tmRecord(flags, &records); read.Tag != "" {
			reads = append(reads, read)
		}
	}
	if records.overrun || len(records.rest) > 0 {
		return misshapen(tryProbe)
	}
	return seen(reads...)
}

// tmRecord takes one field for each metadata flag, then the tag.
func tmRecord(flags int, c *cursor) events.Read {
	const rssi, antenna, embeddedData = 1, 2, 7
	read := events.Read{Kind: events.ReadSeen}
	// Count, RSSI, antenna, frequency, time, phase, protocol, data, GPIO, Q, link frequency, target.
	for bit, size := range [...]int{1, 1, 1, 3, 4, 2, 1, 2, 1, 1, 1, 1} {
		if flags&(1<<bit) == 0 {
			continue
		}
		switch field := c.take(size); bit {
		case rssi:
			read.RSSI, read.HasRSSI = float64(int8(field[0])), true
		case antenna:
			read.Antenna = int(field[0] >> 4)
		case embeddedData:
			c.take((u16(field) + 7) / 8)
		}
	}
	tag := cursor{rest: c.take(u16(c.take(2)) / 8)}
	const hasXPC, hasSecondXPC = 0x0200, 0x8000
	if u16(tag.take(2))&hasXPC != 0 && u16(tag.take(2))&hasSecondXPC != 0 {
		tag.take(2)
	}
	if epc := len(tag.rest) - 2; epc > 0 {
		read.Tag = tagRead(tag.rest[:epc]).Tag
	}
	return read
}

// Prepare leaves the bootloader, which shows as a version with no tag protocols.
func (thingMagic) Prepare(ask Ask, version []byte) error {
	if len(version) >= tmVersionSize && binary.BigEndian.Uint32(version[16:]) == 0 {
		return ask.set(tmBoot)
	}
	return nil
}

func (thingMagic) Region(ask Ask) ([]byte, error) { return ask.atLeast(1, tmGetRegion) }

func (thingMagic) SetRegion(ask Ask, code []byte) error { return ask.set(tmSetRegion, code...) }

func (thingMagic) Power(ask Ask) (float64, error) {
	data, err := ask.atLeast(3, tmGetPower, 0)
	if err != nil {
		return 0, err
	}
	return float64(int16(u16(data[1:]))) / 100, nil
}

func (thingMagic) SetPower(ask Ask, dbm float64) error { return ask.set(tmSetPower, centiDBm(dbm)...) }
