package forward

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
)

type natsNode struct {
	*testrig.Process
	mqtt string
}

func startNATSCluster(t *testing.T) (nodes []natsNode) {
	program := testrig.Program(t, "nats-server")
	routes := []string{testrig.Address(testrig.FreePort(t)), testrig.Address(testrig.FreePort(t)), testrig.Address(testrig.FreePort(t))}
	for n, route := range routes {
		dir := t.TempDir()
		address := testrig.Address(testrig.FreePort(t))
		text := fmt.Sprintf(`server_name: n%d
listen: %q
jetstream { store_dir: %q }
mqtt { listen: %q, stream_replicas: 3 }
cluster { name: hq, listen: %q, routes: ["nats://%s"] }
`, n, testrig.Address(testrig.FreePort(t)), dir, address, route, strings.Join(routes, `", "nats://`))
		require.NoError(t, os.WriteFile(filepath.Join(dir, "nats.conf"), []byte(text), 0o600))
		nodes = append(nodes, natsNode{testrig.Start(t, exec.Command(program, "-c", filepath.Join(dir, "nats.conf"))), address})
	}
	testrig.WaitFor(t, "the cluster has a leader", func() bool {
		return strings.Contains(nodes[0].Log()+nodes[1].Log()+nodes[2].Log(), "new metadata leader")
	})
	return nodes
}

// joinAsHeadOffice opens the kept session in which JetStream stores events for head office.
func joinAsHeadOffice(t *testing.T, node natsNode, handle func(payload []byte)) (client mqtt.Client) {
	options := mqtt.NewClientOptions().AddBroker("tcp://" + node.mqtt).SetClientID("hq").SetCleanSession(false).
		SetProtocolVersion(4).SetAutoReconnect(false).SetConnectTimeout(10 * time.Second).
		SetDefaultPublishHandler(func(_ mqtt.Client, m mqtt.Message) { handle(m.Payload()) })
	done := func(token mqtt.Token) bool { return token.WaitTimeout(10*time.Second) && token.Error() == nil }
	testrig.WaitFor(t, "head office subscribes", func() bool {
		client = mqtt.NewClient(options)
		return done(client.Connect()) && done(client.Subscribe("shelfd/+/events", 1, nil))
	})
	t.Cleanup(func() { client.Disconnect(0) })
	return client
}

func TestAJetStreamClusterLosesNothingWithANodeKilled(t *testing.T) {
	if os.Getenv("CI") != "true" && os.Getenv("SHELFD_SLOW") == "" {
		t.Skip("the cluster takes about 20 s to choose new leaders; set SHELFD_SLOW=1 to run this")
	}
	t.Parallel()
	nodes := startNATSCluster(t)
	got := &inbox{}
	joinAsHeadOffice(t, nodes[0], got.takeJSON).Disconnect(100)

	// The node to be killed is the worst one: it leads the stream, and the store is connected to it.
	var leader int
	testrig.WaitFor(t, "the stream has a leader", func() bool {
		leader = slices.IndexFunc(nodes, func(n natsNode) bool { return strings.Contains(n.Log(), "new stream leader for '$G > $MQTT_msgs'") })
		return leader >= 0
	})
	victim := nodes[leader]
	others := slices.Delete(slices.Clone(nodes), leader, leader+1)
	s := startShop(t, config.Destination{Name: "hq", URL: config.URL("mqtt://" + victim.mqtt), Failover: []string{others[0].mqtt, others[1].mqtt}})
	s.add(2000, events.PickedUp)
	s.await("hq", func(s Status) bool { return s.Delivered >= 500 })
	victim.Kill()
	s.add(1000, events.PickedUp)
	s.await("hq", caughtUp)

	joinAsHeadOffice(t, others[0], got.takeJSON)
	got.requireWhole(t, 3000)
}
