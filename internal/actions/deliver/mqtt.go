package deliver

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"net"
	"net/url"
	"regexp"
	"strings"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"

	"shelfd/internal/actions/render"
	"shelfd/internal/config"
)

const (
	atLeastOnce = 1
	keepAlive   = 20 * time.Second
)

var templateAction = regexp.MustCompile(`\{\{.*?\}\}`)

// publisher publishes on the topic that is its address's path, and keeps its connection.
type publisher struct {
	options *mqtt.ClientOptions
	topic   *render.Template
	retain  bool
	body    body
	client  mqtt.Client
}

func newPublisher(action config.Action, c config.Config) (Sender, error) {
	secure, err := clientTLS(action, c)
	if err != nil {
		return nil, err
	}
	server, path := action.URL.Split()
	topic := cmp.Or(strings.TrimPrefix(path, "/"), "shelfd/"+c.Site+"/actions/"+action.Name)
	if strings.ContainsAny(templateAction.ReplaceAllString(topic, ""), "+#?") {
		return nil, wrongAddress("a topic to publish on cannot hold +, # or ?").WithFix("write it like mqtt://10.0.0.5/shop/lamp")
	}
	password, _ := server.User.Password()
	p := &publisher{retain: action.Retain}
	// With auto-reconnect or a kept session, paho would deliver a message late.
	p.options = mqtt.NewClientOptions().SetAutoReconnect(false).SetCleanSession(true).
		AddBroker(brokerAddress(server)).SetProtocolVersion(4).
		SetUsername(server.User.Username()).SetPassword(password).SetTLSConfig(secure).
		SetKeepAlive(keepAlive).SetConnectTimeout(dialTimeout).SetWriteTimeout(dialTimeout).
		SetMaxIncomingPacketSize(maxReplyBytes).SetLogger(slog.New(slog.DiscardHandler))
	if p.topic, err = parse("url", topic, render.Topic); err != nil {
		return nil, err
	}
	p.body, err = newBody(action.Body, jsonOr(render.Plain, action.Body))
	return p, err
}

func brokerAddress(server *url.URL) string {
	usual := map[string]string{"mqtt": "1883", "mqtts": "8883"}
	return server.Scheme + "://" + net.JoinHostPort(server.Hostname(), cmp.Or(server.Port(), usual[server.Scheme]))
}

func (p *publisher) Send(ctx context.Context, m Message) (string, error) {
	topic, err := fill(p.topic, m)
	if err != nil {
		return "", err
	}
	if topic == "" {
		return "", fail(codeTemplate, "the topic came out empty")
	}
	text, err := p.body.fill(m)
	if err != nil {
		return "", err
	}
	if err = p.connect(ctx); err == nil {
		err = await(ctx, p.client.Publish(topic, atLeastOnce, p.retain, text))
	}
	if err != nil {
		p.Close()
	}
	if errors.Is(err, mqtt.ErrNotConnected) {
		return text, fail(codeUnreachable, err.Error())
	}
	return text, err
}

func (p *publisher) connect(ctx context.Context) error {
	if p.client != nil && p.client.IsConnectionOpen() {
		return nil
	}
	p.Close()
	// Every broker must take an id of 23 letters and digits. A random one lets a test run beside the action.
	p.client = mqtt.NewClient(p.options.SetClientID("shelfd" + rand.Text()[:17]))
	err := await(ctx, p.client.Connect())
	switch {
	case errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword), errors.Is(err, packets.ErrorRefusedNotAuthorised):
		return fail(codeCredentials, "the broker refused the user name or password")
	case err != nil && !MayRetry(classify(err)):
		return fail(codeUnreachable, err.Error())
	}
	return err
}

func (p *publisher) Close() {
	if p.client != nil {
		const goodbyeMS = 100
		p.client.Disconnect(goodbyeMS)
		p.client = nil
	}
}

func await(ctx context.Context, token mqtt.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-ctx.Done():
		return ctx.Err()
	}
}
