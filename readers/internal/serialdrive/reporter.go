package serialdrive

import (
	"time"

	"shelfd/events"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/serialproto"
)

// complaintLasts is how long a device may send only errors before it counts as down.
const complaintLasts = 2 * time.Second

// reporter passes a device's messages to its session, and keeps what the driver must know of them.
type reporter struct {
	session *device.Session
	gather  func(*device.Batch, ...serialproto.Message)
	batch   device.Batch

	// reading is false during set-up and stop, when tags may still come from the wrong settings.
	reading bool
	// antenna is the port being polled, or 0.
	antenna int
	// These tell what has been heard since begin.
	worked, rebooted, roundOver bool
	refusal                     *device.Fault

	// interrupted is set once the device has been out of touch, until it next sends a weight.
	interrupted bool
	loose       map[int]bool
	// complaint is the device's last error, if nothing good has followed it.
	complaint   *device.Fault
	complaining time.Time
	down        bool
}

func newReporter(session *device.Session, gather func(*device.Batch, ...serialproto.Message)) *reporter {
	status := session.Status()
	r := &reporter{session: session, gather: gather, interrupted: status.Fault != nil, loose: map[int]bool{}}
	for _, antenna := range status.Antennas {
		r.loose[antenna.Antenna] = antenna.Disconnected
	}
	return r
}

func (r *reporter) begin() {
	r.reading, r.worked, r.rebooted, r.refusal = true, false, false, nil
}

// end withdraws a complaint that the next connection would know nothing of.
func (r *reporter) end() {
	r.reading = false
	if r.complaint != nil {
		r.session.ClearWarning(r.complaint.Code)
	}
}

func (r *reporter) report(messages []serialproto.Message) {
	if !r.reading {
		messages = nil
	}
	complained := false
	for _, m := range messages {
		r.roundOver = r.roundOver || m.RoundOver
		r.rebooted = r.rebooted || m.Has(events.ReadRestarted)
		r.nameAntenna(m.Reads)
		switch {
		case m.Fault != nil:
			complained = true
			r.complain(m)
		case m.Has(events.ReadAlive, events.ReadSeen, events.ReadAbsent, events.ReadWeight):
			r.recover(m)
		}
		r.gather(&r.batch, m)
	}
	r.gather(&r.batch)
	r.session.Deliver(&r.batch)
	if r.complaint != nil && !r.down && complained && time.Since(r.complaining) > complaintLasts {
		r.down = true
		r.session.ClearWarning(r.complaint.Code)
		r.session.Fail(r.complaint)
	}
}

// nameAntenna gives the polled port to the reads that name none.
func (r *reporter) nameAntenna(reads []events.Read) {
	for i := range reads {
		read := &reads[i]
		if read.Antenna == 0 && (read.Kind == events.ReadSeen || read.Kind == events.ReadWeight || read.Kind == events.ReadAntennaDown) {
			read.Antenna = max(r.antenna, 1)
		}
		if read.Kind == events.ReadAntennaDown {
			r.loose[read.Antenna] = true
		}
	}
}

func (r *reporter) complain(m serialproto.Message) {
	if r.complaint == nil {
		r.complaining = time.Now()
	} else if r.complaint.Code != m.Fault.Code {
		r.session.ClearWarning(r.complaint.Code)
		r.down = false
	}
	r.complaint = m.Fault
	if m.Reply {
		r.refusal = m.Fault
	}
	if m.Broken() || m.Fault.Code == device.CodeDeviceError {
		return // the session words these itself
	}
	m.Reads[0].Detail = "" // or the session would show it a second time, without its mend
	if !r.down && m.Fault.Code != device.CodeAntennaDisconnected {
		r.session.Warn(*m.Fault)
	}
}

func (r *reporter) recover(m serialproto.Message) {
	r.worked = true
	if r.interrupted && m.Has(events.ReadWeight) {
		// It may have been switched off, and scales zero themselves at power-on with the goods still on them.
		r.interrupted = false
		r.batch.Add(events.Read{Kind: events.ReadRestarted})
	}
	if r.complaint != nil {
		r.session.ClearWarning(r.complaint.Code)
		r.complaint, r.down = nil, false
	}
	if antenna := max(r.antenna, 1); r.loose[antenna] && !m.Has(events.ReadAntennaDown) {
		r.loose[antenna] = false
		r.batch.Add(events.Read{Kind: events.ReadAntennaUp, Antenna: antenna})
	}
}
