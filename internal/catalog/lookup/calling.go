package lookup

import (
	"iter"
	"sync"
	"time"

	"shelfd/events"
)

// Calling is a way to call a source for a stream of events.
type Calling string

// The ways of calling. The appliance's is OrderedAsynchronous; the others are there to be measured against it.
const (
	// Synchronous ends each look-up before it starts the next.
	Synchronous Calling = "synchronous"
	// Asynchronous overlaps look-ups, and lets each event go as soon as it has its answer.
	Asynchronous Calling = "asynchronous"
	// OrderedAsynchronous overlaps look-ups, and holds each answer until its event's turn.
	OrderedAsynchronous Calling = "ordered"
)

// maxHeldEvents bounds the events between their arrival and their turn.
const maxHeldEvents = 1024

// Stream joins each event of a stream and passes it to emit, one at a time. It returns after the last.
func (j *Joiner) Stream(calling Calling, stream iter.Seq[events.Event], emit func(events.Event)) {
	start := func(event events.Event) (joined func() events.Event) {
		batch := []events.Event{event}
		wait := j.Join(time.Now(), batch)
		return func() events.Event { wait(); return batch[0] }
	}
	if calling == Synchronous {
		for event := range stream {
			emit(start(event)())
		}
		return
	}
	waiters := 1
	if calling == Asynchronous {
		waiters = maxHeldEvents
	}
	// One waiter takes the events in turn; many take them as they are ready.
	held := make(chan func() events.Event, maxHeldEvents-waiters)
	var emitting sync.Mutex
	var all sync.WaitGroup
	for range waiters {
		all.Go(func() {
			for joined := range held {
				event := joined()
				emitting.Lock()
				emit(event)
				emitting.Unlock()
			}
		})
	}
	for event := range stream {
		held <- start(event)
	}
	close(held)
	all.Wait()
}
