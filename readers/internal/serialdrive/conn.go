package serialdrive

import (
	"context"
	"errors"
	"slices"
	"time"

	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/serialport"
	"shelfd/readers/internal/serialproto"
)

const (
	// replyWithin allows for a flash write, and for 2400 baud.
	replyWithin = 700 * time.Millisecond
	// stopWithin is short because a device that was not reading may not answer a stop.
	stopWithin = 200 * time.Millisecond
)

var errNoReply = errors.New("it does not answer")

// conn is a conversation with one device over an open port.
type conn struct {
	port    serialport.Port
	profile *profiles.Profile
	decoder *serialproto.Decoder
	// received sees all bytes, and decoded all messages, asked for or not.
	received func([]byte)
	decoded  func([]serialproto.Message)

	buffer [4096]byte
	// bytes counts what has arrived, and understood the messages that the profile explains.
	bytes, understood int
	// midLine is set while the bytes may be the tail of a line that began before the port was opened.
	midLine bool
}

// listen waits up to the port's timeout for bytes, and returns their messages.
func (c *conn) listen(ctx context.Context) ([]serialproto.Message, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	n, err := c.port.Read(c.buffer[:])
	if err != nil {
		return nil, err
	}
	var messages []serialproto.Message
	if n == 0 {
		c.midLine = false
		messages = c.decoder.Idle()
	} else {
		c.bytes += n
		data := c.skipPartLine(c.buffer[:n])
		c.received(data)
		messages = c.decoder.Feed(data)
	}
	for _, m := range messages {
		if !m.Foreign {
			c.understood++
		}
	}
	c.decoded(messages)
	return messages, nil
}

// skipPartLine keeps "1234.5,kg" that was joined halfway from being read as 4.5 kg.
func (c *conn) skipPartLine(data []byte) []byte {
	if !c.midLine {
		return data
	}
	end := slices.IndexFunc(data, func(b byte) bool {
		const parityBit, etx = 0x80, 0x03
		b &^= parityBit
		return b == '\r' || b == '\n' || b == etx
	})
	if end < 0 {
		return nil
	}
	c.midLine = false
	return data[end:]
}

// await returns the first message that is wanted. It gives up only after a read
// that began past the deadline, so that our own stall is not taken for the device's silence.
func (c *conn) await(
	ctx context.Context, within time.Duration, wanted func(serialproto.Message) bool,
) (serialproto.Message, error) {
	deadline := time.Now().Add(within - serialport.ReadTimeout)
	for {
		last := time.Now().After(deadline)
		messages, err := c.listen(ctx)
		if at := slices.IndexFunc(messages, wanted); at >= 0 {
			return messages[at], nil
		}
		if err != nil {
			return serialproto.Message{}, err
		}
		if last {
			return serialproto.Message{}, errNoReply
		}
	}
}

// request frames one of the profile's commands.
func (c *conn) request(command string, antenna int) serialproto.Request {
	body, _ := c.profile.Body(command, antenna) // checked when the profile was loaded
	return c.decoder.Protocol.Request(body)
}

// waking frames a command that may find the device asleep.
func (c *conn) waking(command string) serialproto.Request {
	request := c.request(command, 1)
	request.Frame = slices.Concat([]byte(c.profile.Serial.Commands.Wake), request.Frame)
	return request
}

func (c *conn) send(request serialproto.Request) error {
	_, err := c.port.Write(request.Frame)
	return err
}

// exchange sends a request and returns its reply, whatever reports come between.
func (c *conn) exchange(ctx context.Context, request serialproto.Request, within time.Duration) (serialproto.Message, error) {
	if err := c.send(request); err != nil {
		return serialproto.Message{}, err
	}
	return c.await(ctx, within, func(m serialproto.Message) bool { return m.Answers(request) })
}

// refusal is a command that the device understood and did not carry out.
type refusal struct{ said string }

func (r refusal) Error() string { return r.said }

// asker lets a protocol hold its own conversation.
func (c *conn) asker(ctx context.Context) serialproto.Ask {
	return func(body ...byte) ([]byte, error) {
		reply, err := c.exchange(ctx, c.decoder.Protocol.Request(body), replyWithin)
		if err == nil && reply.Fault != nil {
			err = refusal{reply.Fault.Message}
		}
		return reply.Data, err
	}
}

// declined tells an error of the device's own making from a broken connection.
func declined(err error) bool {
	return refused(err) || errors.Is(err, errNoReply) || errors.Is(err, serialproto.ErrShortReply)
}

func refused(err error) bool {
	_, ok := errors.AsType[refusal](err)
	return ok
}
