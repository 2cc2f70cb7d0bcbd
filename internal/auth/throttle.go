package auth

import (
	"maps"
	"math"
	"time"

	"shelfd/internal/fault"

	"golang.org/x/time/rate"
)

// maxThrottled bounds the addresses or names whose failures are remembered.
const maxThrottled = 4096

// throttle allows each key a burst of failures, then one at each interval. Its user locks it.
type throttle struct {
	burst    int
	every    time.Duration
	limiters map[string]*rate.Limiter
}

func newThrottle(burst int, every time.Duration) *throttle {
	return &throttle{burst, every, map[string]*rate.Limiter{}}
}

// wait is the time until the key may try again.
func (t *throttle) wait(now time.Time, key string) time.Duration {
	if limiter := t.limiters[key]; limiter != nil {
		return time.Duration(max(1-limiter.TokensAt(now), 0) * float64(t.every))
	}
	if len(t.limiters) >= maxThrottled {
		maps.DeleteFunc(t.limiters, func(_ string, l *rate.Limiter) bool { return l.TokensAt(now) >= float64(t.burst) })
	}
	if len(t.limiters) >= maxThrottled {
		return t.every
	}
	return 0
}

func (t *throttle) fail(now time.Time, key string) {
	if t.limiters[key] == nil {
		t.limiters[key] = rate.NewLimiter(rate.Every(t.every), t.burst)
	}
	t.limiters[key].AllowN(now, 1)
}

func tooManyTries(wait time.Duration) error {
	seconds := int(math.Ceil(wait.Seconds()))
	err := fault.New(fault.TooMany, "too_many_tries", "there were too many tries").WithFix("wait %d s and try again", seconds)
	err.RetryAfter = time.Duration(seconds) * time.Second
	return err
}
