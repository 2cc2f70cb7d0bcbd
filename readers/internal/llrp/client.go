package llrp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"shelfd/events"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/dial"
)

const (
	// missedBeats is how many keep-alives may fail to come before the link counts as dead.
	missedBeats = 5
	goodbyeTime = time.Second
)

// Transport checks the spec and returns its link to the reader.
func Transport(spec device.Spec) (device.Transport, error) {
	target, err := dial.Parse(spec.URL, "5084")
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context, session *device.Session) error {
		socket, err := dial.Open(ctx, target.Address, nil)
		if err != nil {
			return dial.Fault("reader", target.Address, err)
		}
		defer socket.Close()
		c := &client{link: newLink(ctx, socket, session), spec: spec}
		return c.run()
	}, nil
}

// client is the conversation on one connection.
type client struct {
	*link
	spec device.Spec
}

func (c *client) run() error {
	defer context.AfterFunc(c.ctx, func() { _ = c.socket.SetReadDeadline(time.Now()) })()
	// A reader that has a client already must not be sent anything.
	if err := c.await(dial.Timeout, func() bool { return c.welcomed }); err != nil {
		return err
	}
	err := c.setUp()
	if err == nil {
		c.reading = true
		c.session.Say(events.Read{Kind: events.ReadAlive})
	}
	for err == nil {
		err = c.receive(time.Now().Add(missedBeats * c.spec.Profile.BeatEvery.Duration))
	}
	if c.ctx.Err() != nil {
		c.sayGoodbye()
	}
	return err
}

func (c *client) setUp() error {
	body, err := c.enquire(getCapabilities())
	about := parseCapabilities(body)
	impinj := about.impinj
	if err == nil && impinj {
		impinj, err = c.try(enableImpinj())
	}
	if err == nil {
		err = c.ask(setConfig(c.spec.Profile.BeatEvery.Duration))
	}
	if err == nil {
		// Some readers refuse to delete when there is nothing to.
		_, err = c.try(deleteAll())
	}
	if err == nil {
		err = c.tune(&about)
	}
	if err == nil {
		// What an earlier client left the reader holding comes now, and is dropped as stale.
		err = c.send(Message{Type: EnableReports})
	}
	if err == nil && impinj {
		impinj, err = c.try(addInventory(c.spec.Antennas, true))
	}
	if err == nil && !impinj {
		err = c.ask(addInventory(c.spec.Antennas, false))
	}
	if err == nil {
		err = c.ask(enable())
	}
	if err == nil {
		err = c.ask(start())
	}
	return err
}

// try is ask for a request that we can do without.
func (c *client) try(r request) (accepted bool, err error) {
	err = c.ask(r)
	if fault, ok := errors.AsType[*device.Fault](err); ok && fault.Code == device.CodeRefused {
		return false, nil
	}
	return err == nil, err
}

func (c *client) ask(r request) error {
	if err := c.send(r.Message); err != nil {
		return err
	}
	if err := c.await(dial.Timeout, func() bool { return c.response != nil }); err != nil {
		return err
	}
	if reason := refusal(*c.response); reason != "" {
		return &device.Fault{
			Code:    device.CodeRefused,
			Message: fmt.Sprintf("The reader refused to %s: %s.", r.purpose, reason),
			Mend:    "On its web page, check that a region is set and that its antennas are enabled.",
		}
	}
	return nil
}

// sayGoodbye turns the radio off and frees the reader for its next client.
func (c *client) sayGoodbye() {
	c.ctx, c.reading = context.Background(), false
	if c.send(deleteAll().Message) == nil && c.send(Message{Type: CloseConnection}) == nil {
		_ = c.await(goodbyeTime, func() bool { return c.response != nil })
	}
}

func brokenLink(socket net.Conn, err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return &device.Fault{
			Code:    device.CodeSilent,
			Message: fmt.Sprintf("The reader at %s does not answer.", socket.RemoteAddr()),
			Mend:    "Check its power and network cable, and that its LLRP interface is turned on.",
		}
	}
	return err
}
