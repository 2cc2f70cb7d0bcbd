package broker

import (
	"context"
	"errors"
	"net"
	"os"
	"strings"
	"time"

	mochi "github.com/mochi-mqtt/server/v2"
	"github.com/mochi-mqtt/server/v2/packets"

	"shelfd/readers/internal/intake"
	"shelfd/readers/internal/message"
)

const (
	writeTimeout = 30 * time.Second
	// largePacketTime is how long a packet that has been given room may take to arrive.
	largePacketTime = time.Minute
)

var errSignInTooLarge = errors.New("too many bytes before signing in")

// conn is one client's socket and all that we keep about it. Only Write and Close are called from other goroutines.
type conn struct {
	net.Conn
	ctx       context.Context
	hangUp    func()
	endSignIn func()
	// gate reads the socket.
	gate intake.Gate

	// header holds the first bytes of the CONNECT packet.
	header    []byte
	client    *mochi.Client
	publisher Publisher
	will      *Message
	message   Message
	acks      *intake.Acks
}

// Read refuses a CONNECT whose length takes more than two bytes, which means 16 KiB or more,
// before mochi allocates for it.
func (c *conn) Read(p []byte) (int, error) {
	const headerSize, lengthGoesOn = 3, 0x80
	if c.publisher != nil {
		return c.gate.Read(p)
	}
	// Byte by byte, so that the gate sees nothing that follows the CONNECT of a stranger.
	n, err := c.gate.Read(p[:1])
	if len(c.header) < headerSize {
		c.header = append(c.header, p[:n]...)
		if len(c.header) == headerSize && c.header[1] >= lengthGoesOn && c.header[2] >= lengthGoesOn {
			return 0, errSignInTooLarge
		}
	}
	return n, err
}

// openGate makes large packets wait for room.
func (c *conn) openGate() {
	c.gate = intake.Gate{Stream: c.Conn, Context: c.ctx, MaxPacket: maxPacket, Admitted: func() {
		_ = c.SetReadDeadline(time.Now().Add(largePacketTime)) // mochi sets its own again for the next packet
	}}
}

// Write gives up on a client that has stopped reading. Any other failure
// leaves the socket open, because messages may still be waiting to be read from it.
func (c *conn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(writeTimeout))
	n, err := c.Conn.Write(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		c.hangUp()
	}
	return n, err
}

// Close also ends any wait for the disk.
func (c *conn) Close() error {
	defer c.hangUp()
	return c.Conn.Close()
}

func (c *conn) publish(packet *packets.Packet) (stored <-chan struct{}) {
	// The retain flag on a live message asks us to keep it. It does not make the message old.
	c.message = Message{
		Topic:    packet.TopicName,
		Payload:  packet.Payload,
		Sender:   c.client.ID,
		PacketID: packet.PacketID,
		Again:    packet.FixedHeader.Dup,
		Confirm:  packet.FixedHeader.Qos > 0,
		Awaited:  packet.FixedHeader.Qos == 2,
	}
	// Mochi's topic shares the packet's memory, and readers remember topics.
	if len(packet.Payload) > intake.LargePacket {
		c.message.Topic = strings.Clone(packet.TopicName)
	}
	stored = c.publisher.Publish(&c.message)
	c.message.Payload = nil
	return stored
}

func (c *conn) acknowledgeWhen(stored <-chan struct{}, packetID uint16) {
	if c.acks == nil {
		c.acks = intake.StartAcks(c.ctx)
	}
	c.acks.Add(stored, func() {
		// A device that misses it sends the message again.
		_ = c.client.WritePacket(packets.Packet{FixedHeader: packets.FixedHeader{Type: packets.Puback}, PacketID: packetID})
	})
}

// end delivers the will, unless the client said goodbye or is already back.
func (c *conn) end(err error) {
	if c.publisher == nil {
		return
	}
	cause := c.client.StopCause()
	replaced := errors.Is(cause, packets.ErrSessionTakenOver)
	if c.will != nil && !replaced && !errors.Is(cause, packets.CodeDisconnect) {
		c.publisher.Publish(c.will)
	}
	problem := ""
	if errors.Is(err, packets.ErrPacketTooLarge) {
		problem = message.ErrTooLarge.Error()
	}
	c.publisher.Leave(problem, replaced)
}
