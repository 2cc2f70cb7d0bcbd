package intake

import "context"

// maxUnconfirmed is how many messages of one connection may wait for the disk. Past it, the connection is not read.
const maxUnconfirmed = 2048

// Acks sends a connection's acknowledgements in order, each after its message is on disk.
type Acks struct {
	ctx     context.Context
	waiting chan pendingAck
}

type pendingAck struct {
	stored <-chan struct{}
	send   func()
}

// StartAcks runs until ctx ends.
func StartAcks(ctx context.Context) *Acks {
	acks := &Acks{ctx: ctx, waiting: make(chan pendingAck, maxUnconfirmed)}
	go acks.run()
	return acks
}

// Add queues an acknowledgement. Send may block: the archive never waits for a socket.
func (a *Acks) Add(stored <-chan struct{}, send func()) {
	select {
	case a.waiting <- pendingAck{stored, send}:
	case <-a.ctx.Done():
	}
}

func (a *Acks) run() {
	for {
		select {
		case next := <-a.waiting:
			if !AwaitStored(a.ctx, next.stored) {
				return
			}
			next.send()
		case <-a.ctx.Done():
			return
		}
	}
}

// AwaitStored waits until stored is closed, and reports false if ctx ended first. A nil stored waits for nothing.
func AwaitStored(ctx context.Context, stored <-chan struct{}) bool {
	if stored == nil {
		return true
	}
	select {
	case <-stored:
		return true
	case <-ctx.Done():
		return false
	}
}
