package mqtt

import (
	"io"
	"net"
	"sync"
	"time"
)

const (
	readBuffer = 64 << 10
	// readPause follows a short read, so that the next takes many messages in one system call.
	readPause = 2 * time.Millisecond
	// writePause gathers acknowledgements likewise.
	writePause   = time.Millisecond
	writeTimeout = 10 * time.Second
)

// thriftyConn spares paho, which reads and writes a packet at a time, most of its system calls.
type thriftyConn struct {
	net.Conn
	reader io.Reader

	mu      sync.Mutex
	pending []byte
	timer   *time.Timer
}

func newThriftyConn(conn net.Conn, reader io.Reader) *thriftyConn {
	c := &thriftyConn{Conn: conn, reader: reader}
	c.timer = time.AfterFunc(time.Hour, c.flush)
	c.timer.Stop()
	return c
}

func (c *thriftyConn) Read(p []byte) (int, error) { return c.reader.Read(p) }

func (c *thriftyConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pending) == 0 {
		c.timer.Reset(writePause)
	}
	c.pending = append(c.pending, p...)
	return len(p), nil
}

// flush closes the connection if it cannot write, which is how paho learns of it.
func (c *thriftyConn) flush() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.pending) == 0 {
		return
	}
	_ = c.SetWriteDeadline(time.Now().Add(writeTimeout))
	if _, err := c.Conn.Write(c.pending); err != nil {
		_ = c.Conn.Close()
	}
	c.pending = c.pending[:0]
}

func (c *thriftyConn) Close() error {
	c.flush()
	return c.Conn.Close()
}

type pacedReader struct {
	conn         net.Conn
	paced, short bool
}

func (r *pacedReader) Read(p []byte) (int, error) {
	if r.short {
		time.Sleep(readPause)
	}
	n, err := r.conn.Read(p)
	r.short = r.paced && n < len(p)/2
	return n, err
}
