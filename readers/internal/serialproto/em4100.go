package serialproto

import (
	"bytes"
	"encoding/hex"

	"shelfd/events"
)

// em4100 is what 125 kHz modules print: STX, ten hex digits, their XOR, ETX.
type em4100 struct{}

const stx, etx = 0x02, 0x03

// Request is never used: these modules only talk.
func (em4100) Request(body []byte) Request { return Request{Frame: body, Op: AnyOp} }

func (em4100) cut(b []byte) int {
	const digitsEnd = 11
	if b[0] != stx {
		return noFrame
	}
	if len(b) < digitsEnd {
		return needMore
	}
	id, err := hex.DecodeString(string(b[1:digitsEnd]))
	if err != nil {
		return noFrame
	}
	sum := id[0] ^ id[1] ^ id[2] ^ id[3] ^ id[4]
	digits, tail := hex.EncodeToString([]byte{sum}), b[digitsEnd:]
	verdict := noFrame
	// A clone's raw checksum, the RDM6300's digits, and the ID-20LA's digits with a line end.
	for i, ending := range []string{string([]byte{sum, etx}), digits + "\x03", digits + "\r\n\x03"} {
		n := min(len(tail), len(ending))
		fits := string(tail[:n]) == ending[:n] || i > 0 && bytes.EqualFold(tail[:n], []byte(ending[:n]))
		if fits && n == len(ending) {
			return digitsEnd + n
		}
		if fits {
			verdict = needMore
		}
	}
	return verdict
}

func (em4100) decode(f []byte) Message {
	tag := string(bytes.ToUpper(f[1:11]))
	if tag == "0000000000" {
		return said(events.ReadOther, "an id of all zeros, which modules make from noise")
	}
	return seen(events.Read{Kind: events.ReadSeen, Tag: tag})
}
