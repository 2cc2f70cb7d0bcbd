// Package mqtt follows one reader's topics on a store's own broker.
package mqtt

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/dial"
	"shelfd/readers/internal/intake"
	"shelfd/readers/internal/message"
)

const (
	keepAlive   = 5 * time.Second
	pingTimeout = 10 * time.Second
	// maxPacket is above the decoder's limit, so that a message a little too large is skipped
	// and acknowledged. One past this breaks the connection each time that the broker offers it.
	maxPacket          = 4 * message.MaxBytes
	subscriptionDenied = 0x80
	goodbyeMillis      = 200
)

type client struct {
	target  dial.Target
	secure  bool
	filters []string
	id      string
	// continuous readers use a clean session at QoS 0: a repeated read is worth nothing late.
	continuous bool
}

// Transport checks the spec and returns its link to the broker.
func Transport(spec device.Spec, site string) (device.Transport, error) {
	c := &client{secure: spec.Scheme() == "mqtts", filters: intake.Filters(spec), continuous: spec.Reporting() == profiles.Continuous}
	port := "1883"
	if c.secure {
		port = "8883"
	}
	var err error
	if c.target, err = dial.Parse(spec.URL, port); err != nil {
		return nil, err
	}
	c.target.Username, c.target.Password = cmp.Or(spec.Username, c.target.Username), cmp.Or(spec.Password, c.target.Password)
	identity := strings.Join(append([]string{site, spec.Name}, c.filters...), "\x00")
	if c.continuous {
		identity = rand.Text()
	}
	sum := sha256.Sum256([]byte(identity))
	c.id = fmt.Sprintf("shelfd%x", sum[:8]) // every broker must take 23 letters and digits
	return c.serve, nil
}

func (c *client) serve(ctx context.Context, session *device.Session) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	in := intake.New(session)
	defer in.Close()
	before := session.Status()

	link := paho.NewClient(c.options(ctx, in).
		// A resumed session delivers before Subscribe returns, so the handler is set first.
		SetDefaultPublishHandler(c.handler(ctx, in)).
		SetConnectionLostHandler(func(_ paho.Client, err error) { cancel(err) }))
	// Connect ends by itself: the dial and the connection both follow ctx.
	if connected := link.Connect(); connected.Wait() && connected.Error() != nil {
		return c.connectFault(connected.Error())
	}
	defer link.Disconnect(goodbyeMillis)
	if before.Fault != nil {
		session.ClearFault()
		// The broker kept this reader's messages, and it has no way to announce itself.
		if !c.continuous && session.Spec.Describe().Life == events.LifeNone {
			in.Say(events.Read{Kind: events.ReadAlive})
		}
	}
	if err := c.subscribe(ctx, link); err != nil {
		return err
	}
	<-ctx.Done()
	return c.lostFault(context.Cause(ctx))
}

func (c *client) options(ctx context.Context, in *intake.Intake) *paho.ClientOptions {
	return paho.NewClientOptions().AddBroker("tcp://" + c.target.Address).
		SetClientID(c.id).SetUsername(c.target.Username).SetPassword(c.target.Password).
		SetProtocolVersion(4).SetCleanSession(c.continuous).SetAutoAckDisabled(true).
		SetAutoReconnect(false).SetKeepAlive(keepAlive).SetPingTimeout(pingTimeout).SetConnectTimeout(dial.Timeout).
		SetMaxIncomingPacketSize(maxPacket).SetStore(noStore{}).
		// The default logger formats every debug line before it discards it.
		SetLogger(slog.New(slog.DiscardHandler)).
		SetCustomOpenConnectionFn(func(*url.URL, paho.ClientOptions) (net.Conn, error) { return c.open(ctx, in) })
}

func (c *client) open(ctx context.Context, in *intake.Intake) (conn net.Conn, err error) {
	var config *tls.Config
	if c.secure {
		if config, err = dial.TLS(in.Session.Spec); err != nil {
			return nil, err
		}
	}
	if conn, err = dial.Open(ctx, c.target.Address, config); err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() {
		time.AfterFunc(goodbyeMillis*time.Millisecond, func() { _ = conn.Close() })
	})
	return newThriftyConn(conn, c.reader(conn, in)), nil
}

// reader does not pace a broker that waits for acknowledgements, or TLS, which
// returns one short record however much is waiting.
func (c *client) reader(conn net.Conn, in *intake.Intake) io.Reader {
	buffered := bufio.NewReaderSize(&pacedReader{conn: conn, paced: c.continuous && !c.secure}, readBuffer)
	if !c.continuous {
		return buffered // QoS 0 messages must not overtake the others
	}
	return &sieve{source: buffered, take: func(msg *intake.Message) { in.Take(msg) }, tooLarge: func() { in.Reject(message.ErrTooLarge.Error()) }}
}

func (c *client) handler(ctx context.Context, in *intake.Intake) paho.MessageHandler {
	acks := intake.StartAcks(ctx, func(due []paho.Message) {
		for _, msg := range due {
			msg.Ack()
		}
	})
	return func(_ paho.Client, msg paho.Message) {
		confirm := msg.Qos() > 0
		stored, taken := in.Take(&intake.Message{
			Topic: msg.Topic(), Payload: msg.Payload(), Retained: msg.Retained(),
			Sender: c.id, PacketID: msg.MessageID(), Again: msg.Duplicate(), Confirm: confirm,
		})
		if taken && confirm {
			acks.Add(msg, stored)
		}
	}
}

func (c *client) subscribe(ctx context.Context, link paho.Client) error {
	wanted := map[string]byte{}
	for _, filter := range c.filters {
		wanted[filter] = 1
		if c.continuous {
			wanted[filter] = 0
		}
	}
	token := link.SubscribeMultiple(wanted, nil)
	select {
	case <-token.Done():
	case <-ctx.Done():
		return c.lostFault(context.Cause(ctx))
	}
	if token.Error() != nil {
		return c.lostFault(token.Error())
	}
	for filter, granted := range token.(*paho.SubscribeToken).Result() {
		if granted == subscriptionDenied {
			return &device.Fault{Code: device.CodeRefused, Message: fmt.Sprintf("The broker does not let shelfd read the topic %s.", filter), Mend: "Allow it in the broker's access list."}
		}
	}
	return nil
}

func (c *client) connectFault(err error) error {
	if errors.Is(err, packets.ErrorRefusedNotAuthorised) || errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword) {
		return &device.Fault{Code: "credentials", Message: fmt.Sprintf("The broker at %s refused the user name or password.", c.target.Address), Mend: "Correct them in the reader's settings."}
	}
	return dial.Fault("broker", c.target.Address, err)
}

func (c *client) lostFault(err error) error {
	if errors.Is(err, packets.ErrPacketTooLarge) {
		return &device.Fault{
			Code:    "message_too_large",
			Message: fmt.Sprintf("The broker sent a message of more than %d MiB.", maxPacket>>20),
			Mend:    fmt.Sprintf("Remove it from the broker, and set the broker's max_packet_size to %d or less.", message.MaxBytes),
		}
	}
	return &device.Fault{Code: device.CodeLinkLost, Message: fmt.Sprintf("The connection to the broker at %s broke: %v.", c.target.Address, err), Mend: "Check that the broker is running. shelfd keeps trying."}
}

// noStore keeps nothing: we publish nothing, and the broker holds what we have not acknowledged.
type noStore struct{}

func (noStore) Open()                             {}
func (noStore) Put(string, packets.ControlPacket) {}
func (noStore) Get(string) packets.ControlPacket  { return nil }
func (noStore) All() []string                     { return nil }
func (noStore) Del(string)                        {}
func (noStore) Close()                            {}
func (noStore) Reset()                            {}
