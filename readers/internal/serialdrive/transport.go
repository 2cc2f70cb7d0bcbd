// Package serialdrive holds the conversation with a serial device: it finds its
// speed, sets it up, keeps it reading and stops it. It also probes unknown ports.
package serialdrive

import (
	"context"
	"errors"
	"fmt"

	"shelfd/internal/fault"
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
	CodeBridgeLine    = "bridge_line"
	CodeUnstablePort  = "unstable_port_name"
)

// errNoSense is a line on which nothing that the profile explains has arrived.
var errNoSense = errors.New("no message was understood")

// transport is what is kept of a reader between connections.
type transport struct {
	address
	pins serialport.Pins
	// line indexes the line that last worked.
	line int
	// setUpOnce is set when the device has had the commands that are sent only once.
	setUpOnce bool
}

// New checks a reader's settings and returns the way to reach it.
func New(spec device.Spec, pins serialport.Pins) (device.Transport, error) {
	protocol, err := serialproto.New(spec.Profile.Decoder, &spec.Profile.Serial)
	if err != nil {
		return nil, fault.InvalidField("profile", "%w", err)
	}
	if err := checkRadio(spec, protocol); err != nil {
		return nil, err
	}
	address, err := parseAddress(spec)
	if err != nil {
		return nil, err
	}
	t := &transport{address: address, pins: pins}
	if address.bridge != "" {
		return t.serveBridge, nil
	}
	return t.serve, nil
}

// serve tries each line until one makes sense, and stays on it.
func (t *transport) serve(ctx context.Context, session *device.Session) error {
	path := t.pins.Resolve(session.Spec.Name, t.path)
	t.warnOfName(session, path)
	var tried attempts
	for i := range t.lines {
		at := (t.line + i) % len(t.lines)
		open := func() (serialport.Port, error) { return serialport.Open(path, t.lines[at]) }
		d, err := newDriver(session, path, t.antennas, open)
		if err != nil {
			t.setUpOnce = false // the next device on this port may be another
			return err
		}
		d.setUpOnce = &t.setUpOnce
		d.found = func() { t.found(session, path, at) }
		if err := d.drive(ctx); !errors.Is(err, errNoSense) {
			return err
		}
		tried.note(t.lines[at], d.bytes)
		if d.bytes == 0 && session.Spec.Profile.Serial.Commands.Identify == "" {
			break // a device that only talks would be heard, as noise, at any speed
		}
		if i == 0 && len(t.lines) > 1 && session.Status().Fault == nil {
			session.Fail(tried.fault(path)) // the other speeds take a while
		}
	}
	return tried.fault(path)
}

// serveBridge has no speeds to try, since the bridge sets the line.
func (t *transport) serveBridge(ctx context.Context, session *device.Session) error {
	open := func() (serialport.Port, error) { return serialport.Dial(ctx, t.bridge) }
	d, err := newDriver(session, t.bridge, t.antennas, open)
	if err != nil {
		t.setUpOnce = false
		return err
	}
	d.setUpOnce = &t.setUpOnce
	if err := d.drive(ctx); !errors.Is(err, errNoSense) {
		return err
	}
	return bridgeFault(t.bridge, t.lines[0], d.bytes)
}

func (t *transport) found(session *device.Session, path string, line int) {
	t.line = line
	session.ClearWarning(CodeWrongBaud)
	if chosen, actual := session.Spec.Baud, t.lines[line].Baud; chosen != 0 && chosen != actual {
		session.Warn(device.Fault{
			Code:    CodeWrongBaud,
			Message: fmt.Sprintf("The baud rate is set to %d, but the device uses %d.", chosen, actual),
			Mend:    fmt.Sprintf("Set the reader's baud to %d, and it will connect sooner.", actual),
		})
	}
	if path != t.path {
		return
	}
	if err := t.pins.Keep(session.Spec.Name, path); err != nil {
		session.Log.Warn("the reader may change places with another after a restart", "cause", err)
	}
}

func (t *transport) warnOfName(session *device.Session, path string) {
	if !serialport.Numbered(t.path) {
		return
	}
	better := "its name under /dev/serial/by-path"
	if stable := serialport.Stable(path); stable != t.path {
		better = "serial://" + stable
	}
	session.Warn(device.Fault{
		Code:    CodeUnstablePort,
		Message: fmt.Sprintf("The name %s depends on the order of plugging in, so it can pass to another device.", t.path),
		Mend:    "Set the reader's address to " + better + ".",
	})
}
