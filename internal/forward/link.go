package forward

import (
	"context"

	"shelfd/internal/forward/send"
)

// link carries a lane's batches. It puts a destination's failure in that member's err.
type link interface {
	connect(ctx context.Context)
	// deliver sends each member's batch, and says whether they count as taken. err is the archive's own failure.
	deliver(ctx context.Context) (taken bool, err error)
	// rest is called now and then while the lane is blocked.
	rest(ctx context.Context)
	close()
}

func newLink(s *Service, members []*member) link {
	if members[0].IsSQL() {
		return &sqlLink{service: s, members: members, connections: make([]connection, len(members))}
	}
	return &wireLink{member: members[0], identity: identity{site: s.store.Site(), epoch: s.store.Epoch()}}
}

// sender is the HTTP or the MQTT client.
type sender interface {
	Connect(ctx context.Context) error
	Send(ctx context.Context, batch []send.Message) error
	Close()
}

// wireLink reaches one HTTP or MQTT destination, at least once.
type wireLink struct {
	member   *member
	identity identity
	sender   sender
}

func (w *wireLink) connect(ctx context.Context) {
	if w.sender == nil {
		if w.sender, w.member.err = newSender(w.member.Destination, w.identity); w.member.err != nil {
			return
		}
	}
	w.member.err = w.sender.Connect(ctx)
}

func (w *wireLink) deliver(ctx context.Context) (bool, error) {
	m := w.member
	if err := m.queue.Offer(ctx, m.batch); err != nil {
		return false, err
	}
	if m.err = w.sender.Send(ctx, m.batch.Messages); m.err != nil && send.Explain(m.err).Unsent {
		m.queue.Withdraw()
	}
	return m.err == nil, nil
}

func (w *wireLink) rest(context.Context) {}

func (w *wireLink) close() {
	if w.sender != nil {
		w.sender.Close()
	}
}
