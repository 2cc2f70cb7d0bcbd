package broker

import (
	"strconv"
	"time"

	mochi "github.com/mochi-mqtt/server/v2"
	"github.com/mochi-mqtt/server/v2/packets"
)

const maxFilterBytes = 512

// hook takes over from mochi everything but the protocol itself.
type hook struct {
	mochi.HookBase
	broker *Broker
}

func (*hook) ID() string { return "readers" }

func (*hook) Provides(event byte) bool {
	switch event {
	case mochi.OnConnectAuthenticate, mochi.OnACLCheck, mochi.OnPacketRead, mochi.OnPacketEncode:
		return true
	}
	return false
}

func (h *hook) OnConnectAuthenticate(client *mochi.Client, packet packets.Packet) bool {
	c := client.Net.Conn.(*conn)
	login := Login{
		ClientID: packet.Connect.ClientIdentifier, Username: string(packet.Connect.Username), Password: string(packet.Connect.Password),
		Address: client.Net.Remote, Trusted: h.broker.Addr().IP.IsLoopback(), HangUp: c.hangUp,
	}
	if c.publisher = h.broker.options.Admit(login); c.publisher == nil {
		return false
	}
	c.known()
	c.client, c.idle = client, time.Duration(packet.Connect.Keepalive)*1500*time.Millisecond
	_ = c.SetReadDeadline(time.Time{})
	if will := client.Properties.Will; will.Flag != 0 {
		c.will = &Message{Topic: will.TopicName, Payload: will.Payload}
	}
	client.Properties.Will = mochi.Will{}
	client.Properties.Clean, client.Properties.Props.SessionExpiryInterval = true, 0
	// One reader cannot push another off by using its client id.
	client.ID = strconv.Quote(login.Username) + client.ID
	return true
}

// OnACLCheck lets a device subscribe, as many must to carry on, though nothing is ever sent.
// No message reaches mochi, so it has no write to allow.
func (*hook) OnACLCheck(client *mochi.Client, topic string, write bool) bool {
	return !write && len(topic) <= maxFilterBytes && client.State.Subscriptions.Len() < maxSubscriptions
}

// OnPacketRead takes each message, and leaves mochi a stand-in that it drops without
// acknowledging. Rejecting the message in OnPublish would copy it to the heap for a debug line.
func (*hook) OnPacketRead(client *mochi.Client, packet packets.Packet) (packets.Packet, error) {
	if packet.FixedHeader.Type != packets.Publish || packet.PublishValidate(0) != packets.CodeSuccess {
		return packet, nil
	}
	client.Net.Conn.(*conn).publish(&packet)
	return packets.Packet{FixedHeader: packets.FixedHeader{Type: packets.Publish}, TopicName: mochi.SysPrefix}, nil
}

// OnPacketEncode completes QoS 2, whose first half mochi never saw and would complain of.
func (*hook) OnPacketEncode(_ *mochi.Client, packet packets.Packet) packets.Packet {
	if packet.FixedHeader.Type == packets.Pubcomp {
		packet.ReasonCode, packet.Properties = packets.CodeSuccess.Code, packets.Properties{}
	}
	return packet
}
