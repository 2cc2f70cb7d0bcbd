package forward

import (
	"context"
	"crypto/rand"
	"errors"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/forward/send"
	"shelfd/internal/forward/sqldest"
)

const probeTimeout = 15 * time.Second

// newSender makes the client of each of config.DestinationTypes that is not a database.
func newSender(d config.Destination, who send.Identity) (send.Sender, error) {
	switch d.Type().Link {
	case config.LinkHTTP:
		if d.Format == config.FormatEPCIS {
			return send.NewEPCIS(d, who)
		}
		return send.NewHTTP(d)
	case config.LinkMQTT:
		return send.NewMQTT(d, who)
	default:
		return nil, config.Wrong("url", "shelfd cannot send to %q", d.URL).WithFix("use another type of address")
	}
}

// Check is the forwarder's test of the settings. It does not touch the network.
func Check(c config.Config) error {
	return config.DestinationList.Each(c, func(d config.Destination) error {
		if d.Type().SQL {
			_, err := sqldest.New(d)
			return err
		}
		_, err := newSender(withPaths(c, d), send.Identity{})
		return err
	})
}

// Probe tries a destination, saved or not, and sends it no event. HTTP gets an
// empty batch, and a database gets its tables. It returns nil if all is well.
func Probe(ctx context.Context, c config.Config, d config.Destination) *fault.Error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	try := probeSender
	if d.Type().SQL {
		try = probeDatabase
	}
	if err := try(ctx, withPaths(c, d)); err != nil {
		return send.Explain(err).Fault
	}
	return nil
}

func probeSender(ctx context.Context, d config.Destination) error {
	// An identity of its own keeps a broker from closing the running destination's connection.
	sender, err := newSender(d, send.Identity{Epoch: rand.Text()[:8], Zone: func() *time.Location { return time.UTC }})
	if err != nil {
		return err
	}
	defer sender.Close()
	if err := sender.Connect(ctx); err != nil {
		return err
	}
	return sender.Send(ctx, nil)
}

func probeDatabase(ctx context.Context, d config.Destination) error {
	db, err := sqldest.New(d)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.Connect(ctx); err != nil {
		return err
	}
	if _, err := db.Prepared(ctx); err != nil && !errors.Is(err, sqldest.ErrMayNotList) {
		return err
	}
	if err := db.SetUp(ctx, d.CommitGroup != ""); err != nil {
		return err
	}
	return db.Rehearse(ctx)
}

func withPaths(c config.Config, d config.Destination) config.Destination {
	for _, path := range []*string{&d.CAFile, &d.CertFile, &d.KeyFile} {
		if *path != "" {
			*path = c.Path(*path)
		}
	}
	return d
}
