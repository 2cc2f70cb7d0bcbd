package broker

import (
	"strconv"

	mochi "github.com/mochi-mqtt/server/v2"
	"github.com/mochi-mqtt/server/v2/packets"

	"shelfd/readers/internal/intake"
)

const maxFilterBytes = 512

// hook decides who may connect, and hands their messages to the readers.
type hook struct {
	mochi.HookBase
	broker *Broker
}

func (*hook) ID() string { return "readers" }

func (*hook) Provides(event byte) bool {
	return event == mochi.OnConnectAuthenticate || event == mochi.OnACLCheck || event == mochi.OnPublish
}

func (h *hook) OnConnectAuthenticate(client *mochi.Client, packet packets.Packet) bool {
	c := client.Net.Conn.(*conn)
	login := Login{
		ClientID: packet.Connect.ClientIdentifier,
		Username: string(packet.Connect.Username),
		Password: string(packet.Connect.Password),
		Address:  client.Net.Remote,
		Trusted:  h.broker.Addr().IP.IsLoopback(),
		HangUp:   c.hangUp,
	}
	c.publisher = h.broker.options.Admit(login)
	if c.publisher == nil {
		return false
	}
	c.endSignIn()
	c.client = client

	// The will goes to the readers, not to subscribers.
	if will := client.Properties.Will; will.Flag != 0 {
		c.will = &Message{Topic: will.TopicName, Payload: will.Payload}
	}
	client.Properties.Will = mochi.Will{}
	client.Properties.Clean = true
	client.Properties.Props.SessionExpiryInterval = 0
	// One reader cannot push another off by using its client id.
	client.ID = strconv.Quote(login.Username) + client.ID
	return true
}

// OnACLCheck lets a device subscribe, as many must to carry on, though nothing is ever sent.
// Where it may publish is for its Publisher to say.
func (*hook) OnACLCheck(client *mochi.Client, topic string, write bool) bool {
	if write {
		return true
	}
	return len(topic) <= maxFilterBytes && client.State.Subscriptions.Len() < maxSubscriptions
}

// OnPublish takes a message. Mochi neither routes nor retains one that is ignored,
// and does not acknowledge one that is rejected. Any other error would have it acknowledged.
func (*hook) OnPublish(client *mochi.Client, packet packets.Packet) (packets.Packet, error) {
	c := client.Net.Conn.(*conn)
	stored := c.publish(&packet)
	switch packet.FixedHeader.Qos {
	case 1:
		// Waiting here would allow one message a commit.
		c.acknowledgeWhen(stored, packet.PacketID)
		return packet, packets.ErrRejectPacket
	case 2:
		// Mochi runs the rest of this exchange, and starts it as soon as we return.
		if !intake.AwaitStored(c.ctx, stored) {
			return packet, packets.ErrRejectPacket
		}
	}
	return packet, packets.CodeSuccessIgnore
}
