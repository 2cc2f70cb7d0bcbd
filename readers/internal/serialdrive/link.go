// Package serialdrive holds the conversation with a serial device: it finds its
// speed, sets it up, keeps it reading and stops it. It also probes unknown ports.
package serialdrive

import (
	"context"
	"errors"
	"fmt"

	"shelfd/readers/internal/device"
	"shelfd/readers/internal/serialport"
	"shelfd/readers/internal/serialproto"
)

// The codes of a conversation's faults and warnings.
const (
	CodeWrongBaud     = "wrong_baud"
	CodeRegionRefused = device.CodeRegionRefused
	CodeNotReading    = "not_reading"
	CodePower         = device.CodePower
	CodeUnstablePort  = "unstable_port_name"
)

// errNoSense is a line on which nothing that the profile explains has arrived.
var errNoSense = errors.New("no message was understood")

// link is what is kept of a reader between connections.
type link struct {
	address
	pins serialport.Pins
	// line indexes the line that last worked.
	line int
}

// New checks a reader's settings and returns the way to reach it.
func New(spec device.Spec, pins serialport.Pins) (device.Transport, error) {
	protocol, err := serialproto.New(spec.Profile.Decoder, &spec.Profile.Serial)
	if err != nil {
		return nil, err
	}
	if err := checkRadio(spec, protocol); err != nil {
		return nil, err
	}
	address, err := parseAddress(spec)
	if err != nil {
		return nil, err
	}
	return (&link{address: address, pins: pins}).serve, nil
}

// serve tries each line until one makes sense, and stays on it.
func (l *link) serve(ctx context.Context, session *device.Session) error {
	path := l.pins.Resolve(session.Spec.Name, l.path)
	l.warnOfName(session, path)
	var tried attempts
	for i := range l.lines {
		at := (l.line + i) % len(l.lines)
		d, err := newDriver(session, path, l.lines[at], l.antennas)
		if err != nil {
			return err
		}
		d.found = func() { l.found(session, path, at) }
		if err = d.drive(ctx); !errors.Is(err, errNoSense) {
			return err
		}
		tried.note(l.lines[at], d.bytes)
		if d.bytes == 0 && session.Spec.Profile.Serial.Commands.Identify == "" {
			break // a device that only talks would be heard, as noise, at any speed
		}
		if i == 0 && len(l.lines) > 1 && session.Status().Fault == nil {
			session.Fail(tried.fault(path)) // the other speeds take a while
		}
	}
	return tried.fault(path)
}

func (l *link) found(session *device.Session, path string, line int) {
	l.line = line
	session.ClearWarning(CodeWrongBaud)
	if chosen, actual := session.Spec.Baud, l.lines[line].Baud; chosen != 0 && chosen != actual {
		session.Warn(device.Fault{Code: CodeWrongBaud, Message: fmt.Sprintf("The baud rate is set to %d, but the device uses %d.", chosen, actual),
			Mend: fmt.Sprintf("Set the reader's baud to %d, and it will connect sooner.", actual)})
	}
	if path != l.path {
		return
	}
	if err := l.pins.Keep(session.Spec.Name, path); err != nil {
		session.Log.Warn("the reader may change places with another after a restart", "cause", err)
	}
}

func (l *link) warnOfName(session *device.Session, path string) {
	if !serialport.Numbered(l.path) {
		return
	}
	better := "its name under /dev/serial/by-path"
	if stable := serialport.Stable(path); stable != l.path {
		better = "serial://" + stable
	}
	session.Warn(device.Fault{Code: CodeUnstablePort,
		Message: fmt.Sprintf("The name %s depends on the order of plugging in, so it can pass to another device.", l.path),
		Mend:    "Set the reader's address to " + better + "."})
}
