package forward

import (
	"math/rand/v2"
	"time"

	"shelfd/internal/forward/queue"
)

// maxRetryGap bounds the time between the starts of two tries, whatever Retry-After asks.
const maxRetryGap = 29 * time.Second

// backOff is the pause after so many failures in a row. The jitter keeps a chain's stores from returning together.
func (t timing) backOff(retries int) time.Duration {
	pause := min(t.firstRetry<<min(retries, 20), t.lastRetry)
	return pause/2 + rand.N(pause/2+1)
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
		b.limit, b.streak = min(b.limit, max(1, size/2)), 0
	}
}

func (b *batchSize) accepted(size int) {
	if size < b.limit {
		return
	}
	if b.streak++; b.streak == streakToGrow {
		b.limit, b.streak = min(2*b.limit, queue.MaxBatch), 0
	}
}
