package forward

import (
	"context"
	"errors"
	"time"

	"shelfd/internal/forward/queue"
)

// keepHouse holds the backlog to its limit and stores progress, when either is due. It writes nothing while idle.
func (w *worker) keepHouse(ctx context.Context) {
	now := time.Now()
	// The limit is checked before every retry, so that what a returning destination gets does not hang on a timer.
	if now.Sub(w.lastHousekeeping) < w.timing.housekeeping && !w.retrying {
		return
	}
	w.lastHousekeeping = now
	err := w.limitBacklog(ctx, now)
	if now.Sub(w.lastCheckpoint) >= w.timing.checkpoint {
		w.lastCheckpoint = now
		for _, d := range w.destinations {
			err = errors.Join(err, d.queue.Checkpoint(ctx))
		}
		err = errors.Join(err, w.coordinator.Tidy(ctx))
	}
	w.noteArchiveError(ctx, err)
}

// limitBacklog drops the same events at every destination, so that a group stays together.
func (w *worker) limitBacklog(ctx context.Context, now time.Time) error {
	var through int64
	for _, d := range w.destinations {
		overflow, err := d.queue.Overflow(ctx)
		if err != nil {
			return err
		}
		through = max(through, overflow)
		if err := w.warn(ctx, d); err != nil {
			return err
		}
	}
	if through == 0 {
		w.overSince = time.Time{}
		return nil
	}
	if w.overSince.IsZero() {
		w.overSince = now
	}
	if !anyIn(w.destinations, queue.Offline, queue.Blocked) && now.Sub(w.overSince) < w.timing.grace {
		return nil // a burst that the destination is busy taking
	}
	for _, d := range w.destinations {
		if err := d.queue.DropThrough(ctx, through, now); err != nil {
			return err
		}
	}
	return nil
}

func (w *worker) warn(ctx context.Context, d *destination) error {
	totals, err := d.queue.Totals(ctx)
	if warning := backlogWarning(totals.Fresh, d.BacklogLimit()); warning == nil {
		d.warned = ""
	} else if warning.Code != d.warned {
		d.warned = warning.Code
		w.log.Warn("destination is far behind", "destination", d.Name, "cause", warning.Message, "mend", warning.Fix)
	}
	return err
}

// noteArchiveError logs the first of a run of failures.
func (w *worker) noteArchiveError(ctx context.Context, err error) {
	if err != nil && !w.archiveFailing && ctx.Err() == nil {
		w.log.Error("cannot keep a destination's queue", "destination", w.destinations[0].Name, "error", err)
	}
	w.archiveFailing = err != nil
}

func (w *worker) finish(ctx context.Context) {
	w.transport.close()
	err := w.coordinator.Tidy(ctx)
	for _, d := range w.destinations {
		d.drain.Store(nil)
		err = errors.Join(err, d.queue.Close(ctx))
	}
	w.noteArchiveError(ctx, err)
}
