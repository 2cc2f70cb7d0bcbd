package forward

import (
	"context"
	"errors"
	"time"

	"shelfd/internal/forward/queue"
)

// keepUp holds the backlog to its limit and stores progress, when either is due. It writes nothing while idle.
func (r *runner) keepUp(ctx context.Context) {
	now := time.Now()
	// The limit is checked before every retry, so that what a returning destination gets does not hang on a timer.
	if now.Sub(r.keptUp) < r.timing.upkeep && r.retries == 0 {
		return
	}
	r.keptUp = now
	err := r.limitBacklog(ctx, now)
	if now.Sub(r.checkpointed) >= r.timing.checkpoint {
		r.checkpointed = now
		for _, m := range r.members {
			err = errors.Join(err, m.queue.Checkpoint(ctx))
		}
		err = errors.Join(err, r.coordinator.Tidy(ctx))
	}
	r.noteUpkeep(ctx, err)
}

// limitBacklog drops the same events at every member, so that a group stays together.
func (r *runner) limitBacklog(ctx context.Context, now time.Time) error {
	var through int64
	for _, m := range r.members {
		overflow, err := m.queue.Overflow(ctx)
		if err != nil {
			return err
		}
		through = max(through, overflow)
		if err := r.warn(ctx, m); err != nil {
			return err
		}
	}
	if through == 0 {
		r.overSince = time.Time{}
		return nil
	}
	if r.overSince.IsZero() {
		r.overSince = now
	}
	if !anyIn(r.members, queue.Offline, queue.Blocked) && now.Sub(r.overSince) < r.timing.grace {
		return nil // a burst that the destination is busy taking
	}
	for _, m := range r.members {
		if err := m.queue.DropThrough(ctx, through, now); err != nil {
			return err
		}
	}
	return nil
}

func (r *runner) warn(ctx context.Context, m *member) error {
	totals, err := m.queue.Totals(ctx)
	if warning := backlogWarning(totals.Fresh, m.BacklogLimit()); warning == nil {
		m.warned = ""
	} else if warning.Code != m.warned {
		m.warned = warning.Code
		r.log.Warn("destination is far behind", "destination", m.Name, "cause", warning.Message, "mend", warning.Fix)
	}
	return err
}

// noteUpkeep logs the first of a run of failures.
func (r *runner) noteUpkeep(ctx context.Context, err error) {
	if err != nil && !r.upkeepFailed && ctx.Err() == nil {
		r.log.Error("cannot keep a destination's queue", "destination", r.members[0].Name, "error", err)
	}
	r.upkeepFailed = err != nil
}

func (r *runner) finish(ctx context.Context) {
	r.link.close()
	err := r.coordinator.Tidy(ctx)
	for _, m := range r.members {
		m.drain.Store(nil)
		err = errors.Join(err, m.queue.Close(ctx))
	}
	r.noteUpkeep(ctx, err)
}
