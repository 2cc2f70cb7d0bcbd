package forward

import (
	"context"
	"slices"
	"time"

	"shelfd/internal/forward/queue"
	"shelfd/internal/forward/send"
)

const codeArchive = "archive_failed"

// runner is a lane at work.
type runner struct {
	*Service
	members []*member
	link    link
	size    batchSize
	retries int

	// The times of the last upkeep and checkpoint, and since when the backlog is over its limit.
	keptUp, checkpointed, overSince time.Time
	upkeepFailed                    bool
}

func newRunner(s *Service, members []*member) *runner {
	return &runner{Service: s, members: members, link: newLink(s, members), size: newBatchSize(), checkpointed: time.Now()}
}

func (r *runner) run(ctx context.Context) {
	defer r.finish(context.WithoutCancel(ctx))
	for ctx.Err() == nil {
		r.keepUp(ctx)
		changed, began := r.store.Changed(), time.Now()
		if anyIn(r.members, queue.Blocked) {
			r.bounded(ctx, r.link.rest)
			r.wait(ctx, began.Add(r.timing.probe), nil)
			continue
		}
		var caughtUp bool
		var err error
		r.bounded(ctx, func(ctx context.Context) { caughtUp, err = r.attempt(ctx) })
		switch {
		case ctx.Err() != nil:
		case err != nil || anyFailed(r.members):
			r.wait(ctx, r.failed(ctx, err, began), nil)
		default:
			r.succeeded(ctx, caughtUp)
			if caughtUp {
				r.wait(ctx, began.Add(r.timing.probe), changed)
				r.wait(ctx, began.Add(r.timing.linger), nil)
			}
		}
	}
}

func (r *runner) bounded(ctx context.Context, work func(context.Context)) {
	ctx, cancel := context.WithTimeout(ctx, r.timing.attempt)
	defer cancel()
	work(ctx)
}

func anyFailed(members []*member) bool {
	return slices.ContainsFunc(members, func(m *member) bool { return m.err != nil })
}

// attempt sends one batch. A destination's failure goes in its member; err is the archive's own.
func (r *runner) attempt(ctx context.Context) (caughtUp bool, err error) {
	for _, m := range r.members {
		m.batch, m.err = queue.Batch{}, nil
	}
	if r.link.connect(ctx); anyFailed(r.members) {
		return false, nil
	}
	head := r.store.Head()
	through, err := r.nextBatches(ctx)
	if err != nil {
		return false, err
	}
	taken := true
	if r.largestBatch() > 0 {
		taken, err = r.link.deliver(ctx)
	}
	if taken {
		for _, m := range r.members {
			m.queue.Accept(m.batch)
		}
	}
	return through >= head, err
}

// nextBatches gives every member its part of one stretch of the log, and returns the stretch's end.
func (r *runner) nextBatches(ctx context.Context) (through int64, err error) {
	for i, m := range r.members {
		if m.batch, err = m.queue.Next(ctx, r.size.limit, time.Now()); err != nil {
			return 0, err
		}
		if i == 0 || m.batch.End.Seq < through {
			through = m.batch.End.Seq
		}
	}
	for _, m := range r.members {
		m.batch = m.batch.Through(through)
	}
	return through, nil
}

func (r *runner) largestBatch() (size int) {
	for _, m := range r.members {
		size = max(size, len(m.batch.Messages))
	}
	return size
}

func (r *runner) succeeded(ctx context.Context, caughtUp bool) {
	now := time.Now()
	r.retries = 0
	r.size.accepted(r.largestBatch())
	for _, m := range r.members {
		if len(m.batch.Messages) > 0 {
			m.lastSent.Store(&now)
		}
		r.setCondition(ctx, m, queue.Condition{State: queue.Online, Since: now})
		m.trackDrain(ctx, caughtUp, now)
		m.batch = queue.Batch{}
	}
}

// failed records an attempt's failures, and says when to try again.
func (r *runner) failed(ctx context.Context, archiveErr error, began time.Time) time.Time {
	r.link.close()
	now := time.Now()
	next := began.Add(r.timing.backOff(r.retries))
	onlySplits := true
	for _, m := range r.members {
		failure := failureOf(m, archiveErr)
		if failure == nil {
			r.setCondition(ctx, m, queue.Condition{State: queue.Online, Since: now})
			continue
		}
		m.failures.Add(1)
		if failure.Remedy == send.Split || failure.Remedy == send.Shrink {
			r.size.refused(r.largestBatch())
		}
		if condition, split := m.conditionAfter(failure, r.largestBatch(), now); !split {
			onlySplits = false
			m.drain.Store(nil)
			r.setCondition(ctx, m, condition)
		}
		next = notBefore(next, now.Add(failure.Fault.RetryAfter), began)
	}
	if onlySplits {
		return now
	}
	r.retries++
	return next
}

func failureOf(m *member, archiveErr error) *send.Failure {
	switch {
	case m.err != nil:
		return send.Explain(m.err)
	case archiveErr != nil:
		return send.Fail(send.Retry, codeArchive, archiveErr.Error(), "Check the appliance's disk with shelfd doctor.")
	}
	return nil
}

// setCondition logs a change of state or cause, and not its repeats.
func (r *runner) setCondition(ctx context.Context, m *member, next queue.Condition) {
	was := m.queue.Condition()
	switch err := m.queue.SetCondition(ctx, next); {
	case err != nil:
		r.noteUpkeep(ctx, err)
	case next.Failure == nil && was.State != next.State:
		r.log.Info("destination is online", "destination", m.Name)
	case next.Failure != nil && (was.State != next.State || was.Failure == nil || was.Failure.Code != next.Failure.Code):
		r.log.Warn("destination is "+string(next.State), "destination", m.Name, "cause", next.Failure.Message, "mend", next.Failure.Fix)
	}
}

// wait sleeps until a time, or until woken, and does the upkeep meanwhile.
func (r *runner) wait(ctx context.Context, until time.Time, woken <-chan struct{}) {
	for left := time.Until(until); left > 0; left = time.Until(until) {
		select {
		case <-ctx.Done():
			return
		case <-woken:
			return
		case <-time.After(min(left, r.timing.upkeep)):
			r.keepUp(ctx)
		}
	}
}
