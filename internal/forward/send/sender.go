// Package send puts numbered events on the wire, with one file a protocol, and says
// what kind of failure it met.
package send

import (
	"context"
	"crypto/tls"
	"errors"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/plumbing/tlsconfig"
)

const dialTimeout = 10 * time.Second

// Sender delivers batches at least once. Making one does not touch the network.
// After any failure it is closed, and may then be connected again.
type Sender interface {
	// Connect is called before each Send, and now and then while idle. It does nothing if all is well.
	Connect(ctx context.Context) error
	// Send returns nil once the whole batch is accepted. An error that is not a *Failure is retried.
	Send(ctx context.Context, batch []Message) error
	// Beat sends the store's latest state, which replaces the one before.
	Beat(ctx context.Context, health []byte) error
	Close()
}

// Identity is the store that a sender speaks for. One that only tests a destination has no site.
type Identity struct {
	Site, Epoch string
	Zone        func() *time.Location
	Overview    func(context.Context) (Overview, error)
}

func clientTLS(d config.Destination) (*tls.Config, error) {
	secure, err := tlsconfig.Client(d.CAFile, d.CertFile, d.KeyFile)
	if unusable, ok := errors.AsType[*tlsconfig.FileError](err); ok {
		return nil, config.Wrong(unusable.Key, "%v", err).WithFix("name a PEM file that this user can read")
	}
	return secure, err
}
