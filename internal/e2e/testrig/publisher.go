package testrig

import (
	"crypto/rand"
	"fmt"
	"testing"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"
)

// Publisher stands in for an MQTT reader. It does not reconnect.
type Publisher struct {
	mqtt.Client
	t testing.TB
}

// NewPublisher connects to a broker on a loopback port, waiting for it to listen.
func NewPublisher(t testing.TB, port int) *Publisher {
	t.Helper()
	options := mqtt.NewClientOptions().AddBroker("tcp://" + Address(port)).SetClientID(rand.Text()[:20]).SetAutoReconnect(false)
	p := &Publisher{mqtt.NewClient(options), t}
	WaitFor(t, "the broker listens", func() bool { return Listening(port) })
	p.await(p.Connect())
	t.Cleanup(func() { p.Disconnect(0) })
	return p
}

// Send publishes at QoS 1 and waits for the acknowledgement.
func (p *Publisher) Send(topic, payload string) {
	p.t.Helper()
	p.await(p.Publish(topic, 1, false, payload))
}

// Presence tells PresenceReader about each tag.
func (p *Publisher) Presence(antenna int, present bool, tags ...string) {
	p.t.Helper()
	for _, tag := range tags {
		p.Send("readers/p/data", fmt.Sprintf(`{"tag":%q,"antenna":%d,"present":%t}`, tag, antenna, present))
	}
}

func (p *Publisher) await(token mqtt.Token) {
	p.t.Helper()
	require.True(p.t, token.WaitTimeout(Patience), "the broker does not answer")
	require.NoError(p.t, token.Error())
}

// SGTIN gives an SGTIN-96 tag of GS1's example company 0614141, and its GTIN.
func SGTIN(item, serial int) (tag, gtin string) {
	const company, header, filter, partition = 614141, 0x30, 1, 5
	high := uint32(header<<24 | filter<<21 | partition<<18 | company>>6)
	low := uint64(company&63)<<58 | uint64(item)<<38 | uint64(serial)
	digits := fmt.Sprintf("0%07d%05d", company, item)
	sum := 0
	for i, digit := range digits {
		sum += int(digit-'0') * (3 - 2*(i%2))
	}
	return fmt.Sprintf("%08X%016X", high, low), fmt.Sprintf("%s%d", digits, (10-sum%10)%10)
}
