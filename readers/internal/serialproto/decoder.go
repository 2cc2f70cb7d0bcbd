package serialproto

import (
	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
)

// Decoder is the device.Decoder of a serial profile.
type Decoder struct {
	*Stream
	tagKind events.ReadKind
	counted int
}

// NewDecoder starts decoding a stream from one of the profile's devices.
func NewDecoder(profile *profiles.Profile) (*Decoder, error) {
	protocol, err := New(profile.Decoder, &profile.Serial)
	if err != nil {
		return nil, err
	}
	d := &Decoder{Stream: &Stream{Protocol: protocol}, tagKind: events.ReadSeen}
	switch profile.Reports {
	case profiles.Once:
		d.tagKind = events.ReadTap
	case profiles.OnChange:
		d.tagKind = events.ReadPresent
	}
	return d, nil
}

// Decode takes the stream's next bytes.
func (d *Decoder) Decode(out *device.Batch, _ string, data []byte) { d.Gather(out, d.Feed(data)...) }

// End decides the bytes that were held back.
func (d *Decoder) End(out *device.Batch) { d.Gather(out, d.Drain()...) }

// Gather adds messages to a batch, with the bytes skipped since the last call.
func (d *Decoder) Gather(out *device.Batch, messages ...Message) {
	out.Skip(d.skipped - d.counted)
	d.counted = d.skipped
	for _, m := range messages {
		if m.Broken() {
			out.Reject(m.Fault.Error())
			continue
		}
		for _, read := range m.Reads {
			if read.Kind == events.ReadSeen {
				read.Kind = d.tagKind
			}
			out.Add(read)
		}
	}
}
