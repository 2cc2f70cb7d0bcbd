package bench

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/eclipse/paho.mqtt.golang/packets"
)

const (
	mosquittoConfig = "listener %s 127.0.0.1\nallow_anonymous true\nmax_queued_messages 0\nlog_type error\n"
	serveConfig     = "data_dir = %q\nlisten = %q\nauto_probe = false\n[broker]\nlisten = \"\"\n" +
		"[[reader]]\nname = %q\nprofile = %q\nurl = \"mqtt://127.0.0.1:%s\"\n"
)

// peerCase is one kind of reader, which sends one read a message.
type peerCase struct {
	name, profile string
	qos           byte
	message       func(now string, item int) []byte
}

func peerCases() []peerCase {
	return []peerCase{
		{"continuous, QoS 0", "impinj-r700", 0, func(now string, item int) []byte {
			return fmt.Appendf(nil, readMessage, now, tagOf(item), 1+item%antennasOfReader)
		}},
		// shelfd acknowledges each of these only after a commit.
		{"on change, QoS 1", "generic-presence", 1, func(_ string, item int) []byte {
			return fmt.Appendf(nil, `{"tag":%q,"antenna":%d,"present":true}`, tagOf(item), 1+item%antennasOfReader)
		}},
	}
}

// subscriber is a child that follows the broker. taken counts the messages that it has dealt with.
type subscriber struct {
	*child
	taken func() int
}

// peerCost is what a subscriber needed for all the messages.
type peerCost struct{ microseconds, perSecond, peakMiB float64 }

// Peers sets the whole job of shelfd serve beside mosquitto_sub, which only receives the same messages.
func (b *Bench) Peers(ctx context.Context) error {
	table := &Table{
		Name: "peers", Labels: []string{"reader"},
		Title: fmt.Sprintf("%s messages from %s tags through Mosquitto, to shelfd serve and to mosquitto_sub.",
			number(float64(b.Plan.PeerMessages)), number(float64(b.Plan.BrokerTags[0]))),
		Columns: []string{"cpu_us", "sub_cpu_us", "cpu_ratio", "per_s", "sub_per_s", "peak_MiB"},
	}
	return b.fill(ctx, func() error {
		for _, c := range peerCases() {
			floor, err := b.timePeer(ctx, c, startMosquittoSub)
			if err != nil {
				return err
			}
			ours, err := b.timePeer(ctx, c, b.startServe)
			if err != nil {
				return err
			}
			table.add([]string{c.name}, ours.microseconds, floor.microseconds, ours.microseconds/floor.microseconds,
				ours.perSecond, floor.perSecond, ours.peakMiB)
		}
		return nil
	}, table)
}

func startMosquittoSub(_ context.Context, dir, port string, c peerCase) (subscriber, error) {
	const line = "x\n"
	sub, err := startChild(dir, nil, "mosquitto_sub",
		"-h", "127.0.0.1", "-p", port, "-t", "readers/#", "-q", strconv.Itoa(int(c.qos)), "-F", line[:1])
	return subscriber{sub, func() int { return sub.outputBytes() / len(line) }}, err
}

func (b *Bench) startServe(ctx context.Context, dir, port string, c peerCase) (subscriber, error) {
	webPort, err := freePort()
	if err != nil {
		return subscriber{}, err
	}
	address := "127.0.0.1:" + webPort
	file := filepath.Join(dir, "shelfd.toml")
	text := fmt.Appendf(nil, serveConfig, filepath.Join(dir, "data"), address, brokerReader, c.profile, port)
	if err := os.WriteFile(file, text, 0o600); err != nil {
		return subscriber{}, err
	}
	token := rand.Text()
	serve, err := startChild(dir, []string{"SHELFD_TOKEN=" + token}, b.Executable, "serve", "--config", file)
	return subscriber{serve, func() int { return readsOf(ctx, address, token) }}, err
}

// readsOf gives zero until the appliance answers.
func readsOf(ctx context.Context, address, token string) (reads int) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/api/v1/readers", nil)
	if err != nil {
		return 0
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	var list struct{ Readers []struct{ Reads int } }
	if json.NewDecoder(response.Body).Decode(&list) != nil || len(list.Readers) == 0 {
		return 0
	}
	return list.Readers[0].Reads
}

func (b *Bench) timePeer(
	ctx context.Context, c peerCase, start func(ctx context.Context, dir, port string, c peerCase) (subscriber, error),
) (cost peerCost, err error) {
	err = b.inFolder(func(dir string) error {
		port, err := freePort()
		if err != nil {
			return err
		}
		file := filepath.Join(dir, "mosquitto.conf")
		if err := os.WriteFile(file, fmt.Appendf(nil, mosquittoConfig, port), 0o600); err != nil {
			return err
		}
		broker, err := startChild(dir, nil, "mosquitto", "-c", file)
		if err != nil {
			return err
		}
		defer broker.stop()
		var conn net.Conn
		err = broker.await(ctx, "it listened", func() bool {
			conn, _ = connectTo(ctx, "127.0.0.1:"+port) // it is tried until it works
			return conn != nil
		})
		if err != nil {
			return err
		}
		defer conn.Close()
		go func() { _, _ = io.Copy(io.Discard, conn) }() // the acknowledgements
		sub, err := start(ctx, dir, port, c)
		if err != nil {
			return err
		}
		defer sub.stop()
		cost, err = b.timeBurst(ctx, c, conn, sub)
		return err
	})
	return cost, err
}

func (b *Bench) timeBurst(ctx context.Context, c peerCase, conn net.Conn, sub subscriber) (peerCost, error) {
	// Asking seldom keeps the asking out of the figure.
	const askEvery = 100 * time.Millisecond
	count := b.Plan.PeerMessages
	err := sub.await(ctx, "it had subscribed", func() bool {
		_, _ = conn.Write(c.burst(1, 1)) // the next write reports a failure
		time.Sleep(askEvery)
		return sub.taken() > 0
	})
	if err != nil {
		return peerCost{}, err
	}
	wire := c.burst(count, b.Plan.BrokerTags[0])
	total := sub.taken() + count
	cpuBefore, _, err := sub.usage()
	if err != nil {
		return peerCost{}, err
	}
	m := startMeter()
	if _, err := conn.Write(wire); err != nil {
		return peerCost{}, err
	}
	err = sub.await(ctx, "it had every message", func() bool {
		time.Sleep(askEvery)
		return sub.taken() >= total
	})
	if err != nil {
		return peerCost{}, err
	}
	cpu, peak, err := sub.usage()
	return peerCost{microseconds: (cpu - cpuBefore) * 1e6 / float64(count), perSecond: m.perSecond(count), peakMiB: peak}, err
}

// burst gives messages ready for the wire, so that the sender costs next to nothing.
func (c peerCase) burst(count, tags int) []byte {
	const packetIDs, spacing = 1<<16 - 1, 5 * time.Microsecond
	var wire bytes.Buffer
	start := time.Now().UTC()
	for n := range count {
		message := packets.PublishPacket{
			FixedHeader: packets.FixedHeader{MessageType: packets.Publish, Qos: c.qos},
			TopicName:   "readers/" + brokerReader,
			MessageID:   uint16(1 + n%packetIDs),
			Payload:     c.message(start.Add(time.Duration(n)*spacing).Format(time.RFC3339Nano), n%tags),
		}
		_ = message.Write(&wire) // a buffer takes all
	}
	return wire.Bytes()
}
