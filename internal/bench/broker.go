package bench

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"

	"shelfd/internal/app"
	"shelfd/internal/config"
)

const (
	brokerReader = "r"
	// brokerWarmRounds of reads let every tag appear before the measurement.
	brokerWarmRounds = 8
	readMessage      = `{"timestamp":%q,"hostname":"impinj-14-00-00","eventType":"tagInventory",` +
		`"tagInventoryEvent":{"epcHex":%q,"antennaPort":%d,"peakRssiCdbm":-5250,"frequency":915250}}`
)

// readCost is the processor time of one read, from its own MQTT message at the built-in broker to the detector.
func (b *Bench) readCost(ctx context.Context, tags int) (microseconds float64, err error) {
	err = b.inFolder(func(dir string) error {
		file := scratchConfig(dir)
		file.Broker.Listen = anyLoopbackPort
		file.Readers = []config.Reader{{Name: brokerReader, Profile: "impinj-r700"}}
		a, err := b.openAppliance(ctx, file, app.Options{})
		if err != nil {
			return err
		}
		err = a.serve(ctx)
		if err == nil {
			microseconds, err = timeReads(ctx, a, tags, max(1, b.Plan.BrokerReads/tags))
		}
		return errors.Join(err, a.close())
	})
	return microseconds, err
}

func timeReads(ctx context.Context, a *appliance, tags, rounds int) (microseconds float64, err error) {
	conn, err := connectToBroker(ctx, a)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	sent := 0
	round := encodeRound(tags)
	send := func(rounds int) error {
		for range rounds {
			if _, err := conn.Write(round); err != nil {
				return err
			}
			sent += tags
		}
		return await(ctx, "every read is taken in", func() bool { return a.Pipeline.Reads() >= int64(sent) })
	}
	// A tag appears only once it has been read for a while, however often.
	for began := time.Now(); err == nil && (sent < brokerWarmRounds*tags || a.Store.Head() < int64(tags)); {
		err = send(1)
		if time.Since(began) > patience {
			err = errors.New("the tags did not appear; the box is too busy to measure")
		}
	}
	if err != nil {
		return 0, err
	}
	m := startMeter()
	err = send(rounds)
	return m.cpuUsed().Seconds() * 1e6 / float64(rounds*tags), err
}

func connectToBroker(ctx context.Context, a *appliance) (net.Conn, error) {
	if err := await(ctx, "the broker listens", func() bool { return a.Devices.BrokerAddress() != nil }); err != nil {
		return nil, err
	}
	return connectTo(ctx, a.Devices.BrokerAddress().String())
}

func connectTo(ctx context.Context, broker string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", broker)
	if err != nil {
		return nil, err
	}
	hello := &packets.ConnectPacket{
		FixedHeader:  packets.FixedHeader{MessageType: packets.Connect},
		ProtocolName: "MQTT", ProtocolVersion: 4, CleanSession: true, ClientIdentifier: brokerReader,
	}
	err = hello.Write(conn)
	if err == nil {
		_, err = packets.ReadPacket(conn)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// encodeRound gives one message a tag, ready for the wire, so that the sender costs next to nothing.
func encodeRound(tags int) []byte {
	var wire bytes.Buffer
	now := time.Now().UTC().Format(time.RFC3339Nano)
	for n := range tags {
		// A prime stride reads the tags in no order of their memory.
		item := int(int64(n) * 7919 % int64(tags))
		message := packets.PublishPacket{
			FixedHeader: packets.FixedHeader{MessageType: packets.Publish},
			TopicName:   "readers/" + brokerReader,
			Payload:     fmt.Appendf(nil, readMessage, now, tagOf(item), 1+item%antennasOfReader),
		}
		_ = message.Write(&wire) // a buffer takes all
	}
	return wire.Bytes()
}
