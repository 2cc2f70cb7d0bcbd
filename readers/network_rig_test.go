package readers_test

import (
	"crypto/rand"
	"slices"
	"sync"
	"testing"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/readers"
	"shelfd/readers/broker"
)

// netRig is a manager whose archive is a list, and can be told to hold its commits back.
type netRig struct {
	*readers.Manager
	t testing.TB

	mu         sync.Mutex
	reads      map[string][]events.Read
	deliveries []events.Delivery
	holding    bool
	held       []func()
}

func networkSpec(t testing.TB, profile, url string) readers.Spec {
	found, err := builtIn(t).Get(profile)
	require.NoError(t, err)
	return readers.Spec{Name: "r", Profile: found, URL: url}
}

func startNetwork(t testing.TB, specs ...readers.Spec) *netRig {
	rig := &netRig{t: t, reads: map[string][]events.Read{}}
	rig.Manager = readers.NewManager(readers.Options{Sink: rig.take, Site: "test"})
	require.NoError(t, rig.Apply(specs))
	t.Cleanup(rig.Close)
	return rig
}

func (r *netRig) take(report events.Report) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.reads[report.Reader] = append(r.reads[report.Reader], report.Reads...)
	if report.Delivery.PacketID != 0 {
		r.deliveries = append(r.deliveries, report.Delivery)
	}
	if report.Done != nil && r.holding {
		r.held = append(r.held, report.Done)
	} else if report.Done != nil {
		report.Done()
	}
}

func (r *netRig) hold(holding bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, done := range r.held {
		done()
	}
	r.holding, r.held = holding, nil
}

func (r *netRig) readsOf(reader string, kind events.ReadKind) []events.Read {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.reads[reader]), func(read events.Read) bool { return read.Kind != kind })
}

// await waits until the reader named r has made count reads of a kind.
func (r *netRig) await(kind events.ReadKind, count int) (found []events.Read) {
	r.t.Helper()
	testrig.WaitFor(r.t, "the reads come", func() bool {
		found = r.readsOf("r", kind)
		return len(found) >= count
	})
	return found
}

func (r *netRig) awaitMore(kind events.ReadKind) {
	r.t.Helper()
	r.await(kind, len(r.readsOf("r", kind))+1)
}

// awaitCode waits for a fault or a warning of the first reader.
func (r *netRig) awaitCode(code string) (found readers.Fault) {
	r.t.Helper()
	testrig.WaitFor(r.t, "the status shows "+code, func() bool {
		status := r.Statuses()[0]
		if status.Fault != nil {
			status.Warnings = append(status.Warnings, *status.Fault)
		}
		at := slices.IndexFunc(status.Warnings, func(f readers.Fault) bool { return f.Code == code })
		if at >= 0 {
			found = status.Warnings[at]
		}
		return at >= 0
	})
	return found
}

// listen starts the built-in broker on loopback. Untrusted, it behaves as on any other address.
func (r *netRig) listen(trusted bool) *broker.Broker {
	running, err := broker.Listen(broker.Options{Address: "127.0.0.1:0", Admit: func(login broker.Login) broker.Publisher {
		login.Trusted = login.Trusted && trusted
		return r.Admit(login)
	}})
	require.NoError(r.t, err)
	r.t.Cleanup(running.Close)
	return running
}

func mqttOptions(port int) *paho.ClientOptions {
	return paho.NewClientOptions().AddBroker("tcp://" + testrig.Address(port)).SetClientID(rand.Text()[:20]).SetAutoReconnect(false).SetProtocolVersion(4)
}

func tryConnect(t testing.TB, options *paho.ClientOptions) (paho.Client, error) {
	client := paho.NewClient(options)
	token := client.Connect()
	require.True(t, token.WaitTimeout(testrig.Patience))
	t.Cleanup(func() { client.Disconnect(0) })
	return client, token.Error()
}

func connect(t testing.TB, options *paho.ClientOptions) paho.Client {
	client, err := tryConnect(t, options)
	require.NoError(t, err)
	return client
}

func completes(t testing.TB, token paho.Token) {
	t.Helper()
	require.True(t, token.WaitTimeout(testrig.Patience))
	require.NoError(t, token.Error())
}
