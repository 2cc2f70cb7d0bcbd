package device

import (
	"context"
	"math/rand/v2"
	"time"
)

const (
	firstRetry = 250 * time.Millisecond
	// An installer who has just mended a cable is watching, so retries stay close.
	slowestRetry = 5 * time.Second
)

// Backoff spaces out retries. Its zero value is ready.
type Backoff struct{ pause time.Duration }

// Next returns how long to wait now, with jitter so that readers do not retry in step.
func (b *Backoff) Next() time.Duration {
	b.pause = min(max(2*b.pause, firstRetry), slowestRetry)
	return b.pause - rand.N(b.pause/4)
}

// Reset returns to quick retries.
func (b *Backoff) Reset() { b.pause = 0 }

// Sleep waits, and returns false if ctx ended first.
func Sleep(ctx context.Context, pause time.Duration) bool {
	timer := time.NewTimer(pause)
	defer timer.Stop()
	select {
	case <-timer.C:
		return true
	case <-ctx.Done():
		return false
	}
}
