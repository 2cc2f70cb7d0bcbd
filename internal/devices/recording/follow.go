// Package recording saves what a reader sends: its bytes for `shelfd decode`,
// and its reads for `shelfd replay`.
package recording

import (
	"bytes"
	"context"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/readers"
)

const (
	// maxWaitingBytes is how far a recording may fall behind before it loses traffic. It never slows the reader.
	maxWaitingBytes = 8 << 20
	entryOverhead   = 100
	sendEvery       = 100 * time.Millisecond
)

// Entry is bytes from a reader, the resting tags read from them, or a count of entries lost.
type Entry struct {
	// Millis counts from the start of the recording.
	Millis int64  `json:"t_ms"`
	Topic  string `json:"topic,omitempty"`
	Bytes  []byte `json:"bytes,omitempty"`
	Reads  []Read `json:"reads,omitempty"`
	Lost   int    `json:"lost,omitempty"`
}

// Read is one row of a trace.
type Read struct {
	Tag     string   `json:"tag"`
	Antenna int      `json:"antenna,omitempty"`
	RSSI    *float64 `json:"rssi_dbm,omitempty"`
	Phase   *float64 `json:"phase_rad,omitempty"`
	FreqMHz float64  `json:"freq_mhz,omitempty"`
	Channel int      `json:"channel,omitempty"`
	// DeviceMS is on the reader's own clock, which keeps apart the reads that came in one batch.
	DeviceMS float64 `json:"device_ms,omitempty"`
}

// Recorder gathers a reader's traffic. Give See to the reader's tap.
type Recorder struct {
	began time.Time

	mu         sync.Mutex
	waiting    []Entry
	size, lost int
}

// NewRecorder starts the recording's clock.
func NewRecorder() *Recorder { return &Recorder{began: time.Now()} }

// See copies traffic, and returns at once.
func (r *Recorder) See(traffic readers.Traffic) {
	entry := Entry{Topic: traffic.Topic, Bytes: bytes.Clone(traffic.Bytes)}
	for _, read := range traffic.Reads {
		if read.Kind == events.ReadSeen && !read.Stale && !read.Retained {
			entry.Reads = append(entry.Reads, traced(read))
		}
	}
	if len(entry.Bytes)+len(entry.Reads) == 0 {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.size > maxWaitingBytes {
		r.lost++
		return
	}
	entry.Millis = time.Since(r.began).Milliseconds() // under the lock, so that times never fall
	r.size += len(entry.Bytes) + entryOverhead*(1+len(entry.Reads))
	r.waiting = append(r.waiting, entry)
}

func traced(read events.Read) Read {
	line := readers.LineOf(read)
	return Read{
		Tag: line.Tag, Antenna: line.Antenna, RSSI: line.RSSI, Phase: line.Phase,
		FreqMHz: line.FreqMHz, Channel: line.Channel, DeviceMS: line.DeviceMS,
	}
}

// Follow hands on what has gathered, ten times a second and once more when ctx ends.
func (r *Recorder) Follow(ctx context.Context, send func([]Entry) error) error {
	ticker := time.NewTicker(sendEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return send(r.take())
		case <-ticker.C:
			if err := send(r.take()); err != nil {
				return err
			}
		}
	}
}

func (r *Recorder) take() []Entry {
	r.mu.Lock()
	defer r.mu.Unlock()
	entries := r.waiting
	if r.lost > 0 {
		entries = append(entries, Entry{Millis: time.Since(r.began).Milliseconds(), Lost: r.lost})
	}
	r.waiting = nil
	r.size = 0
	r.lost = 0
	return entries
}
