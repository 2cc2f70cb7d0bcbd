package demo

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"shelfd/internal/demo/shop"
	"shelfd/internal/plumbing/wait"
)

const (
	roundEvery     = 125 * time.Millisecond
	weighEvery     = 200 * time.Millisecond
	reconnectAfter = 100 * time.Millisecond
	goodbyeMS      = 100
)

// publisher is a device that speaks MQTT.
type publisher struct {
	name        string
	birth, will string
	every       time.Duration
	messages    func() []string
	// broker gives host:port, or nothing while there is none yet.
	broker  func() string
	powered func() bool
}

func r700(s *shop.Shop, name string, broker func() string, powered func() bool) publisher {
	const event = `{"timestamp":%q,"hostname":%q,"eventType":"tagInventory","tagInventoryEvent":` +
		`{"epcHex":%q,"antennaPort":%d,"peakRssiCdbm":%.0f,"frequency":%d,"phaseAngle":%.2f}}`
	messages := func() (round []string) {
		now := time.Now().UTC().Format(time.RFC3339Nano)
		for _, tag := range inventory(s, name) {
			degrees := tag.Phase * 180 / math.Pi
			round = append(round, fmt.Sprintf(event, now, name, tag.ID, tag.Antenna, 100*tag.RSSI, carrierKHz, degrees))
		}
		return round
	}
	return publisher{name, "connected", "connection lost", roundEvery, messages, broker, powered}
}

func scale(s *shop.Shop, broker func() string) publisher {
	messages := func() (weights []string) {
		for _, shelf := range s.Shelves {
			if shelf.Weighed() {
				grams := s.Grams(shelf) + 0.4*rand.NormFloat64()
				weights = append(weights, fmt.Sprintf(`{"antenna":%d,"grams":%.1f}`, shelf.Antenna, grams))
			}
		}
		return weights
	}
	return publisher{scaleReader, "online", "offline", weighEvery, messages, broker, func() bool { return true }}
}

func (p publisher) run(ctx context.Context) {
	for wait.For(ctx, reconnectAfter) {
		if address := p.broker(); address != "" && p.powered() {
			p.talk(ctx, address)
		}
	}
}

// talk lasts for one connection.
func (p publisher) talk(ctx context.Context, address string) {
	status := "readers/" + p.name + "/status"
	data := "readers/" + p.name + "/events"
	client := mqtt.NewClient(mqtt.NewClientOptions().AddBroker("tcp://"+address).SetClientID("demo-"+p.name).
		SetAutoReconnect(false).SetConnectTimeout(time.Second).SetWriteTimeout(time.Second).
		SetWill(status, p.will, 0, true))
	if connecting := client.Connect(); connecting.Wait() && connecting.Error() != nil {
		return
	}
	defer client.Disconnect(goodbyeMS)
	client.Publish(status, 0, true, p.birth)
	for wait.For(ctx, p.every) && client.IsConnectionOpen() {
		if !p.powered() {
			client.Publish(status, 0, true, p.will).WaitTimeout(time.Second) // a clean goodbye would drop the will
			return
		}
		for _, message := range p.messages() {
			client.Publish(data, 0, false, message)
		}
	}
}
