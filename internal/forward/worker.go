package forward

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/forward/queue"
	"shelfd/internal/forward/send"
	"shelfd/internal/forward/spill"
)

const codeArchive = "archive_failed"

// worker delivers to one group, a batch at a time.
type worker struct {
	*Service
	destinations []*destination
	transport    transport
	size         batchSize
	backOff      *backoff.ExponentialBackOff
	// retrying is set from a failure until the next success.
	retrying bool

	lastHousekeeping, lastCheckpoint time.Time
	// overSince is when the backlog passed its limit, or zero while it fits.
	overSince      time.Time
	archiveFailing bool
}

func newWorker(s *Service, destinations []*destination) *worker {
	return &worker{
		Service: s, destinations: destinations, transport: newTransport(s, destinations),
		size: newBatchSize(), backOff: s.timing.newBackOff(), lastCheckpoint: time.Now(),
	}
}

func (w *worker) run(ctx context.Context) {
	defer w.finish(context.WithoutCancel(ctx))
	for ctx.Err() == nil {
		w.keepHouse(ctx)
		if anyIn(w.destinations, queue.Blocked) {
			w.stayBlocked(ctx)
		} else {
			w.deliverNext(ctx)
		}
	}
}

func (w *worker) stayBlocked(ctx context.Context) {
	began := time.Now()
	bounded, cancel := context.WithTimeout(ctx, w.timing.attempt)
	w.transport.whileBlocked(bounded)
	cancel()
	w.wait(ctx, began.Add(w.timing.probe), nil)
}

// deliverNext makes one attempt, and waits until the next is due.
func (w *worker) deliverNext(ctx context.Context) {
	began := time.Now()
	head := w.store.Head()
	through, err := w.attempt(ctx)
	if ctx.Err() != nil {
		return
	}
	if err != nil || anyFailed(w.destinations) {
		retryAt := w.failed(ctx, err, began)
		w.wait(ctx, retryAt, nil)
		return
	}
	caughtUp := through >= head
	w.succeeded(ctx, caughtUp)
	nextLook := w.beat(ctx, began.Add(w.timing.probe))
	if caughtUp {
		w.wait(ctx, nextLook, w.store.Beyond(through))
		w.wait(ctx, began.Add(w.timing.linger), nil)
	}
}

// attempt sends one batch, which covers the log through a seq.
// A destination's failure goes in its own err; the one returned is the archive's.
func (w *worker) attempt(ctx context.Context) (through int64, err error) {
	ctx, cancel := context.WithTimeout(ctx, w.timing.attempt)
	defer cancel()
	for _, d := range w.destinations {
		d.batch = queue.Batch{}
		d.err = nil
	}
	w.transport.connect(ctx)
	if anyFailed(w.destinations) {
		return 0, nil
	}
	through, err = w.nextBatches(ctx)
	if err != nil {
		return 0, err
	}
	taken := true
	if w.largestBatch() > 0 {
		taken, err = w.transport.deliver(ctx)
	}
	if taken {
		for _, d := range w.destinations {
			d.queue.Accept(d.batch)
		}
	}
	return through, err
}

// nextBatches gives every destination its part of one stretch of the log, and returns the stretch's end.
func (w *worker) nextBatches(ctx context.Context) (through int64, err error) {
	for i, d := range w.destinations {
		if d.batch, err = d.queue.Next(ctx, w.size.limit, time.Now()); err != nil {
			return 0, err
		}
		if i == 0 || d.batch.End.Seq < through {
			through = d.batch.End.Seq
		}
	}
	for _, d := range w.destinations {
		d.batch = d.batch.Through(through)
	}
	return through, nil
}

func (w *worker) largestBatch() (size int) {
	for _, d := range w.destinations {
		size = max(size, len(d.batch.Messages))
	}
	return size
}

func (w *worker) succeeded(ctx context.Context, caughtUp bool) {
	now := time.Now()
	w.retrying = false
	w.backOff.Reset()
	w.size.accepted(w.largestBatch())
	for _, d := range w.destinations {
		if len(d.batch.Messages) > 0 {
			d.lastSent.Store(&now)
		}
		if w.hasAnswered(d) {
			w.setCondition(ctx, d, queue.Condition{State: queue.Online, Since: now})
		} else if d.queue.Condition().State != queue.Online {
			w.setCondition(ctx, d, queue.Untried(now))
		}
		d.trackDrain(ctx, caughtUp, now)
		d.batch = queue.Batch{}
	}
}

// hasAnswered says whether an attempt that did not fail proves anything. HTTP is only reached by a batch or a test.
func (w *worker) hasAnswered(d *destination) bool {
	passedTest := w.passedTest.CompareAndSwap(d.URL, config.URL(""))
	return passedTest || len(d.batch.Messages) > 0 || d.Type().Link != config.LinkHTTP
}

// failed records an attempt's failures, and says when to try again.
func (w *worker) failed(ctx context.Context, archiveErr error, began time.Time) time.Time {
	w.transport.close()
	now := time.Now()
	var retryAfter time.Duration
	onlySplits := true
	for _, d := range w.destinations {
		failure := failureOf(d, archiveErr)
		if failure == nil {
			w.setCondition(ctx, d, queue.Condition{State: queue.Online, Since: now})
			continue
		}
		d.failures.Add(1)
		if failure.Remedy == send.Split || failure.Remedy == send.Shrink {
			w.size.refused(w.largestBatch())
		}
		retryAfter = max(retryAfter, failure.Fault.RetryAfter)
		// The group's largest batch decides, so that all of it comes to the refused event together.
		if failure.Remedy == send.Split && w.largestBatch() > 1 {
			continue
		}
		onlySplits = false
		d.drain.Store(nil)
		w.setCondition(ctx, d, d.conditionAfter(failure, now))
	}
	if onlySplits {
		return now
	}
	w.retrying = true
	return notBefore(began.Add(w.backOff.NextBackOff()), now.Add(retryAfter), began)
}

func failureOf(d *destination, archiveErr error) *send.Failure {
	switch {
	case d.err != nil:
		return send.Explain(d.err)
	case fault.HasCode(archiveErr, spill.CodeUnreadable):
		waiting, _ := errors.AsType[*fault.Error](archiveErr)
		return &send.Failure{Remedy: send.Retry, Fault: waiting}
	case archiveErr != nil:
		return send.Fail(send.Retry, codeArchive, archiveErr.Error(), "Check the appliance's disk with shelfd doctor.")
	}
	return nil
}

// setCondition logs a change of state or cause, and not its repeats.
func (w *worker) setCondition(ctx context.Context, d *destination, next queue.Condition) {
	was := d.queue.Condition()
	switch err := d.queue.SetCondition(ctx, next); {
	case err != nil:
		w.noteArchiveError(ctx, err)
	case next.Failure == nil && !next.Untried && was.State != next.State:
		w.log.Info("destination is online", "destination", d.Name)
	case next.Failure != nil && (was.State != next.State || was.Failure == nil || was.Failure.Code != next.Failure.Code):
		w.log.Warn("destination is "+string(next.State), "destination", d.Name,
			"cause", next.Failure.Message, "mend", next.Failure.Fix)
	}
}

// wait sleeps until a time, or until woken, and does the housekeeping meanwhile.
func (w *worker) wait(ctx context.Context, until time.Time, woken <-chan struct{}) {
	for left := time.Until(until); left > 0; left = time.Until(until) {
		select {
		case <-ctx.Done():
			return
		case <-woken:
			return
		case <-time.After(min(left, w.timing.housekeeping)):
			w.keepHouse(ctx)
		}
	}
}
