package control

import (
	"context"
	"net"
	"sync"
)

// InMemory gives a listener that only the client returned with it can reach.
func InMemory() (net.Listener, *Client) {
	listener := &memoryListener{links: make(chan net.Conn), closed: make(chan struct{})}
	return listener, newClient(listener.dial)
}

type memoryListener struct {
	links  chan net.Conn
	closed chan struct{}
	once   sync.Once
}

func (l *memoryListener) dial(context.Context) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case l.links <- far:
		return near, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *memoryListener) Accept() (net.Conn, error) {
	select {
	case link := <-l.links:
		return link, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l *memoryListener) Close() error {
	l.once.Do(func() { close(l.closed) })
	return nil
}

func (l *memoryListener) Addr() net.Addr { return &net.UnixAddr{Name: "memory", Net: "unix"} }
