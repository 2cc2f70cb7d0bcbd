// Package serialproto speaks the wire formats of serial readers and scales. It
// does no I/O: it cuts and decodes frames, and builds commands.
package serialproto

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"

	profiles "shelfd/firmware-profiles"
)

// Protocol is one family's wire format, as one device speaks it: some frames say how to read later ones.
type Protocol interface {
	// Request frames a command, given as its operation code and data.
	Request(body []byte) Request
	// cut returns the size of the valid frame that buffer starts with, needMore or noFrame.
	cut(buffer []byte) int
	// decode explains a frame that cut accepted. It keeps no part of frame.
	decode(frame []byte, s *scratch) Message
}

// Request is a command ready to send.
type Request struct {
	Frame []byte
	Op    int
}

// Ask sends a command's body and returns its reply's data. A refusal is an error.
type Ask func(body ...byte) ([]byte, error)

// Radio is a Protocol whose devices have a region and a power level.
type Radio interface {
	// Region returns the setting in the form that SetRegion takes.
	Region(ask Ask) ([]byte, error)
	SetRegion(ask Ask, code []byte) error
	// Band reduces a region code to what names the region, without its channel range.
	Band(code []byte) byte
	// Power is in dBm.
	Power(ask Ask) (float64, error)
	SetPower(ask Ask, dbm float64) error
}

// Preparer is a Protocol whose set-up depends on what the device answers.
type Preparer interface {
	// Prepare runs after the device has identified itself with the data identity.
	Prepare(ask Ask, identity []byte) error
}

// Hub is a Protocol whose device has sensors on numbered channels, and tells of each only when it changes or is asked.
type Hub interface {
	// Watch names the reader, whose name is in the tags of sensors that have none, and the channels to ask about.
	Watch(reader string, channels []int)
	// Question returns what to ask next, and news of any sensor that has stopped answering.
	Question() (Request, []Message)
}

// New returns the protocol that a profile's decoder names.
func New(decoder string, settings *profiles.Serial) (Protocol, error) {
	switch decoder {
	case "m100":
		return newM100(settings), nil
	case "chafon-18":
		return &chafon{}, nil
	case "chafon-288":
		return &chafon{multiPort: true}, nil
	case "chafon-cf":
		return chafonCF{}, nil
	case "r2000":
		return &r2000{}, nil
	case "thingmagic":
		return newThingMagic(settings), nil
	case "em4100":
		return em4100{}, nil
	case "pn532":
		return pn532{}, nil
	case profiles.Nexmosphere:
		return newNexmosphere(), nil
	case profiles.TextLine:
		return newTextLine(settings)
	}
	return nil, fmt.Errorf("%q is not a serial decoder", decoder)
}

// ErrShortReply is a reply with too little data for its command.
var ErrShortReply = errors.New("the reply is too short")

// atLeast asks, and checks that the reply has size bytes or more.
func (ask Ask) atLeast(size int, body ...byte) ([]byte, error) {
	data, err := ask(body...)
	if err == nil && len(data) < size {
		return nil, ErrShortReply
	}
	return data, err
}

// set sends a command whose reply says only that it worked.
func (ask Ask) set(op byte, data ...byte) error {
	_, err := ask(append([]byte{op}, data...)...)
	return err
}

// firstByteBand serves the radios whose region code starts with the region's number.
type firstByteBand struct{}

func (firstByteBand) Band(code []byte) byte { return code[0] }

func u16(data []byte) int { return int(binary.BigEndian.Uint16(data)) }

func radians(steps, stepsPerTurn int) float64 {
	return float64(steps) / float64(stepsPerTurn) * 2 * math.Pi
}

func centiDBm(dbm float64) []byte {
	return binary.BigEndian.AppendUint16(nil, uint16(dbm*100+0.5))
}
