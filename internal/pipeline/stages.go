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
	changes    []events.Changes
	deliveries []delivery
	sales      []string
	done       []func()
	// size counts what is to be stored. A batch without any only waits its turn.
	size    int
	arrived time.Time

	events []events.Event
	joined func()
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
		b.changes = append(b.changes, changes)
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
	p.room, p.gatheredSome = sync.NewCond(&p.mutex), sync.NewCond(&p.mutex)
	p.closing, p.stopped = make(chan struct{}), make(chan struct{})
	joining, joined := make(chan *batch, maxInStage), make(chan *batch, maxInStage)
	go p.startJoins(joining)
	go p.awaitJoins(joining, joined)
	go p.commitJoined(joined)
}

func (p *Pipeline) startJoins(joining chan<- *batch) {
	defer close(joining)
	for b := p.takeGathered(); b != nil; b = p.takeGathered() {
		if b.events = gatherEvents(b.changes); len(b.events) > 0 {
			b.joined = p.options.Joiner.Join(b.arrived, b.events)
		}
		joining <- b
	}
}

// takeGathered gives nil once the pipeline is closed and empty.
func (p *Pipeline) takeGathered() (b *batch) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for p.gathered == nil && !p.closed {
		p.gatheredSome.Wait()
	}
	b, p.gathered = p.gathered, nil
	return b
}

// gatherEvents moves the events of several changes into one slice.
func gatherEvents(changes []events.Changes) []events.Event {
	if len(changes) == 1 {
		return changes[0].Events
	}
	count := 0
	for i := range changes {
		count += len(changes[i].Events)
	}
	all := make([]events.Event, 0, count)
	for i := range changes {
		all, changes[i].Events = append(all, changes[i].Events...), nil
	}
	return all
}

func (p *Pipeline) awaitJoins(joining <-chan *batch, joined chan<- *batch) {
	defer close(joined)
	for b := range joining {
		if b.joined != nil {
			b.joined()
			if p.options.Preview != nil {
				p.options.Preview(b.events)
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
		if err := tx.Append(b.events); err != nil {
			return err
		}
		for i := range b.changes {
			if err := tx.SaveState(b.changes[i].State); err != nil {
				return err
			}
		}
		if err := saveDeliveries(tx, b.deliveries); err != nil {
			return err
		}
		if err := saveSales(tx, b.sales); err != nil {
			return err
		}
	}
	return nil
}

// release answers those who waited for the group, in order, and makes room.
func (p *Pipeline) release(group []*batch) {
	for _, b := range group {
		for _, done := range b.done {
			done()
		}
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	for _, b := range group {
		p.unstored -= b.size
		p.unanswered -= len(b.done)
		for _, id := range b.sales {
			delete(p.unsaved, id)
		}
	}
	p.room.Broadcast()
}
