package pipeline

import (
	"context"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/store"
)

const (
	// MaxUnstored bounds the events and state changes not yet on disk. Past it, input waits.
	MaxUnstored = 8192
	// maxUnanswered bounds the acknowledgements that wait for a commit.
	maxUnanswered = 32768
	// maxInStage bounds the batches between two stages. Past it, batches grow instead.
	maxInStage = 256
	retryEvery = time.Second
)

// batch is the unit that passes through the stages. It is never split, so an
// event and the state that it changes reach the disk together.
type batch struct {
	changes    events.Changes
	deliveries []delivery
	// notes are what callers store with the changes.
	notes []func(*store.Tx) error
	done  []func()
	// size counts what is to be stored. A batch without any only waits its turn.
	size    int
	arrived time.Time

	// joined waits for the events' products. It is nil if there are no events.
	joined   func()
	previews []func([]events.Event)
}

// queue is the part of the Pipeline, under its lock, that feeds the stages.
type queue struct {
	gathered             *batch
	unstored, unanswered int
	// waiting counts the readers held back until there is room.
	waiting            int
	room, gatheredSome *sync.Cond
	closing, stopped   chan struct{}
}

func (b *batch) add(changes events.Changes) {
	if b.changes.Empty() {
		b.changes = changes
		return
	}
	b.changes.Events = append(b.changes.Events, changes.Events...)
	b.changes.Items = append(b.changes.Items, changes.Items...)
	b.changes.Scales = append(b.changes.Scales, changes.Scales...)
	b.changes.Memos = append(b.changes.Memos, changes.Memos...)
}

func (q *queue) full() bool { return q.unstored >= MaxUnstored || q.unanswered >= maxUnanswered }

func (q *queue) gathering() *batch {
	if q.gathered == nil {
		q.gathered = &batch{arrived: time.Now()}
		q.gatheredSome.Signal()
	}
	return q.gathered
}

func (q *queue) grow(size int) *batch {
	b := q.gathering()
	b.size += size
	q.unstored += size
	return b
}

// collect queues what the detector has decided, and done behind it.
func (p *Pipeline) collect(done func()) {
	if changes := p.detector.Drain(); !changes.Empty() {
		b := p.grow(len(changes.Events) + len(changes.Items) + len(changes.Scales) + len(changes.Memos))
		b.add(changes)
		b.deliveries = append(b.deliveries, p.deliveries.takeUnsaved()...)
	}
	switch {
	case done == nil:
	case p.unstored+p.unanswered == 0:
		done()
	default:
		b := p.gathering()
		b.done = append(b.done, done)
		p.unanswered++
	}
}

func (p *Pipeline) startStages() {
	p.room = sync.NewCond(&p.mutex)
	p.gatheredSome = sync.NewCond(&p.mutex)
	p.closing = make(chan struct{})
	p.stopped = make(chan struct{})
	joining := make(chan *batch, maxInStage)
	joined := make(chan *batch, maxInStage)
	go p.startJoins(joining)
	go p.awaitJoins(joining, joined)
	go p.commitJoined(joined)
}

func (p *Pipeline) startJoins(joining chan<- *batch) {
	defer close(joining)
	for b := p.takeGathered(); b != nil; b = p.takeGathered() {
		if len(b.changes.Events) > 0 {
			b.joined = p.options.Joiner.Join(b.arrived, b.changes.Events)
		}
		joining <- b
	}
}

// takeGathered gives nil once the pipeline is closed and empty.
func (p *Pipeline) takeGathered() *batch {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for p.gathered == nil && !p.closed {
		p.gatheredSome.Wait()
	}
	b := p.gathered
	if b == nil {
		return nil
	}
	p.gathered = nil
	b.previews = p.previews
	// The follower must know that a shelf can be seen before it is shown a pick-up from it.
	p.publishShelvesIfDue()
	return b
}

func (p *Pipeline) awaitJoins(joining <-chan *batch, joined chan<- *batch) {
	defer close(joined)
	for b := range joining {
		if b.joined != nil {
			b.joined()
			for _, show := range b.previews {
				show(b.changes.Events)
			}
		}
		joined <- b
	}
}

func (p *Pipeline) commitJoined(joined <-chan *batch) {
	defer close(p.stopped)
	for first := range joined {
		group := []*batch{first}
		for range len(joined) {
			group = append(group, <-joined)
		}
		if !p.commitUntilStored(group) {
			// Later batches depend on this one, so none may be stored without it.
			for range joined {
			}
			return
		}
		p.release(group)
	}
}

// commitUntilStored reports false only if the pipeline closed while the archive was failing.
func (p *Pipeline) commitUntilStored(group []*batch) bool {
	size := 0
	for _, b := range group {
		size += b.size
	}
	for size > 0 {
		p.noteCommitBegun()
		began := time.Now()
		err := p.options.Write(context.Background(), func(tx *store.Tx) error { return save(tx, group) })
		p.noteCommitEnded(err)
		if err == nil {
			p.metrics.committed(group, began)
			break
		}
		select {
		case <-time.After(retryEvery):
		case <-p.closing:
			return false
		}
	}
	return true
}

func save(tx *store.Tx, group []*batch) error {
	for _, b := range group {
		if err := tx.Append(b.changes.Events); err != nil {
			return err
		}
		if err := tx.SaveState(b.changes.State); err != nil {
			return err
		}
		if err := saveDeliveries(tx, b.deliveries); err != nil {
			return err
		}
		for _, note := range b.notes {
			if err := note(tx); err != nil {
				return err
			}
		}
	}
	return nil
}

// release publishes the group, answers those who waited for it, in order, and makes room.
func (p *Pipeline) release(group []*batch) {
	for _, b := range group {
		p.publishCommit(b.changes)
		for _, done := range b.done {
			done()
		}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, b := range group {
		p.unstored -= b.size
		p.unanswered -= len(b.done)
	}
	p.room.Broadcast()
}
