package llrp

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"slices"
	"time"

	"shelfd/events"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/dial"
)

const (
	// missedBeats is how many keep-alives may fail to come before the connection counts as dead.
	missedBeats = 5
	goodbyeTime = time.Second
)

// Transport checks the spec and returns the way to reach the reader.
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
		c := &client{conn: newConn(ctx, socket, session), spec: spec}
		return c.run()
	}, nil
}

// client is the conversation on one connection.
type client struct {
	*conn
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
	if err != nil {
		return err
	}
	about := parseCapabilities(body)
	if about.vendor == Impinj {
		enabled, err := c.try(enableImpinj())
		if err != nil {
			return err
		}
		if !enabled {
			about.vendor = 0
		}
	}
	if err := c.ask(setConfig(c.spec.Profile.BeatEvery.Duration)); err != nil {
		return err
	}
	if err := c.clearEarlierClient(); err != nil {
		return err
	}
	transmitters, err := c.tune(&about)
	if err != nil {
		return err
	}
	// What an earlier client left the reader holding comes now, and is dropped as stale.
	if err := c.send(Message{Type: EnableReports}); err != nil {
		return err
	}
	if err := c.addFirstAccepted(c.inventories(&about, transmitters)); err != nil {
		return err
	}
	if err := c.ask(enable()); err != nil {
		return err
	}
	return c.ask(start())
}

// clearEarlierClient matters most for AccessSpecs: a write, lock or kill that was left
// enabled would run on every tag that we read. Some readers refuse when there is nothing to delete.
func (c *client) clearEarlierClient() error {
	if _, err := c.enquire(deleteAccessSpecs()); err != nil {
		return err
	}
	_, err := c.try(deleteROSpecs())
	return err
}

// inventories lists the ways to ask, the best first. Some readers refuse their maker's extensions, and some port 0.
func (c *client) inventories(about *capabilities, transmitters []transmitter) []inventory {
	const everyPort = 0
	general := inventory{settings: c.spec.Profile.Inventory, ports: c.spec.Antennas, configured: []int{everyPort}}
	explicit := general
	if len(c.spec.Antennas) == 0 {
		general.ports = []int{everyPort}
		for port := range about.ports {
			explicit.ports = append(explicit.ports, port+1)
		}
	}
	explicit.configured = explicit.ports
	explicit.transmitters = transmitters

	var ways []inventory
	for _, vendor := range slices.Compact([]uint32{about.vendor, 0}) {
		for _, way := range []inventory{general, explicit} {
			way.vendor = vendor
			if len(way.ports) > 0 {
				ways = append(ways, way)
			}
		}
	}
	return ways
}

func (c *client) addFirstAccepted(ways []inventory) (err error) {
	for _, way := range ways {
		err = c.ask(way.add())
		if !hasCode(err, device.CodeRefused) {
			break
		}
	}
	return err
}

func hasCode(err error, code string) bool {
	fault, ok := errors.AsType[*device.Fault](err)
	return ok && fault.Code == code
}

// try is ask for a request that we can do without.
func (c *client) try(r request) (accepted bool, err error) {
	err = c.ask(r)
	if hasCode(err, device.CodeRefused) {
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
	c.ctx = context.Background()
	c.reading = false
	if c.send(deleteROSpecs().Message) == nil && c.send(Message{Type: CloseConnection}) == nil {
		_ = c.await(goodbyeTime, func() bool { return c.response != nil })
	}
}

func explainTimeout(socket net.Conn, err error) error {
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return &device.Fault{
			Code:    device.CodeSilent,
			Message: fmt.Sprintf("The reader at %s does not answer.", socket.RemoteAddr()),
			Mend:    "Check its power and network cable, and that its LLRP interface is turned on.",
		}
	}
	return err
}
