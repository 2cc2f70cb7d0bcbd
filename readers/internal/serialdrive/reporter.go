package serialdrive

import (
	"time"

	"shelfd/events"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/serialproto"
)

const (
	// complaintLasts is how long a device may send only errors before it counts as down.
	complaintLasts = 2 * time.Second
	// passingShownFor keeps a warning that comes among good reads on the status.
	passingShownFor = 30 * time.Second
)

// reporter passes a device's messages to its session, and keeps what the driver must know of them.
type reporter struct {
	session  *device.Session
	gatherer *serialproto.Decoder
	batch    device.Batch

	// reading is false during set-up and stop, when tags may still come from the wrong settings.
	reading bool
	// antenna is the port being polled, or 0. PortPolled is set if the poll names it.
	antenna    int
	portPolled bool
	// namesOwnAntennas is set where the protocol itself says when an antenna is back.
	namesOwnAntennas bool
	// onTrial is set during a poll that the reader may not know, whose refusal is no fault.
	onTrial bool
	outcome roundOutcome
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
	// passing is the last warning that the device read on through.
	passing   *device.Fault
	passingAt time.Time
}

func newReporter(session *device.Session, decoder *serialproto.Decoder) *reporter {
	status := session.Status()
	r := &reporter{session: session, gatherer: decoder, interrupted: status.Fault != nil, loose: map[int]bool{}}
	for _, antenna := range status.Antennas {
		r.loose[antenna.Antenna] = antenna.Disconnected
	}
	return r
}

func (r *reporter) begin() {
	r.reading = true
	r.worked = false
	r.rebooted = false
	r.refusal = nil
}

// end withdraws a complaint that the next connection would know nothing of.
func (r *reporter) end() {
	r.reading = false
	if r.complaint != nil {
		r.session.ClearWarning(r.complaint.Code)
	}
	r.clearPassing()
}

func (r *reporter) report(messages []serialproto.Message) {
	if !r.reading {
		messages = nil
	}
	complained := false
	for _, m := range messages {
		r.roundOver = r.roundOver || m.RoundOver
		r.rebooted = r.rebooted || m.Has(events.ReadRestarted)
		if r.onTrial && isRefusal(m) {
			r.outcome.refused = true
			continue
		}
		r.nameAntenna(m)
		if m.Passing {
			r.showPassing(m.Fault)
		}
		switch {
		case m.Has(events.ReadSeen):
			r.outcome.tags = true
			r.recover(m)
		case m.Fault != nil:
			complained = true
			r.complain(m)
		case m.Has(events.ReadAlive, events.ReadAbsent, events.ReadWeight):
			r.recover(m)
		}
		r.gatherer.Gather(&r.batch, m)
	}
	r.gatherer.Gather(&r.batch)
	r.session.Deliver(&r.batch)
	if r.passing != nil && time.Since(r.passingAt) > passingShownFor {
		r.clearPassing()
	}
	if r.complaint != nil && !r.down && complained && time.Since(r.complaining) > complaintLasts {
		r.down = true
		r.session.ClearWarning(r.complaint.Code)
		r.session.Fail(r.complaint)
	}
}

// isRefusal tells a command that failed, or an answer in an unknown layout, from trouble such as a loose antenna.
func isRefusal(m serialproto.Message) bool {
	return m.Broken() || m.Fault != nil && m.Fault.Code == device.CodeDeviceError
}

// nameAntenna gives the polled port to the reads that name none, or that cannot be from another.
func (r *reporter) nameAntenna(m serialproto.Message) {
	for i := range m.Reads {
		read := &m.Reads[i]
		onAPort := read.Kind == events.ReadSeen || read.Kind == events.ReadWeight || read.Kind == events.ReadAntennaDown
		if onAPort && (read.Antenna == 0 || m.Polled && r.portPolled) {
			read.Antenna = max(r.antenna, 1)
		}
		if read.Kind == events.ReadAntennaDown {
			r.loose[read.Antenna] = true
		}
	}
}

func (r *reporter) showPassing(fault *device.Fault) {
	if r.passing != nil && r.passing.Code != fault.Code {
		r.clearPassing()
	}
	r.passing = fault
	r.passingAt = time.Now()
}

func (r *reporter) clearPassing() {
	if r.passing != nil {
		r.session.ClearWarning(r.passing.Code)
		r.passing = nil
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
	if isRefusal(m) {
		return // the session words these itself
	}
	m.Reads[0].Detail = "" // or the session would show it a second time, without its fix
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
		r.complaint = nil
		r.down = false
	}
	if r.passing != nil {
		r.session.Warn(*r.passing)
	}
	if antenna := max(r.antenna, 1); r.loose[antenna] && !r.namesOwnAntennas && !m.Has(events.ReadAntennaDown) {
		r.loose[antenna] = false
		r.batch.Add(events.Read{Kind: events.ReadAntennaUp, Antenna: antenna})
	}
}
