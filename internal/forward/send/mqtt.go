package send

import (
	"context"
	"crypto/tls"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"
)

const (
	atLeastOnce = 1
	// publishWindow is how many messages await their acknowledgement at once.
	publishWindow    = 100
	keepAlive        = 20 * time.Second
	goodbyeTimeout   = 250 * time.Millisecond
	maxIncomingBytes = 16 << 20
)

// MQTTOptions describes an MQTT destination.
type MQTTOptions struct {
	// Brokers are the nodes of one cluster, tried in turn.
	Brokers            []*url.URL
	ClientID           string
	Username, Password string
	TLS                *tls.Config
	Topic              string
	// StatusTopic, if set, holds a retained "online", and "offline" as the last will.
	StatusTopic string
}

// MQTT publishes one event a message. After any failure it must be closed before it is used again.
type MQTT struct {
	options MQTTOptions
	client  mqtt.Client
	broker  int
}

// NewMQTT returns a sender that is not yet connected.
func NewMQTT(options MQTTOptions) *MQTT { return &MQTT{options: options} }

// Connect reaches a broker, unless the link is already up.
func (m *MQTT) Connect(ctx context.Context) (err error) {
	if m.client != nil && m.client.IsConnectionOpen() {
		return nil
	}
	for range m.options.Brokers {
		m.Close()
		if err = m.connectTo(ctx, m.options.Brokers[m.broker]); err == nil || ctx.Err() != nil {
			break
		}
	}
	return err
}

func (m *MQTT) connectTo(ctx context.Context, broker *url.URL) error {
	// With auto-reconnect or a kept session, paho completes a publish that no broker acknowledged.
	options := mqtt.NewClientOptions().SetAutoReconnect(false).SetCleanSession(true).
		AddBroker(address(broker)).SetProtocolVersion(4).SetClientID(m.options.ClientID).
		SetUsername(m.options.Username).SetPassword(m.options.Password).SetTLSConfig(m.options.TLS).
		SetKeepAlive(keepAlive).SetConnectTimeout(dialTimeout).SetWriteTimeout(dialTimeout).
		SetMaxIncomingPacketSize(maxIncomingBytes).SetLogger(slog.New(slog.DiscardHandler))
	if m.options.StatusTopic != "" {
		options.SetWill(m.options.StatusTopic, "offline", atLeastOnce, true)
	}
	m.client = mqtt.NewClient(options)
	if err := await(ctx, m.client.Connect()); err != nil {
		return explainConnect(err)
	}
	if m.options.StatusTopic == "" {
		return nil
	}
	return await(ctx, m.client.Publish(m.options.StatusTopic, atLeastOnce, true, "online"))
}

// Send returns nil once the broker has acknowledged every message.
func (m *MQTT) Send(ctx context.Context, batch []Message) error {
	tokens := make([]mqtt.Token, 0, len(batch))
	for i := range len(batch) + publishWindow {
		if i >= publishWindow {
			if err := await(ctx, tokens[i-publishWindow]); err != nil {
				return err
			}
		}
		if i < len(batch) {
			token := m.client.Publish(m.options.Topic, atLeastOnce, false, batch[i].AppendJSON(nil))
			if err := token.Error(); err != nil {
				return err
			}
			tokens = append(tokens, token)
		}
	}
	return nil
}

// Close ends the link. The next Connect starts with the next broker.
func (m *MQTT) Close() {
	if m.client == nil {
		return
	}
	// An orderly disconnect discards the will.
	if m.options.StatusTopic != "" && m.client.IsConnectionOpen() {
		m.client.Publish(m.options.StatusTopic, atLeastOnce, true, "offline").WaitTimeout(goodbyeTimeout)
	}
	m.client.Disconnect(uint(goodbyeTimeout.Milliseconds()))
	m.client, m.broker = nil, (m.broker+1)%len(m.options.Brokers)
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
