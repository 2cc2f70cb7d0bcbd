package broker

import (
	"context"
	"errors"
	"net"
	"time"

	mochi "github.com/mochi-mqtt/server/v2"
	"github.com/mochi-mqtt/server/v2/packets"

	"shelfd/readers/internal/intake"
	"shelfd/readers/internal/message"
)

const writeTimeout = 30 * time.Second

var errSignInTooLarge = errors.New("too many bytes before signing in")

// conn is one client's socket and all that we keep about it. Only Write is called from other goroutines.
type conn struct {
	net.Conn
	ctx    context.Context
	hangUp func()
	known  func()

	client    *mochi.Client
	publisher Publisher
	will      *Message
	message   Message
	acks      *intake.Acks[[4]byte]
	// idle is how long the client may say nothing, or zero for ever.
	idle       time.Duration
	signInSize int
}

// SetDeadline ignores mochi, which calls it for every packet. Read sets one a system call.
func (c *conn) SetDeadline(time.Time) error { return nil }

func (c *conn) Read(p []byte) (int, error) {
	if c.publisher == nil {
		return c.readSignIn(p)
	}
	if c.idle > 0 {
		_ = c.SetReadDeadline(time.Now().Add(c.idle))
	}
	return c.Conn.Read(p)
}

// readSignIn refuses a CONNECT whose length takes more than two bytes, before mochi allocates for it.
func (c *conn) readSignIn(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	for i := range min(n, 3) {
		switch at := c.signInSize + i; {
		case at == 1 && p[i] < 0x80:
			c.signInSize = 3
			return n, err
		case at == 2 && p[i] >= maxSignInBytes>>7:
			return 0, errSignInTooLarge
		}
	}
	c.signInSize += n
	return n, err
}

func (c *conn) Write(p []byte) (int, error) {
	_ = c.SetWriteDeadline(time.Now().Add(writeTimeout))
	return c.Conn.Write(p)
}

func (c *conn) publish(packet *packets.Packet) {
	qos := packet.FixedHeader.Qos
	// The retain flag on a live message asks us to keep it. It does not make the message old.
	c.message = Message{
		Topic: packet.TopicName, Payload: packet.Payload, Confirm: qos > 0,
		Sender: c.client.ID, PacketID: packet.PacketID, Again: packet.FixedHeader.Dup,
	}
	stored := c.publisher.Publish(&c.message)
	c.message.Payload = nil
	if qos == 0 {
		return
	}
	if c.acks == nil {
		c.acks = intake.StartAcks(c.ctx, c.writeAcks)
	}
	kind := packets.Puback
	if qos == 2 {
		kind = packets.Pubrec
	}
	// These four bytes mean success in every version of MQTT.
	c.acks.Add([4]byte{kind << 4, 2, byte(packet.PacketID >> 8), byte(packet.PacketID)}, stored)
}

func (c *conn) writeAcks(due [][4]byte) {
	data := make([]byte, 0, 4*len(due))
	for _, ack := range due {
		data = append(data, ack[:]...)
	}
	// A failed write must not close the socket: messages may still be waiting to be read from it.
	_, _ = c.Write(data)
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
