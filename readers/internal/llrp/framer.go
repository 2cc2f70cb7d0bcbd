package llrp

import "encoding/binary"

// maxMessage holds a report of over 20,000 tags.
const maxMessage = 1 << 20

// Framer cuts a byte stream into messages. Its zero value is ready.
type Framer struct {
	pending []byte
	// Skipped counts bytes that began no message.
	Skipped int
}

// Feed visits each message that data completes. A body is only borrowed.
func (f *Framer) Feed(data []byte, visit func(Message)) {
	f.pending = append(f.pending, data...)
	f.cut(visit, false)
}

// End gives up on the message that is cut off, and visits any whole ones that its false length hid.
func (f *Framer) End(visit func(Message)) { f.cut(visit, true) }

func (f *Framer) cut(visit func(Message), final bool) {
	rest := f.pending
	for len(rest) >= HeaderSize || final && len(rest) > 0 {
		size := messageSize(rest)
		if size > len(rest) && !final {
			break
		}
		if size == 0 || size > len(rest) {
			f.Skipped++
			rest = rest[1:]
			continue
		}
		visit(Message{Type: u16(rest) & 0x3FF, ID: binary.BigEndian.Uint32(rest[6:]), Body: rest[HeaderSize:size]})
		rest = rest[size:]
	}
	if len(rest) < len(f.pending) {
		f.pending = append(f.pending[:0], rest...)
	}
}

// messageSize is 0 unless data starts with a header of version 1.0.1 or 1.1.
func messageSize(data []byte) int {
	if len(data) < HeaderSize {
		return 0
	}
	version := data[0] >> 2
	kind := u16(data) & 0x3FF
	size := binary.BigEndian.Uint32(data[2:])
	known := kind >= 1 && kind <= ErrorMessage || kind == CustomMessage
	if version != 1 && version != 2 || !known || size < HeaderSize || size > maxMessage {
		return 0
	}
	return int(size)
}
