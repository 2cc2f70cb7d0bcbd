package lookup

import (
	"time"

	"github.com/cenkalti/backoff/v5"

	"shelfd/internal/fault"
)

const (
	failuresToOpen = 5
	firstPause     = time.Second
	longestPause   = 15 * time.Second
)

// breaker keeps events from waiting for a source that keeps failing. Once
// open, it lets one trial call through after each pause.
type breaker struct {
	failures int
	failure  *fault.Error
	pauses   backoff.ExponentialBackOff
	retryAt  time.Time
	trying   bool
}

func (b *breaker) open() bool { return b.failures >= failuresToOpen }

func (b *breaker) refuses(now time.Time) bool {
	return b.open() && (b.trying || now.Before(b.retryAt))
}

// admit reports whether a call may start. If so, fail or succeed must follow.
func (b *breaker) admit(now time.Time) bool {
	if b.refuses(now) {
		return false
	}
	b.trying = b.open()
	return true
}

// fail reports whether this failure opened the breaker.
func (b *breaker) fail(now time.Time, failure *fault.Error) bool {
	b.failures++
	b.failure = failure
	opened := b.failures == failuresToOpen
	if opened {
		b.pauses = backoff.ExponentialBackOff{InitialInterval: firstPause, MaxInterval: longestPause, Multiplier: 2}
	}
	if opened || b.trying {
		b.retryAt = now.Add(b.pauses.NextBackOff())
		b.trying = false
	}
	return opened
}

// succeed reports whether this success closed the breaker.
func (b *breaker) succeed() bool {
	wasOpen := b.open()
	*b = breaker{}
	return wasOpen
}
