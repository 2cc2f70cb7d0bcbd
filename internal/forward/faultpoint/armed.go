//go:build faultpoints

package faultpoint

import (
	"os"
	"path/filepath"
	"time"
)

// Reach waits at the point if a test has armed it.
func Reach(point Point) {
	dir := os.Getenv(DirVariable)
	if dir == "" {
		return
	}
	armed := filepath.Join(dir, string(point))
	reached := armed + ReachedSuffix
	for err := os.Rename(armed, reached); err == nil; _, err = os.Stat(reached) {
		time.Sleep(5 * time.Millisecond)
	}
}
