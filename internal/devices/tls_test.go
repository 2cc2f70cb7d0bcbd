package devices_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"testing"
	"time"

	paho "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

// keyPair is a certificate for 127.0.0.1 that signs itself.
type keyPair struct {
	cert, key string
	pool      *x509.CertPool
}

func newKeyPair(t *testing.T, name string) keyPair {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(t, err)
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	signed, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	require.NoError(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	require.NoError(t, err)
	pair := keyPair{filepath.Join(t.TempDir(), "cert.pem"), filepath.Join(t.TempDir(), "key.pem"), x509.NewCertPool()}
	public := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed})
	require.True(t, pair.pool.AppendCertsFromPEM(public))
	require.NoError(t, os.WriteFile(pair.cert, public, 0o600))
	require.NoError(t, os.WriteFile(pair.key, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}), 0o600))
	return pair
}

func publishOnce(t *testing.T, address string, config *tls.Config) error {
	client := paho.NewClient(paho.NewClientOptions().AddBroker(address).SetTLSConfig(config).SetAutoReconnect(false).SetProtocolVersion(4))
	token := client.Connect()
	require.True(t, token.WaitTimeout(testrig.Patience))
	if token.Error() != nil {
		return token.Error()
	}
	defer client.Disconnect(0)
	token = client.Publish("readers/r/data", 1, false, `{"tag":"`+tag+`","present":true}`)
	require.True(t, token.WaitTimeout(testrig.Patience))
	return token.Error()
}

func TestTheBuiltInBrokerSpeaksOnlyTLSOnceItHasACertificate(t *testing.T) {
	t.Parallel()
	pair := newKeyPair(t, "shelfd")
	device := newKeyPair(t, "device")
	const setting = "broker.cert_file = %q\nbroker.key_file = %q\n[[reader]]\nname = \"r\"\nprofile = \"generic-presence\""
	shop := testrig.Serve(t, fmt.Sprintf(setting, pair.cert, pair.key))
	address := testrig.Address(shop.BrokerPort)
	shop.Await("the broker listens", func() bool { return testrig.Listening(shop.BrokerPort) })
	require.Error(t, publishOnce(t, "tcp://"+address, nil))
	require.Error(t, publishOnce(t, "ssl://"+address, &tls.Config{RootCAs: pair.pool, MinVersion: tls.VersionTLS10, MaxVersion: tls.VersionTLS11}))
	require.Empty(t, shop.Events(events.Appeared))
	require.NoError(t, publishOnce(t, "ssl://"+address, &tls.Config{RootCAs: pair.pool, MaxVersion: tls.VersionTLS12}))
	shop.Expect(events.Appeared, 1)

	own, err := tls.LoadX509KeyPair(device.cert, device.key)
	require.NoError(t, err)
	require.NoError(t, publishOnce(t, "ssl://"+address, &tls.Config{RootCAs: pair.pool, Certificates: []tls.Certificate{own}}), "a device may hold a certificate of its own")

	_, stderr, status := testrig.NewAppliance(t, fmt.Sprintf(setting, pair.cert, device.key)).Try("serve")
	require.Equal(t, 1, status)
	require.Contains(t, stderr, "cert_file")
}

func TestAStoresBrokerMayDemandAClientCertificate(t *testing.T) {
	t.Parallel()
	theirs := newKeyPair(t, "broker")
	ours := newKeyPair(t, "shelfd")
	stranger := newKeyPair(t, "stranger")
	port := testrig.FreePort(t)
	server := testrig.StartMosquitto(t, fmt.Sprintf("listener %d 127.0.0.1\ncertfile %s\nkeyfile %s\ncafile %s\nrequire_certificate true", port, theirs.cert, theirs.key, ours.cert))
	reader := func(name, cert, key string) string {
		return fmt.Sprintf("[[reader]]\nname = %q\nprofile = \"generic-json\"\nurl = \"mqtts://%s\"\nca_file = %q\ncert_file = %q\nkey_file = %q\n", name, testrig.Address(port), theirs.cert, cert, key)
	}
	shop := testrig.Serve(t, reader("r", ours.cert, ours.key)+reader("none", "", "")+reader("stranger", stranger.cert, stranger.key)+reader("mixed", ours.cert, stranger.key))
	publisher := testrig.NewPublisher(t, server.Port)
	shop.Await("the tag appears", func() bool {
		publisher.Send("readers/r/data", `{"tag":"`+tag+`"}`)
		return len(shop.Events(events.Appeared)) > 0
	})
	want := map[string]string{"none": "certificate_refused", "stranger": "certificate_refused", "mixed": "certificate_file"}
	shop.Await("each of the others says what is wrong", func() bool {
		told := 0
		for _, one := range readersOf(shop) {
			if one.Fault != nil && one.Fault.Code == want[one.Name] {
				told++
			}
		}
		return told == len(want)
	})
}
