package serialproto

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"shelfd/events"
	"shelfd/readers/internal/device"
)

// AnyOp is the operation of a reply that does not name its command, and of a
// command that any reply answers.
const AnyOp = -1

// Message is what one frame or line means.
type Message struct {
	// Reads is never empty.
	Reads []events.Read
	// Reply marks the answer to the command Op, with its Data.
	Reply bool
	Op    int
	Data  []byte
	// Fault is set when the device reports a fault or refuses a command.
	Fault *device.Fault
	// Passing marks a Fault that the device reads on through. Reads may hold tags beside it.
	Passing bool
	// Polled marks tags that can only be from the port that was polled, whatever they say.
	Polled bool
	// RoundOver marks the last message that a poll brings.
	RoundOver bool
	// Identity is set when the device describes itself.
	Identity *Identity

	// Foreign marks a line of text that no rule of the profile explains.
	Foreign bool

	noise bool
}

// Answers tells whether the message is the reply to a request.
func (m Message) Answers(r Request) bool {
	return m.Reply && (m.Op == r.Op || m.Op == AnyOp || r.Op == AnyOp)
}

// Broken tells whether the frame had a good checksum and still made no sense.
func (m Message) Broken() bool { return m.Fault != nil && m.Fault.Code == CodeBadFrame }

// Has tells whether the message holds a read of one of the kinds.
func (m Message) Has(kinds ...events.ReadKind) bool {
	for _, read := range m.Reads {
		if slices.Contains(kinds, read.Kind) {
			return true
		}
	}
	return false
}

// Identity is what a device says of itself. Any part may be empty.
type Identity struct {
	Model, Firmware, Serial string
	// Sibling marks a reply in the shape of a related protocol's.
	Sibling bool
}

func (id Identity) String() string {
	var parts []string
	if id.Model != "" {
		parts = append(parts, id.Model)
	}
	if id.Firmware != "" {
		parts = append(parts, "firmware "+id.Firmware)
	}
	if id.Serial != "" {
		parts = append(parts, "serial number "+id.Serial)
	}
	return strings.Join(parts, ", ")
}

// CodeBadFrame marks a frame whose checksum holds but whose content makes no sense.
const CodeBadFrame = "bad_frame"

func said(kind events.ReadKind, detail string) Message {
	return Message{Reads: []events.Read{{Kind: kind, Detail: detail}}}
}

func alive() Message { return said(events.ReadAlive, "") }

func reply(op int, data []byte) Message {
	m := said(events.ReadOther, fmt.Sprintf("reply to command %02X", op)).answering(op)
	m.Data = bytes.Clone(data)
	return m
}

func (m Message) answering(op int) Message {
	m.Reply = true
	m.Op = op
	return m
}

func (m Message) endingRound() Message {
	m.RoundOver = true
	return m
}

func (m Message) identifying(id Identity) Message {
	m.Identity = &id
	m.Reads[0].Detail = id.String()
	return m
}

func faulty(fault device.Fault) Message {
	m := said(events.ReadError, fault.Message)
	m.Fault = &fault
	return m
}

// failure words a device's status code.
func failure(code int, meanings map[int]string) Message {
	meaning, known := meanings[code]
	if !known {
		meaning = "an error"
	}
	return faulty(device.Fault{
		Code:    device.CodeDeviceError,
		Message: fmt.Sprintf("The reader reports %s (code %02X).", meaning, code),
		Mend:    "If this lasts, check the reader's settings and power supply, then switch it off and on.",
	})
}

// antennaMissing takes port 0 for an antenna that the device does not name.
func antennaMissing(port int) Message {
	m := faulty(device.Fault{
		Code:    device.CodeAntennaDisconnected,
		Message: "An antenna is disconnected.",
		Mend:    "Check the antenna's cable, and tighten it at both ends.",
	})
	m.Reads = append(m.Reads, events.Read{Kind: events.ReadAntennaDown, Antenna: port})
	return m
}

func badLayout(fix string) Message {
	return faulty(device.Fault{
		Code:    CodeBadFrame,
		Message: "A tag report does not have the layout that this profile expects.",
		Mend:    fix,
	})
}

const tryProbe = "Run `shelfd probe` on the port to find the profile that fits."

// printable makes a device's text safe to show, with one space for each run of padding.
func printable(data []byte) string {
	isPadding := func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }
	return strings.Join(strings.FieldsFunc(string(data), isPadding), " ")
}

// epcBytes is the EPC length that a Gen2 PC word declares.
func epcBytes(pc []byte) int { return int(pc[0]>>3) * 2 }
