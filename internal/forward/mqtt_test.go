package forward

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/forward/queue"
	"shelfd/internal/forward/send"
)

func subscribe(t *testing.T, port int, topic string, handle func(payload []byte)) {
	token := testrig.NewPublisher(t, port).Subscribe(topic, 1, func(_ mqtt.Client, m mqtt.Message) { handle(m.Payload()) })
	require.True(t, token.WaitTimeout(testrig.Patience))
	require.NoError(t, token.Error())
}

func (i *inbox) takeJSON(payload []byte) {
	var event delivered
	if json.Unmarshal(payload, &event) == nil {
		i.take(event)
	}
}

func TestMQTTDeliversThroughABrokerOutage(t *testing.T) {
	broker := testrig.StartMosquitto(t, "")
	got := &inbox{}
	subscribe(t, broker.Port, "shelfd/test/events", got.takeJSON)
	s := startShop(t, config.Destination{Name: "hq", URL: config.URL(broker.URL())})
	s.add(700, events.PickedUp)
	got.requireWhole(t, 700)
	s.await("hq", caughtUp)

	broker.Kill()
	s.add(50, events.PickedUp)
	require.EqualValues(t, 50, s.await("hq", in(queue.Offline)).Backlog)
	require.NoError(t, s.Block(t.Context(), "hq"))
	broker.Restart()
	subscribe(t, broker.Port, "shelfd/test/events", got.takeJSON)
	require.NoError(t, s.Release(t.Context(), "hq"))
	got.requireWhole(t, 750)
}

func TestMQTTLeavesAWillWhenKilled(t *testing.T) {
	broker := testrig.StartMosquitto(t, "")
	statuses := make(chan string, 8)
	subscribe(t, broker.Port, "shelfd/test/status", func(payload []byte) { statuses <- string(payload) })
	next := func() string {
		testrig.WaitFor(t, "a status", func() bool { return len(statuses) > 0 })
		return <-statuses
	}
	appliance := testrig.Serve(t, fmt.Sprintf("[[destination]]\nname = \"hq\"\nurl = %q", broker.URL()))
	require.Equal(t, "online", next())
	appliance.Kill()
	require.Equal(t, "offline", next())
}

// loopbackCertificate writes the self-signed certificate that httptest carries.
func loopbackCertificate(t *testing.T) (certificate, key string) {
	server := httptest.NewTLSServer(nil)
	server.Close()
	der, err := x509.MarshalPKCS8PrivateKey(server.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	certificate = filepath.Join(t.TempDir(), "cert.pem")
	key = filepath.Join(t.TempDir(), "key.pem")
	require.NoError(t, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))
	require.NoError(t, os.WriteFile(key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), 0o600))
	return certificate, key
}

func TestMQTTChecksTheBrokersCertificate(t *testing.T) {
	certificate, key := loopbackCertificate(t)
	port := testrig.FreePort(t)
	got := &inbox{}
	broker := testrig.StartMosquitto(t, fmt.Sprintf("listener %d 127.0.0.1\ncertfile %s\nkeyfile %s", port, certificate, key))
	subscribe(t, broker.Port, "shelfd/test/events", got.takeJSON)
	hq := config.Destination{Name: "hq", URL: config.URL("mqtts://" + testrig.Address(port))}
	s := startShop(t, hq)
	s.add(3, events.Sold)
	s.await("hq", func(s Status) bool { return s.State == queue.Offline && s.Error.Code == send.CodeCertificate })
	hq.CAFile = certificate
	s.configure(hq)
	got.requireWhole(t, 3)
}

func TestMQTTBlocksOnARefusedSignIn(t *testing.T) {
	broker := testrig.StartMosquitto(t, "allow_anonymous false")
	s := startShop(t, config.Destination{Name: "hq", URL: config.URL(broker.URL())})
	require.Equal(t, send.CodeCredentials, s.await("hq", in(queue.Blocked)).Error.Code)
}
