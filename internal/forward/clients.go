package forward

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/url"
	"os"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/forward/send"
	"shelfd/internal/forward/sqldest"
	"shelfd/internal/remotedb"
)

const probeTimeout = 15 * time.Second

// Check is the forwarder's test of the settings. It does not touch the network.
func Check(c config.Config) error {
	return config.DestinationList.Each(c, func(d config.Destination) (err error) {
		if d.IsSQL() {
			_, err = newDatabase(d, false)
		} else {
			_, err = tlsConfig(withPaths(c, d))
		}
		return err
	})
}

// Probe tries a destination, saved or not, and sends it no event. HTTP gets an
// empty batch, and a database gets its tables. It returns nil if all is well.
func Probe(ctx context.Context, c config.Config, d config.Destination) *fault.Error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	try := probeWire
	if d.IsSQL() {
		try = probeDatabase
	}
	if err := try(ctx, withPaths(c, d)); err != nil {
		return send.Explain(err).Fault
	}
	return nil
}

func probeWire(ctx context.Context, d config.Destination) error {
	// A client id of its own keeps the broker from closing the running destination's link.
	client, err := newSender(d, identity{epoch: rand.Text()[:8]})
	if err != nil {
		return err
	}
	defer client.Close()
	if err := client.Connect(ctx); err != nil {
		return err
	}
	return client.Send(ctx, nil)
}

func probeDatabase(ctx context.Context, d config.Destination) error {
	db, err := newDatabase(d, d.CommitGroup != "")
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.Connect(ctx); err != nil {
		return err
	}
	return db.SetUp(ctx)
}

// identity is who an MQTT client says it is. With no site it announces no status.
type identity struct{ site, epoch string }

func newSender(d config.Destination, who identity) (sender, error) {
	address, err := url.Parse(string(d.URL))
	if err != nil {
		return nil, config.Wrong("url", "it is not an address; percent-encode any special character in it")
	}
	secure, err := tlsConfig(d)
	if err != nil {
		return nil, err
	}
	if d.Link() == config.LinkHTTP {
		return send.NewHTTP(send.HTTPOptions{URL: address, Token: string(d.Token), Secret: string(d.HMACSecret), TLS: secure}), nil
	}
	// Every broker must take a client id of up to 23 letters and digits.
	name := sha256.Sum256([]byte(who.site + "/" + d.Name))
	options := send.MQTTOptions{
		Brokers: []*url.URL{address}, ClientID: fmt.Sprintf("shelfd%s%x", who.epoch, name[:4]),
		Username: address.User.Username(), TLS: secure, Topic: "shelfd/" + who.site + "/events",
	}
	options.Password, _ = address.User.Password()
	if who.site != "" {
		options.StatusTopic = "shelfd/" + who.site + "/status"
	}
	for _, node := range d.Failover {
		options.Brokers = append(options.Brokers, &url.URL{Scheme: address.Scheme, Host: node})
	}
	return send.NewMQTT(options), nil
}

func newDatabase(d config.Destination, twoPhase bool) (*sqldest.Database, error) {
	target, err := remotedb.Parse(string(d.URL))
	if err != nil {
		return nil, config.Wrong("url", "%v", err)
	}
	statement, err := sqldest.BindStatement(target.Dialect, d.Statement)
	if err != nil {
		return nil, config.Wrong("statement", "%v", err)
	}
	return sqldest.New(sqldest.Options{Target: target, Statement: statement, TwoPhase: twoPhase}), nil
}

func withPaths(c config.Config, d config.Destination) config.Destination {
	for _, path := range []*string{&d.CAFile, &d.CertFile, &d.KeyFile} {
		if *path != "" {
			*path = c.Path(*path)
		}
	}
	return d
}

func tlsConfig(d config.Destination) (*tls.Config, error) {
	secure := &tls.Config{MinVersion: tls.VersionTLS12}
	if d.CAFile != "" {
		pem, err := os.ReadFile(d.CAFile)
		if err != nil {
			return nil, config.Wrong("ca_file", "%v; name a PEM file that this user can read", err)
		}
		if secure.RootCAs = x509.NewCertPool(); !secure.RootCAs.AppendCertsFromPEM(pem) {
			return nil, config.Wrong("ca_file", "%s holds no certificate; name the authority's PEM file", d.CAFile)
		}
	}
	if d.CertFile != "" {
		pair, err := tls.LoadX509KeyPair(d.CertFile, d.KeyFile)
		if err != nil {
			return nil, config.Wrong("cert_file", "%v; name a PEM certificate and its key", err)
		}
		secure.Certificates = []tls.Certificate{pair}
	}
	return secure, nil
}
