package forward

import (
	"context"
	"time"

	"shelfd/internal/forward/send"
)

// transport carries a group's batches. It puts a destination's failure in that destination's err.
type transport interface {
	connect(ctx context.Context)
	// deliver sends each destination's batch, and says whether they count as taken. err is the archive's own failure.
	deliver(ctx context.Context) (taken bool, err error)
	// beat sends a heartbeat to the destination at a place in the group, after an attempt that worked.
	beat(ctx context.Context, place int, health []byte) error
	// whileBlocked is called now and then while the group is blocked.
	whileBlocked(ctx context.Context)
	close()
}

func newTransport(s *Service, destinations []*destination) transport {
	if destinations[0].Type().SQL {
		return &sqlTransport{service: s, destinations: destinations, connections: make([]connection, len(destinations))}
	}
	identity := send.Identity{Site: s.store.Site(), Epoch: s.store.Lineage(), Overview: s.Overview}
	identity.Zone = func() *time.Location { return s.config.Load().Location() }
	return &senderTransport{destination: destinations[0], identity: identity}
}

// senderTransport reaches one destination through its sender, at least once.
type senderTransport struct {
	destination *destination
	identity    send.Identity
	sender      send.Sender
}

func (t *senderTransport) connect(ctx context.Context) {
	if t.sender == nil {
		t.sender, t.destination.err = newSender(t.destination.Destination, t.identity)
		if t.destination.err != nil {
			return
		}
	}
	t.destination.err = t.sender.Connect(ctx)
}

func (t *senderTransport) deliver(ctx context.Context) (bool, error) {
	d := t.destination
	if err := d.queue.Offer(ctx, d.batch); err != nil {
		return false, err
	}
	d.err = t.sender.Send(ctx, d.batch.Messages)
	if d.err != nil && send.Explain(d.err).Unsent {
		d.queue.Withdraw()
	}
	return d.err == nil, nil
}

func (t *senderTransport) beat(ctx context.Context, _ int, health []byte) error {
	return t.sender.Beat(ctx, health)
}

func (t *senderTransport) whileBlocked(context.Context) {}

func (t *senderTransport) close() {
	if t.sender != nil {
		t.sender.Close()
	}
}
