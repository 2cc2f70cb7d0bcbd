// Package send puts numbered events on the wire, over HTTP or MQTT, and says
// what kind of failure it met.
package send

import (
	"strconv"
	"strings"
)

// Message is an event with its number at one destination.
type Message struct {
	Delivery int64
	ID       string
	Seq      int64
	// Gap is set on a message that stands for events which are not sent.
	Gap bool
	// Event is the JSON object as the archive holds it.
	Event []byte
}

// AppendJSON appends the event with its delivery number added.
func (m Message) AppendJSON(out []byte) []byte {
	out = append(out, m.Event[:len(m.Event)-1]...)
	out = append(out, `,"delivery":`...)
	return append(strconv.AppendInt(out, m.Delivery, 10), '}')
}

// EpochOf is the part of an event's id that names the archive which made it.
func EpochOf(id string) string {
	epoch, _, _ := strings.Cut(id, "-")
	return epoch
}
