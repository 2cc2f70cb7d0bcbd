package mqtt

import (
	"bufio"
	"context"
	"io"
	"net"
	"strings"
	"sync"

	paho "github.com/eclipse/paho.mqtt.golang"

	"shelfd/readers/internal/intake"
)

const pingResponse = "\xd0\x00"

// gatedConn makes large packets wait for room. Its buffer spares paho,
// which reads each packet in several small parts, most of its system calls.
type gatedConn struct {
	net.Conn
	mu     sync.Mutex
	gate   intake.Gate
	reader *bufio.Reader
}

// newGatedConn reads no further after a large packet until handled says so, since paho reads ahead of its handler.
func newGatedConn(ctx context.Context, conn net.Conn, handled <-chan struct{}) *gatedConn {
	c := &gatedConn{Conn: conn, gate: intake.Gate{Stream: conn, Context: ctx, MaxPacket: maxPacket}}
	c.gate.AwaitHandled = func() {
		select {
		case <-handled:
		case <-ctx.Done():
		}
		// paho holds on to each packet until it has read another, so it is given one that means nothing.
		c.gate.Stream = io.MultiReader(strings.NewReader(pingResponse), conn)
	}
	c.reader = bufio.NewReaderSize(&c.gate, readBuffer)
	context.AfterFunc(ctx, func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.gate.Release()
	})
	return c
}

func (c *gatedConn) Read(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.reader.Read(p)
}

// isLarge reports whether the gate gave the message's packet room.
func isLarge(msg paho.Message) bool {
	const topicLength, packetID = 2, 2
	size := topicLength + len(msg.Topic()) + len(msg.Payload())
	if msg.Qos() > 0 {
		size += packetID
	}
	return size > intake.LargePacket
}
