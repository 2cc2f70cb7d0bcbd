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

	"shelfd/internal/wait"
	"shelfd/readers/internal/intake"
	"shelfd/readers/internal/message"
)

const (
	maxConnections = 2048
	// maxStrangers bounds the connections from one address that have not yet signed in.
	maxStrangers = 64
	signInWithin = 10 * time.Second
	// maxSignInBytes keeps a stranger from making us buffer a whole large message.
	maxSignInBytes   = 16 << 10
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
	strangers   map[string]int
}

// Listen starts a broker.
func Listen(options Options) (*Broker, error) {
	if options.Log == nil {
		options.Log = slog.New(slog.DiscardHandler)
	}
	limits := mochi.NewDefaultServerCapabilities()
	limits.MaximumPacketSize, limits.MaximumClientWritesPending, limits.TopicAliasMaximum = maxPacket, 16, 0
	b := &Broker{options: options, strangers: map[string]int{}}
	b.server = mochi.New(&mochi.Options{Capabilities: limits, ClientNetReadBufferSize: readBuffer, Logger: slog.New(slog.DiscardHandler)})
	err := b.server.AddHook(&hook{broker: b}, nil)
	if err == nil {
		b.listener, err = net.Listen("tcp", options.Address)
	}
	if err != nil {
		return nil, fmt.Errorf("start the built-in broker: %w", err)
	}
	var ctx context.Context
	ctx, b.stop = context.WithCancel(context.Background())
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
		if errors.Is(err, net.ErrClosed) || err != nil && !wait.For(ctx, 100*time.Millisecond) {
			return
		}
		if err != nil {
			continue
		}
		host, _, _ := net.SplitHostPort(socket.RemoteAddr().String())
		if !b.enter(host) {
			_ = socket.Close()
			continue
		}
		b.running.Go(func() { b.serve(ctx, socket, host) })
	}
}

func (b *Broker) serve(brokerCtx context.Context, socket net.Conn, host string) {
	ctx, hangUp := context.WithCancel(brokerCtx)
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	c := &conn{Conn: socket, ctx: ctx, hangUp: hangUp, known: sync.OnceFunc(func() { b.know(host) })}
	if b.options.TLS != nil {
		c.Conn = tls.Server(socket, b.options.TLS)
	}
	defer func() {
		if cause := recover(); cause != nil {
			b.options.Log.Error("dropped an MQTT connection", "from", host, "cause", cause)
		}
		hangUp()
		c.known()
		b.leave()
	}()
	_ = socket.SetDeadline(time.Now().Add(signInWithin))
	err := b.server.EstablishConnection("readers", c)
	if brokerCtx.Err() == nil {
		c.end(err)
	}
}

func (b *Broker) enter(host string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.connections == maxConnections || b.strangers[host] >= maxStrangers && !b.Addr().IP.IsLoopback() {
		return false
	}
	b.connections++
	b.strangers[host]++
	return true
}

func (b *Broker) know(host string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.strangers[host]--; b.strangers[host] == 0 {
		delete(b.strangers, host)
	}
}

func (b *Broker) leave() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.connections--
}
