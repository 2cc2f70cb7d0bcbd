package send

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"

	"shelfd/internal/config"
)

const (
	atLeastOnce = 1
	// publishWindow is how many messages await their acknowledgement at once.
	publishWindow    = 100
	keepAlive        = 20 * time.Second
	goodbyeTimeout   = 250 * time.Millisecond
	maxIncomingBytes = 16 << 20
)

// mqttSender publishes one event a message.
type mqttSender struct {
	user     *url.Userinfo
	tls      *tls.Config
	clientID string
	topic    string
	// statusTopic, if set, holds a retained "online", and "offline" as the last will.
	statusTopic string
	// brokers are the nodes of one cluster, tried in turn from the one at broker.
	brokers []*url.URL
	broker  int
	client  mqtt.Client

	who       Identity
	discovery bool
	// entities is nil unless there is a connection, with discovery.
	entities *homeAssistant
}

func statusTopic(site string) string { return "shelfd/" + site + "/status" }

// NewMQTT returns the sender for mqtt:// and mqtts://.
func NewMQTT(d config.Destination, who Identity) (Sender, error) {
	secure, err := clientTLS(d)
	if err != nil {
		return nil, err
	}
	first := d.Address()
	// Every broker must take a client id of up to 23 letters and digits.
	name := sha256.Sum256([]byte(who.Site + "/" + d.Name))
	m := &mqttSender{
		user: first.User, tls: secure, clientID: fmt.Sprintf("shelfd%s%x", who.Epoch, name[:4]),
		topic: "shelfd/" + who.Site + "/events", brokers: []*url.URL{first},
		who: who, discovery: d.HomeAssistant,
	}
	if who.Site != "" {
		m.statusTopic = statusTopic(who.Site)
	}
	for _, node := range d.Failover {
		m.brokers = append(m.brokers, &url.URL{Scheme: first.Scheme, Host: node})
	}
	return m, nil
}

// Connect reaches a broker, unless the connection is already up.
func (m *mqttSender) Connect(ctx context.Context) (err error) {
	if m.client != nil && m.client.IsConnectionOpen() {
		if m.entities != nil {
			m.entities.wake()
		}
		return nil
	}
	for range m.brokers {
		m.Close()
		if err = m.connectTo(ctx, m.brokers[m.broker]); err == nil || ctx.Err() != nil {
			break
		}
	}
	return err
}

func (m *mqttSender) connectTo(ctx context.Context, broker *url.URL) error {
	password, _ := m.user.Password()
	// With auto-reconnect or a kept session, paho completes a publish that no broker acknowledged.
	options := mqtt.NewClientOptions().SetAutoReconnect(false).SetCleanSession(true).
		AddBroker(address(broker)).SetProtocolVersion(4).SetClientID(m.clientID).
		SetUsername(m.user.Username()).SetPassword(password).SetTLSConfig(m.tls).
		SetKeepAlive(keepAlive).SetConnectTimeout(dialTimeout).SetWriteTimeout(dialTimeout).
		SetMaxIncomingPacketSize(maxIncomingBytes).SetLogger(slog.New(slog.DiscardHandler))
	if m.statusTopic != "" {
		options.SetWill(m.statusTopic, "offline", atLeastOnce, true)
	}
	m.client = mqtt.NewClient(options)
	if err := await(ctx, m.client.Connect()); err != nil {
		return explainConnect(err)
	}
	if m.statusTopic == "" {
		return nil
	}
	if m.discovery {
		m.entities = startHomeAssistant(m.client, m.who)
	}
	return await(ctx, m.client.Publish(m.statusTopic, atLeastOnce, true, "online"))
}

// Send returns nil once the broker has acknowledged every message.
func (m *mqttSender) Send(ctx context.Context, batch []Message) error {
	tokens := make([]mqtt.Token, 0, len(batch))
	for i := range len(batch) + publishWindow {
		if i >= publishWindow {
			if err := await(ctx, tokens[i-publishWindow]); err != nil {
				return err
			}
		}
		if i < len(batch) {
			token := m.client.Publish(m.topic, atLeastOnce, false, batch[i].AppendJSON(nil))
			if err := token.Error(); err != nil {
				return err
			}
			tokens = append(tokens, token)
		}
	}
	if m.entities != nil {
		m.entities.announce(batch, time.Now())
	}
	return nil
}

// Beat leaves the store's health as a retained message.
func (m *mqttSender) Beat(ctx context.Context, health []byte) error {
	return await(ctx, m.client.Publish("shelfd/"+m.who.Site+"/health", atLeastOnce, true, health))
}

// Close ends the connection. The next Connect starts with the next broker.
func (m *mqttSender) Close() {
	if m.client == nil {
		return
	}
	if m.entities != nil {
		m.entities.stop()
		m.entities = nil
	}
	// An orderly disconnect discards the will.
	if m.statusTopic != "" && m.client.IsConnectionOpen() {
		m.client.Publish(m.statusTopic, atLeastOnce, true, "offline").WaitTimeout(goodbyeTimeout)
	}
	m.client.Disconnect(uint(goodbyeTimeout.Milliseconds()))
	m.client = nil
	m.broker = (m.broker + 1) % len(m.brokers)
}

func await(ctx context.Context, token mqtt.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return ctx.Err()
	}
}

func address(broker *url.URL) string {
	port := broker.Port()
	switch {
	case port != "":
	case broker.Scheme == "mqtts":
		port = "8883"
	default:
		port = "1883"
	}
	return broker.Scheme + "://" + net.JoinHostPort(broker.Hostname(), port)
}

func explainConnect(err error) error {
	if errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword) || errors.Is(err, packets.ErrorRefusedNotAuthorised) {
		return Fail(Block, CodeCredentials, "the broker refused the user name or password", FixCredentials)
	}
	return err
}
