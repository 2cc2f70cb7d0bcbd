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

// link sends requests, and deals with all that the reader sends in between their responses.
type link struct {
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

func newLink(ctx context.Context, socket net.Conn, session *device.Session) *link {
	return &link{ctx: ctx, socket: socket, session: session, buffer: make([]byte, 32<<10)}
}

func (l *link) send(msg Message) error {
	l.lastID++
	msg.ID, l.response = l.lastID, nil
	return l.write(msg)
}

func (l *link) write(msg Message) error {
	_ = l.socket.SetWriteDeadline(time.Now().Add(dial.Timeout))
	_, err := l.socket.Write(msg.Bytes())
	return brokenLink(l.socket, err)
}

func (l *link) await(patience time.Duration, done func() bool) error {
	for deadline := time.Now().Add(patience); !done(); {
		if err := l.receive(deadline); err != nil {
			return err
		}
	}
	return nil
}

// receive handles one read's worth of bytes.
func (l *link) receive(deadline time.Time) error {
	_ = l.socket.SetReadDeadline(deadline)
	if l.ctx.Err() != nil {
		return l.ctx.Err()
	}
	n, err := l.socket.Read(l.buffer)
	if err != nil {
		return brokenLink(l.socket, err)
	}
	l.session.Received("", l.buffer[:n])
	l.decoder.feed(&l.batch, l.buffer[:n], l.handle)
	if !l.batch.DeviceTime.IsZero() && l.reading {
		l.showClock(l.batch.DeviceTime)
	}
	if !l.reading {
		l.batch.Reads = slices.DeleteFunc(l.batch.Reads, func(read events.Read) bool {
			return read.Kind != events.ReadAntennaDown && read.Kind != events.ReadAntennaUp
		})
	}
	l.session.Deliver(&l.batch)
	return l.ended
}

func (l *link) showClock(stamp time.Time) {
	if offset := time.Since(stamp); (offset.Abs() > intake.WrongClockBeyond) != l.clockWrong {
		l.clockWrong = !l.clockWrong
		intake.ShowClock(l.session, offset)
	}
}

func (l *link) handle(msg Message) {
	switch msg.Type {
	case AccessReport:
	case Keepalive:
		if err := l.write(Message{Type: KeepaliveAck, ID: msg.ID}); err != nil {
			l.ended = err
		}
	case EventNotification:
		_ = eachOf(msg.Body, EventData, func(data []byte) error { return EachParameter(data, l.event) })
	default:
		if msg.ID == l.lastID || msg.Type == ErrorMessage {
			msg.Body = slices.Clone(msg.Body)
			l.response = &msg
		}
		// Reports may follow in the same read.
		if msg.Type == StartROSpec+responseOffset && refusal(msg) == "" {
			l.reading = true
		}
	}
}

func (l *link) event(kind int, value []byte) {
	const anotherClientTried = 4
	switch {
	case kind == ConnectionAttempt && len(value) >= 2 && !l.welcomed:
		l.welcomed = true
		l.ended = connectionRefusal(u16(value))
	case kind == ConnectionAttempt && len(value) >= 2 && u16(value) == anotherClientTried:
		l.session.Log.Info("another program tried to connect to the reader")
	case kind == ROSpecEvent && len(value) >= 5 && value[0] != 0 && l.reading:
		l.ended = &device.Fault{Code: device.CodeLinkLost, Message: "The reader stopped its inventory.", Mend: "shelfd starts it again. If this keeps happening, restart the reader."}
	case kind == connectionClose:
		l.ended = &device.Fault{Code: device.CodeLinkLost, Message: "The reader closed the connection.", Mend: "It may be restarting. shelfd keeps trying."}
	}
}

func connectionRefusal(status int) error {
	switch status {
	case 0:
		return nil
	case 1, 2:
		return &device.Fault{Code: device.CodeInUse, Message: "The reader is in use by another client.", Mend: "Close the other program, or restart the reader to drop a dead connection. shelfd keeps trying."}
	}
	return &device.Fault{Code: device.CodeRefused, Message: fmt.Sprintf("The reader refused the connection (status %d).", status), Mend: "Restart the reader."}
}
