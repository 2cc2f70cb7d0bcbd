package llrp

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"shelfd/events"
	"shelfd/internal/tagid"
	"shelfd/readers/internal/device"
)

const (
	impinjPhase    = 56
	impinjFineRSSI = 57
	zebraPhase     = 709
	maxEPCBytes    = tagid.MaxBytes / 2
)

// Decoder turns what a reader sends into reads. Its zero value is ready.
type Decoder struct {
	framer Framer
	tags   tagid.Parser
	// last holds the antenna, signal and channel, which a reader may leave out while they do not change.
	last events.Read
	// mhz is each channel's frequency, once the reader has told its capabilities.
	mhz []float64
}

// Decode takes the next bytes of the stream.
func (d *Decoder) Decode(out *device.Batch, _ string, data []byte) {
	d.feed(out, data, func(Message) {})
}

// End counts what is left of a message that was cut off.
func (d *Decoder) End(out *device.Batch) {
	d.framer.End(func(msg Message) { d.message(out, msg) })
	d.countSkipped(out)
}

func (d *Decoder) feed(out *device.Batch, data []byte, also func(Message)) {
	d.framer.Feed(data, func(msg Message) {
		d.message(out, msg)
		also(msg)
	})
	d.countSkipped(out)
}

func (d *Decoder) countSkipped(out *device.Batch) {
	out.Skip(d.framer.Skipped)
	d.framer.Skipped = 0
}

func (d *Decoder) message(out *device.Batch, msg Message) {
	before := len(out.Reads)
	var err error
	nothingElse := events.Read{}
	switch msg.Type {
	case AccessReport:
		nothingElse.Kind = events.ReadAlive
		err = eachOf(msg.Body, TagReport, func(report []byte) error { return d.tag(out, report) })
	case Keepalive:
		nothingElse.Kind = events.ReadAlive
	case EventNotification:
		err = eachOf(msg.Body, EventData, func(data []byte) error {
			return EachParameter(data, func(kind int, value []byte) { event(out, kind, value) })
		})
	case GetCapabilities + responseOffset:
		d.mhz = parseCapabilities(msg.Body).mhz
		fallthrough
	default:
		if reason := refusal(msg); reason != "" {
			nothingElse = events.Read{Kind: events.ReadError, Detail: reason}
		}
	}
	if err != nil {
		out.Reads = out.Reads[:before]
		out.Reject(fmt.Sprintf("LLRP message of type %d: %v", msg.Type, err))
		out.Skip(HeaderSize + len(msg.Body))
	} else if len(out.Reads) == before {
		out.Add(nothingElse)
	}
}

// eachOf visits the parameters of one type, and returns the first error.
func eachOf(data []byte, wanted int, visit func([]byte) error) (first error) {
	err := EachParameter(data, func(kind int, value []byte) {
		if kind == wanted && first == nil {
			first = visit(value)
		}
	})
	if first == nil {
		return err
	}
	return first
}

func (d *Decoder) tag(out *device.Batch, report []byte) error {
	read := events.Read{
		Kind:    events.ReadSeen,
		Antenna: d.last.Antenna,
		Channel: d.last.Channel,
		RSSI:    d.last.RSSI,
		HasRSSI: d.last.HasRSSI,
	}
	err := EachParameter(report, func(kind int, value []byte) {
		switch kind {
		case EPC96:
			read.Tag = d.tags.FromBytes(value)
		case EPCData:
			read.Tag = d.tags.FromBytes(longEPC(value))
		case AntennaID:
			read.Antenna = u16(value)
		case PeakRSSI:
			read.RSSI, read.HasRSSI = float64(int8(value[0])), true
		case channelIndex:
			read.Channel = u16(value)
		case firstSeenUTC, lastSeenUTC:
			read.DeviceTime = microseconds(value)
			out.DeviceTime = time.Unix(0, int64(read.DeviceTime))
		case firstSeenUptime, lastSeenUptime:
			read.DeviceTime = microseconds(value)
		case Custom:
			vendorField(&read, value)
		}
	})
	if read.Channel >= 1 && read.Channel <= len(d.mhz) {
		read.FreqMHz = d.mhz[read.Channel-1]
	}
	switch {
	case err != nil:
		return err
	case read.Antenna > device.MaxAntenna:
		return fmt.Errorf("antenna %d is past the limit of %d", read.Antenna, device.MaxAntenna)
	case read.Tag == "":
		out.Reject("a tag report has no usable EPC")
	default:
		d.last = read
		out.Add(read)
	}
	return nil
}

func microseconds(value []byte) time.Duration {
	return time.Duration(binary.BigEndian.Uint64(value)) * time.Microsecond
}

func longEPC(value []byte) []byte {
	if len(value) < 2 {
		return nil
	}
	size := (u16(value) + 7) / 8
	if size > len(value)-2 || size > maxEPCBytes {
		return nil
	}
	return value[2 : 2+size]
}

func vendorField(read *events.Read, value []byte) {
	if len(value) < 10 {
		return
	}
	vendor := binary.BigEndian.Uint32(value)
	subtype := binary.BigEndian.Uint32(value[4:])
	number := u16(value[8:])
	switch {
	case vendor == Impinj && subtype == impinjFineRSSI:
		read.RSSI, read.HasRSSI = float64(int16(number))/100, true
	case vendor == Impinj && subtype == impinjPhase:
		read.Phase, read.HasPhase = float64(number)*2*math.Pi/4096, true
	case vendor == motorola && subtype == zebraPhase:
		read.Phase, read.HasPhase = float64(int16(number))*math.Pi/0x8000, true
	}
}

func event(out *device.Batch, kind int, value []byte) {
	switch {
	case kind == AntennaEvent && len(value) >= 3 && u16(value[1:]) <= device.MaxAntenna:
		read := events.Read{Kind: events.ReadAntennaUp, Antenna: u16(value[1:])}
		if value[0] == 0 {
			read.Kind = events.ReadAntennaDown
		}
		out.Add(read)
	case kind == bufferOverflow:
		out.Add(events.Read{Kind: events.ReadError, Detail: "Its buffer overflowed, and reads were lost."})
	case kind == readerException:
		out.Add(events.Read{Kind: events.ReadError, Detail: text(value)})
	case kind == connectionClose:
		out.Add(events.Read{Kind: events.ReadLost, Detail: "The reader closed the connection."})
	}
}

// refusal is the reader's reason for turning a request down, or empty.
func refusal(response Message) (reason string) {
	body := response.Body
	if response.Type == CustomMessage {
		body = body[min(len(body), 5):] // vendor and subtype
	}
	if response.Type == ErrorMessage {
		reason = "no reason given"
	}
	_ = eachOf(body, Status, func(status []byte) error {
		if len(status) >= 2 && u16(status) != 0 {
			reason = fmt.Sprintf("%s (status %d)", text(status[2:]), u16(status))
		}
		return nil
	})
	return reason
}
