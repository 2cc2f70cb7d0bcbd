package forward

import (
	"time"

	"github.com/cenkalti/backoff/v5"

	"shelfd/internal/forward/queue"
)

// maxRetryGap bounds the time between the starts of two tries, whatever Retry-After asks.
const maxRetryGap = 29 * time.Second

// timing is a worker's pace.
type timing struct {
	// attempt bounds one try, so that tries stay within maxRetryGap of each other.
	attempt time.Duration
	// linger is the least time between batches that are not full.
	linger time.Duration
	// probe is how often an idle connection is checked.
	probe time.Duration
	// housekeeping is how often the backlog is held to its limit, and checkpoint how often progress is stored.
	housekeeping, checkpoint time.Duration
	// grace is how long a destination that is online may stay over its limit.
	grace time.Duration
	// firstRetry doubles up to lastRetry, each give or take a quarter.
	firstRetry, lastRetry time.Duration
}

func defaultTiming() timing {
	return timing{
		attempt: 25 * time.Second, linger: 100 * time.Millisecond, probe: 20 * time.Second,
		housekeeping: time.Second, checkpoint: 5 * time.Second, grace: 10 * time.Second,
		firstRetry: 250 * time.Millisecond, lastRetry: 16 * time.Second,
	}
}

// newBackOff gives the pauses between failed tries. The jitter keeps a chain's stores from returning together.
func (t timing) newBackOff() *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{
		InitialInterval: t.firstRetry, MaxInterval: t.lastRetry, Multiplier: 2, RandomizationFactor: 0.25,
	}
}

// notBefore puts off a planned try to the time that the destination asked for, as far as maxRetryGap allows.
func notBefore(planned, asked, began time.Time) time.Time {
	return began.Add(min(max(planned.Sub(began), asked.Sub(began)), maxRetryGap))
}

// batchSize finds the largest batch that a destination takes.
type batchSize struct {
	limit int
	// streak counts the full batches accepted at this limit.
	streak int
}

const streakToGrow = 8

func newBatchSize() batchSize { return batchSize{limit: queue.MaxBatch} }

func (b *batchSize) refused(size int) {
	if size > 0 {
		b.limit = min(b.limit, max(1, size/2))
		b.streak = 0
	}
}

func (b *batchSize) accepted(size int) {
	if size < b.limit {
		return
	}
	b.streak++
	if b.streak == streakToGrow {
		b.limit = min(2*b.limit, queue.MaxBatch)
		b.streak = 0
	}
}
