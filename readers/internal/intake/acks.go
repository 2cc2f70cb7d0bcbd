package intake

import "context"

// maxUnconfirmed is how many messages of one connection may wait for the disk. Past it, the connection is not read.
const maxUnconfirmed = 2048

// Acks sends a connection's acknowledgements in order, each after its message is on disk.
type Acks[T any] struct {
	ctx     context.Context
	waiting chan pendingAck[T]
}

type pendingAck[T any] struct {
	ack    T
	stored <-chan struct{}
}

// StartAcks runs until ctx ends. Send is given every acknowledgement that is
// due, and may block: the archive never waits for a socket.
func StartAcks[T any](ctx context.Context, send func([]T)) *Acks[T] {
	acks := &Acks[T]{ctx: ctx, waiting: make(chan pendingAck[T], maxUnconfirmed)}
	go acks.run(send)
	return acks
}

// Add queues an acknowledgement. With a nil stored it waits only for its turn.
func (a *Acks[T]) Add(ack T, stored <-chan struct{}) {
	select {
	case a.waiting <- pendingAck[T]{ack, stored}:
	case <-a.ctx.Done():
	}
}

func (a *Acks[T]) run(send func([]T)) {
	var due []T
	flush := func() {
		if len(due) > 0 {
			send(due)
			clear(due)
			due = due[:0]
		}
	}
	for {
		if len(a.waiting) == 0 || len(due) == maxUnconfirmed {
			flush()
		}
		var next pendingAck[T]
		select {
		case next = <-a.waiting:
		case <-a.ctx.Done():
			return
		}
		if !isStored(next.stored) {
			flush()
			select {
			case <-next.stored:
			case <-a.ctx.Done():
				return
			}
		}
		due = append(due, next.ack)
	}
}

func isStored(stored <-chan struct{}) bool {
	select {
	case <-stored:
		return true
	default:
		return stored == nil
	}
}
