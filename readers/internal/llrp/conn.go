package llrp

import (
	"context"
	"fmt"
	"net"
	"slices"
	"time"

	"shelfd/events"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/dial"
	"shelfd/readers/internal/intake"
)

// conn sends requests, and deals with all that the reader sends in between their responses.
type conn struct {
	ctx     context.Context
	socket  net.Conn
	session *device.Session
	decoder Decoder
	batch   device.Batch
	buffer  []byte

	lastID     uint32
	response   *Message
	welcomed   bool
	clockWrong bool
	// reading is set once our inventory runs. Before that a sign of life proves nothing.
	reading bool
	// ended is why the reader will serve us no longer.
	ended error
}

func newConn(ctx context.Context, socket net.Conn, session *device.Session) *conn {
	return &conn{ctx: ctx, socket: socket, session: session, buffer: make([]byte, 32<<10)}
}

func (c *conn) send(msg Message) error {
	c.lastID++
	msg.ID = c.lastID
	c.response = nil
	return c.write(msg)
}

func (c *conn) write(msg Message) error {
	_ = c.socket.SetWriteDeadline(time.Now().Add(dial.Timeout))
	_, err := c.socket.Write(msg.Bytes())
	return explainTimeout(c.socket, err)
}

func (c *conn) await(patience time.Duration, done func() bool) error {
	for deadline := time.Now().Add(patience); !done(); {
		if err := c.receive(deadline); err != nil {
			return err
		}
	}
	return nil
}

// receive handles one read's worth of bytes.
func (c *conn) receive(deadline time.Time) error {
	_ = c.socket.SetReadDeadline(deadline)
	if c.ctx.Err() != nil {
		return c.ctx.Err()
	}
	n, err := c.socket.Read(c.buffer)
	if err != nil {
		return explainTimeout(c.socket, err)
	}
	c.session.Received("", c.buffer[:n])
	c.decoder.feed(&c.batch, c.buffer[:n], c.handle)
	if !c.batch.DeviceTime.IsZero() && c.reading {
		c.showClock(c.batch.DeviceTime)
	}
	if !c.reading {
		c.batch.Reads = slices.DeleteFunc(c.batch.Reads, func(read events.Read) bool {
			return read.Kind != events.ReadAntennaDown && read.Kind != events.ReadAntennaUp
		})
	}
	c.session.Deliver(&c.batch)
	return c.ended
}

func (c *conn) showClock(stamp time.Time) {
	offset := time.Since(stamp)
	if wrong := offset.Abs() > intake.WrongClockBeyond; wrong != c.clockWrong {
		c.clockWrong = wrong
		intake.ShowClock(c.session, offset)
	}
}

func (c *conn) handle(msg Message) {
	switch msg.Type {
	case AccessReport:
	case Keepalive:
		if err := c.write(Message{Type: KeepaliveAck, ID: msg.ID}); err != nil {
			c.ended = err
		}
	case EventNotification:
		_ = eachOf(msg.Body, EventData, func(data []byte) error { return EachParameter(data, c.event) })
	default:
		if msg.ID == c.lastID || msg.Type == ErrorMessage {
			msg.Body = slices.Clone(msg.Body)
			c.response = &msg
		}
		// Reports may follow in the same read.
		if msg.Type == StartROSpec+responseOffset && refusal(msg) == "" {
			c.reading = true
		}
	}
}

func (c *conn) event(kind int, value []byte) {
	const anotherClientTried = 4
	switch {
	case kind == ConnectionAttempt && len(value) >= 2 && !c.welcomed:
		c.welcomed = true
		c.ended = connectionRefusal(u16(value))
	case kind == ConnectionAttempt && len(value) >= 2 && u16(value) == anotherClientTried:
		c.session.Log.Info("another program tried to connect to the reader")
	case kind == ROSpecEvent && len(value) >= 5 && value[0] != 0 && c.reading:
		c.ended = &device.Fault{
			Code:    device.CodeLinkLost,
			Message: "The reader stopped its inventory.",
			Mend:    "shelfd starts it again. If this keeps happening, restart the reader.",
		}
	case kind == connectionClose:
		c.ended = &device.Fault{
			Code:    device.CodeLinkLost,
			Message: "The reader closed the connection.",
			Mend:    "It may be restarting. shelfd keeps trying.",
		}
	}
}

func connectionRefusal(status int) error {
	switch status {
	case 0:
		return nil
	case 1, 2:
		return &device.Fault{
			Code:    device.CodeInUse,
			Message: "The reader is in use by another client.",
			Mend:    "Close the other program, or restart the reader to drop a dead connection. shelfd keeps trying.",
		}
	}
	return &device.Fault{
		Code:    device.CodeRefused,
		Message: fmt.Sprintf("The reader refused the connection (status %d).", status),
		Mend:    "Restart the reader.",
	}
}
