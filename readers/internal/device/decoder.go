package device

import (
	"time"

	"shelfd/events"
)

// Decoder turns a device's bytes into reads. It does no I/O, keeps no
// reference to data, and serves one goroutine at a time.
type Decoder interface {
	// Decode takes one whole message, or the next bytes of a stream, cut anywhere.
	// Topic is empty except over MQTT.
	Decode(out *Batch, topic string, data []byte)
	// End says that the stream is over, so bytes held back must be decided now.
	End(out *Batch)
}

// Batch gathers what a decoder found. Reset makes it ready for reuse.
type Batch struct {
	Reads []events.Read
	// Skipped counts bytes that belonged to no good frame or message.
	Skipped int
	// Bad counts broken frames and messages, and Cause explains the last.
	Bad   int
	Cause string
	// DeviceTime is the newest time that the device put on a repeated tag, if any.
	DeviceTime time.Time
}

// Add notes one read.
func (b *Batch) Add(read events.Read) { b.Reads = append(b.Reads, read) }

// Skip notes bytes that were passed over.
func (b *Batch) Skip(bytes int) { b.Skipped += bytes }

// Reject notes a broken frame or message.
func (b *Batch) Reject(cause string) {
	b.Bad++
	b.Cause = cause
}

// Reset empties the batch and keeps its memory.
func (b *Batch) Reset() { *b = Batch{Reads: b.Reads[:0]} }
