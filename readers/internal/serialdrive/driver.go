package serialdrive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/serialport"
	"shelfd/readers/internal/serialproto"
)

// maxRestarts is how many set-ups in a row may bring no reading before the reader is given up.
const maxRestarts = 3

var (
	errFellSilent = errors.New("the device fell silent")
	errRebooted   = errors.New("the device rebooted")
)

// driver runs one device for as long as its port is open.
type driver struct {
	conn
	*reporter
	settings *profiles.Serial
	path     string
	antennas []int
	// found is called when the device first makes sense.
	found func()
	// setUpOnce outlasts the driver. It is set when the commands of setup_once have been sent.
	setUpOnce *bool
	identity  serialproto.Identity
	radio     string
}

func newDriver(session *device.Session, path string, antennas []int, open func() (serialport.Port, error)) (*driver, error) {
	profile := session.Spec.Profile
	decoder, err := serialproto.NewDecoder(profile)
	if err != nil {
		return nil, err
	}
	port, err := open()
	if err != nil {
		return nil, err
	}
	d := &driver{reporter: newReporter(session, decoder), settings: &profile.Serial, path: path, antennas: antennas}
	d.conn = conn{port: port, profile: profile, decoder: decoder, decoded: d.handle}
	d.received = func(data []byte) { session.Received("", data) }
	// A report that comes only once is too precious to drop, and a reply starts at its start.
	repeats := profile.Reports == profiles.Continuous || profile.Reports == profiles.ByWeight
	unasked := onlyTalks(profile) && len(d.settings.Commands.Poll) == 0
	d.midLine = profile.Decoder == profiles.TextLine && repeats && unasked
	return d, nil
}

func (d *driver) handle(messages []serialproto.Message) {
	if d.understood > 0 && d.found != nil {
		d.found()
		d.found = nil
	}
	for _, m := range messages {
		if m.Identity != nil && *m.Identity != d.identity {
			d.identity = *m.Identity
			d.describe()
		}
	}
	d.report(messages)
}

func (d *driver) describe() {
	text := d.identity.String()
	if text != "" && d.radio != "" {
		text += ", "
	}
	d.session.Identify(text + d.radio)
}

// drive serves the device until the connection breaks or ctx ends, then stops it and closes the port.
func (d *driver) drive(ctx context.Context) error {
	defer d.port.Close()
	err := d.keepReading(ctx)
	d.end()
	if d.understood > 0 {
		_ = d.stop(context.WithoutCancel(ctx)) // the port may be gone, and err says more
	}
	if !errors.Is(err, errFellSilent) && !declined(err) {
		return err
	}
	if d.understood == 0 {
		return errNoSense
	}
	return &device.Fault{
		Code:    device.CodeSilent,
		Message: fmt.Sprintf("The device on %s has fallen silent.", d.path),
		Mend:    "Check its power supply and cable. shelfd keeps trying.",
	}
}

// keepReading sets the device up again whenever it reboots or falls silent.
// Starting alone would not do: a reboot may have lost the region.
func (d *driver) keepReading(ctx context.Context) error {
	if hub, ok := d.decoder.Protocol.(serialproto.Hub); ok {
		return d.survey(ctx, hub)
	}
	for restarts := 1; ; restarts++ {
		if err := d.setUp(ctx); err != nil {
			return err
		}
		d.begin()
		err := d.read(ctx)
		d.reading = false
		d.interrupted = true
		if d.worked {
			restarts = 0
		}
		switch {
		case !errors.Is(err, errFellSilent) && !errors.Is(err, errRebooted):
			return err
		case d.settings.Commands.Identify == "":
			return errFellSilent // nothing can tell whether it is still there
		case restarts == maxRestarts:
			return &device.Fault{
				Code:    CodeNotReading,
				Message: "The reader answers, but falls silent or reboots when it starts to read.",
				Mend:    "Give it a stronger power supply, or lower its power. A USB port alone is often too weak.",
			}
		}
	}
}

func (d *driver) setUp(ctx context.Context) error {
	if err := d.stop(ctx); err != nil {
		return err
	}
	identity, err := d.identify(ctx)
	if err != nil {
		return err
	}
	if preparer, ok := d.decoder.Protocol.(serialproto.Preparer); ok {
		if err := preparer.Prepare(d.asker(ctx), identity); err != nil && !refused(err) {
			return err
		}
	}
	commands := d.settings.Commands.Setup
	if !*d.setUpOnce {
		commands = slices.Concat(commands, d.settings.Commands.SetupOnce)
	}
	for _, command := range commands {
		// Older firmware lacks some of these. If that matters, the start will say so.
		if _, err := d.exchange(ctx, d.waking(command), replyWithin); err != nil && !declined(err) {
			return err
		}
	}
	*d.setUpOnce = true
	return d.tune(ctx)
}

func (d *driver) stop(ctx context.Context) error {
	if d.settings.Commands.Stop == "" {
		return nil
	}
	if _, err := d.exchange(ctx, d.waking(d.settings.Commands.Stop), stopWithin); !declined(err) {
		return err
	}
	return nil
}

// identify asks twice: a device that is booting or has noise in its buffer loses the first try.
func (d *driver) identify(ctx context.Context) ([]byte, error) {
	if d.settings.Commands.Identify == "" {
		return nil, nil
	}
	for range 2 {
		reply, err := d.exchange(ctx, d.waking(d.settings.Commands.Identify), replyWithin)
		if !errors.Is(err, errNoReply) {
			return reply.Data, err
		}
	}
	return nil, errNoReply
}

// read runs until the device needs setting up again, or the connection breaks.
func (d *driver) read(ctx context.Context) error {
	if d.settings.Commands.Start != "" {
		if err := d.send(d.request(d.settings.Commands.Start, 1)); err != nil {
			return err
		}
	}
	if len(d.settings.Commands.Poll) > 0 {
		return d.poll(ctx)
	}
	fault := d.session.Status().Fault
	if d.settings.SilenceAfter.Duration == 0 && fault != nil && fault.Code != CodeWrongBaud {
		// This device may have nothing to say for days, so its port coming back must do as a sign.
		d.session.Say(events.Read{Kind: events.ReadAlive})
	}
	for {
		if _, err := d.next(ctx, d.settings.SilenceAfter.Duration); err != nil {
			return err
		}
	}
}

// next waits for a message of the device's own, and tells whether it has ended a round.
// With no patience it listens once, and silence is no fault.
func (d *driver) next(ctx context.Context, patience time.Duration) (roundOver bool, err error) {
	// Enough for several reports, so that a boot banner or one bad frame does not count.
	const senselessBytes = 256
	d.roundOver = false
	_, err = d.await(ctx, patience, func(m serialproto.Message) bool { return !m.Foreign })
	switch {
	case d.understood == 0 && d.decoder.Skipped() > senselessBytes:
		return false, errNoSense
	case errors.Is(err, errNoReply) && patience == 0:
		return false, nil
	case errors.Is(err, errNoReply):
		return false, errFellSilent
	case err == nil && d.rebooted && d.settings.Commands.Identify != "":
		return false, errRebooted
	case err == nil && d.refusal != nil && d.settings.Commands.Start != "" && d.profile.Decoder != profiles.TextLine:
		return false, d.explainRefusal()
	}
	return d.roundOver, err
}

// explainRefusal words a start that failed, or a stream that the device ended.
func (d *driver) explainRefusal() *device.Fault {
	if d.refusal.Code == device.CodeDeviceError && d.session.Spec.Region == "" && !d.worked {
		return &device.Fault{
			Code:    device.CodeRegionUnset,
			Message: "The reader will not start, and no radio region is chosen. " + d.refusal.Message,
			Mend:    "Choose the region where the reader is used: " + regionNames(d.settings) + ".",
		}
	}
	return d.refusal
}
