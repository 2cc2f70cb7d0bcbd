// Package broker is the built-in MQTT broker. It only takes messages in:
// nothing is routed to subscribers or retained, and no session outlives its connection.
package broker

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	mochi "github.com/mochi-mqtt/server/v2"

	"shelfd/internal/plumbing/wait"
	"shelfd/readers/internal/intake"
	"shelfd/readers/internal/message"
)

const (
	maxConnections = 2048
	// maxSigningIn bounds the connections from one address that have not yet signed in.
	maxSigningIn     = 64
	signInWithin     = 10 * time.Second
	acceptRetry      = 100 * time.Millisecond
	maxSubscriptions = 64
	readBuffer       = 16 << 10
	// The slack is for the topic and header.
	maxPacket = message.MaxBytes + 64<<10
)

// Message is one published message. Its payload is only borrowed.
type Message = intake.Message

// Login is who a connection says that it is.
type Login struct {
	ClientID, Username, Password, Address string
	// Trusted is set when the broker listens on loopback alone, where no password is needed.
	Trusted bool
	// HangUp ends the connection.
	HangUp func()
}

// Publisher takes one connection's messages, one call at a time.
type Publisher interface {
	// Publish may block to slow the sender. If the message asks for it, the
	// acknowledgement waits until stored is closed; a nil stored waits for nothing.
	Publish(*Message) (stored <-chan struct{})
	// Leave is the last call. Problem is empty unless the sender broke a limit.
	// Replaced means that the same client has already connected again.
	Leave(problem string, replaced bool)
}

// Options sets up a Broker.
type Options struct {
	Address string
	// TLS is nil for plain TCP.
	TLS *tls.Config
	// Admit returns nil to refuse a connection.
	Admit func(Login) Publisher
	// Log may be nil.
	Log *slog.Logger
}

// Broker is a running broker.
type Broker struct {
	options  Options
	listener net.Listener
	server   *mochi.Server
	stop     context.CancelFunc
	running  sync.WaitGroup

	mu          sync.Mutex
	connections int
	// signingIn counts, by address, the connections that have not yet signed in.
	signingIn map[string]int
}

// Listen starts a broker.
func Listen(options Options) (*Broker, error) {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	limits := mochi.NewDefaultServerCapabilities()
	limits.MaximumPacketSize = maxPacket
	limits.MaximumClientWritesPending = 16
	limits.TopicAliasMaximum = 0
	server := mochi.New(&mochi.Options{
		Capabilities:            limits,
		ClientNetReadBufferSize: readBuffer,
		Logger:                  slog.New(slog.DiscardHandler),
	})
	b := &Broker{options: options, server: server, signingIn: map[string]int{}}
	if err := server.AddHook(&hook{broker: b}, nil); err != nil {
		return nil, fmt.Errorf("start the built-in broker: %w", err)
	}
	listener, err := net.Listen("tcp", options.Address)
	if err != nil {
		return nil, fmt.Errorf("start the built-in broker: %w", err)
	}
	ctx, stop := context.WithCancel(context.Background())
	b.listener = listener
	b.stop = stop
	b.running.Go(func() { b.accept(ctx) })
	return b, nil
}

// Addr is where the broker listens.
func (b *Broker) Addr() *net.TCPAddr { return b.listener.Addr().(*net.TCPAddr) }

// Close hangs up on everyone, without their wills. No Publisher is called after it.
func (b *Broker) Close() {
	b.stop()
	_ = b.listener.Close()
	b.running.Wait()
}

// accept stands in for mochi's own listeners, which set no limits and can deadlock on closing.
func (b *Broker) accept(ctx context.Context) {
	for {
		socket, err := b.listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			wait.For(ctx, acceptRetry)
			continue
		}
		host, _, _ := net.SplitHostPort(socket.RemoteAddr().String())
		if !b.addConnection(host) {
			_ = socket.Close()
			continue
		}
		b.running.Go(func() { b.serve(ctx, socket, host) })
	}
}

func (b *Broker) serve(brokerCtx context.Context, socket net.Conn, host string) {
	defer b.removeConnection()
	ctx, hangUp := context.WithCancel(brokerCtx)
	defer hangUp()
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	c := &conn{Conn: socket, ctx: ctx, hangUp: hangUp, endSignIn: sync.OnceFunc(func() { b.endSignIn(host) })}
	defer c.endSignIn()
	if b.options.TLS != nil {
		c.Conn = tls.Server(socket, b.options.TLS)
	}
	c.openGate()
	defer c.gate.Release()
	// Mochi sets no deadline before CONNECT.
	_ = socket.SetDeadline(time.Now().Add(signInWithin))
	err := b.establish(c)
	if brokerCtx.Err() == nil {
		c.end(err)
	}
}

// establish serves a connection to its end. Mochi does not recover, and a
// packet that it cannot parse must cost only the connection that sent it.
func (b *Broker) establish(c *conn) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			b.options.Log.Error("dropped an MQTT connection", "from", c.RemoteAddr(), "cause", cause)
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	return b.server.EstablishConnection("readers", c)
}

// addConnection reports false if there is no room.
func (b *Broker) addConnection(host string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	crowded := b.signingIn[host] >= maxSigningIn && !b.Addr().IP.IsLoopback()
	if crowded || b.connections == maxConnections {
		return false
	}
	b.connections++
	b.signingIn[host]++
	return true
}

func (b *Broker) endSignIn(host string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.signingIn[host]--
	if b.signingIn[host] == 0 {
		delete(b.signingIn, host)
	}
}

func (b *Broker) removeConnection() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.connections--
}
