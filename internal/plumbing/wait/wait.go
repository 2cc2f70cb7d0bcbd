// Package wait sleeps without outlasting a context.
package wait

import (
	"context"
	"time"
)

// For waits for a length of time, and reports false if ctx ended first.
func For(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
