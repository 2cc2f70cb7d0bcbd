package send

import (
	"strconv"
	"strings"

	"shelfd/store"
)

// Message is an event with its number at one destination.
type Message struct {
	store.Record
	Delivery int64
}

// AppendJSON appends the event with its delivery number added.
func (m Message) AppendJSON(out []byte) []byte {
	out = append(out, m.Body[:len(m.Body)-1]...)
	out = append(out, `,"delivery":`...)
	return append(strconv.AppendInt(out, m.Delivery, 10), '}')
}

// EpochOf is the part of an event's id that names the archive which made it.
func EpochOf(id string) string {
	epoch, _, _ := strings.Cut(id, "-")
	return epoch
}
