package forward

import (
	"context"
	"slices"
	"sync"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/forward/queue"
)

// timing is a lane's pace.
type timing struct {
	// attempt bounds one try, so that tries stay within maxRetryGap of each other.
	attempt time.Duration
	// linger is the least time between batches that are not full.
	linger time.Duration
	// probe is how often an idle link is checked.
	probe time.Duration
	// upkeep is how often the backlog is held to its limit, and checkpoint how often progress is stored.
	upkeep, checkpoint time.Duration
	// grace is how long a destination that is online may stay over its limit.
	grace time.Duration
	// firstRetry doubles up to lastRetry.
	firstRetry, lastRetry time.Duration
}

func defaultTiming() timing {
	return timing{
		attempt: 25 * time.Second, linger: 100 * time.Millisecond, probe: 20 * time.Second,
		upkeep: time.Second, checkpoint: 5 * time.Second, grace: 10 * time.Second,
		firstRetry: 250 * time.Millisecond, lastRetry: 20 * time.Second,
	}
}

// lane is one destination, or the members of one commit group.
type lane struct {
	service      *Service
	destinations []config.Destination

	opening sync.Mutex
	members []*member

	// halt stops the lane's goroutine. It is nil when there is none.
	halt func()
}

// open loads the lane's queues when they are first needed.
func (l *lane) open(ctx context.Context) ([]*member, error) {
	l.opening.Lock()
	defer l.opening.Unlock()
	for _, d := range l.destinations[len(l.members):] {
		m, err := openMember(ctx, l.service.store, d)
		if err != nil {
			return nil, err
		}
		l.members = append(l.members, m)
	}
	return l.members, nil
}

func (l *lane) start() {
	if l.halt != nil {
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	var done sync.WaitGroup
	done.Go(func() { l.run(ctx) })
	l.halt = func() { cancel(); done.Wait() }
}

func (l *lane) stop() {
	if l.halt != nil {
		l.halt()
		l.halt = nil
	}
}

func (l *lane) run(ctx context.Context) {
	for {
		members, err := l.open(ctx)
		if err == nil {
			newRunner(l.service, members).run(ctx)
			return
		}
		if ctx.Err() == nil {
			l.service.log.Error("cannot start a destination", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(l.service.timing.lastRetry):
		}
	}
}

func anyIn(members []*member, states ...queue.State) bool {
	return slices.ContainsFunc(members, func(m *member) bool { return slices.Contains(states, m.queue.Condition().State) })
}
