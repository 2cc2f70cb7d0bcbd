package llrp

import (
	"encoding/binary"
	"fmt"
	"math"
	"time"

	"shelfd/events"
	"shelfd/readers/internal/device"
)

const (
	impinjPhase    = 56
	impinjFineRSSI = 57
	maxEPCBytes    = 64
)

// Decoder turns what a reader sends into reads. Its zero value is ready.
type Decoder struct {
	framer Framer
	// last holds the antenna and signal, which a reader may leave out while they do not change.
	last events.Read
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
	default:
		if refusal := refusal(msg); refusal != "" {
			nothingElse = events.Read{Kind: events.ReadError, Detail: refusal}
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
	read := events.Read{Kind: events.ReadSeen, Antenna: d.last.Antenna, RSSI: d.last.RSSI, HasRSSI: d.last.HasRSSI}
	err := EachParameter(report, func(kind int, value []byte) {
		switch kind {
		case EPC96:
			read.Tag = device.HexTag(value)
		case EPCData:
			read.Tag = longEPC(value)
		case AntennaID:
			read.Antenna = u16(value)
		case PeakRSSI:
			read.RSSI, read.HasRSSI = float64(int8(value[0])), true
		case firstSeenUTC, lastSeenUTC:
			out.DeviceTime = microseconds(value)
		case Custom:
			impinjField(&read, value)
		}
	})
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

func microseconds(value []byte) time.Time {
	return time.UnixMicro(int64(binary.BigEndian.Uint64(value)))
}

func longEPC(value []byte) string {
	if len(value) < 2 {
		return ""
	}
	size := (u16(value) + 7) / 8
	if size > len(value)-2 || size > maxEPCBytes {
		return ""
	}
	return device.HexTag(value[2 : 2+size])
}

func impinjField(read *events.Read, value []byte) {
	if len(value) < 10 || binary.BigEndian.Uint32(value) != Impinj {
		return
	}
	switch number := u16(value[8:]); binary.BigEndian.Uint32(value[4:]) {
	case impinjFineRSSI:
		read.RSSI, read.HasRSSI = float64(int16(number))/100, true
	case impinjPhase:
		read.Phase, read.HasPhase = float64(number)*2*math.Pi/4096, true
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
