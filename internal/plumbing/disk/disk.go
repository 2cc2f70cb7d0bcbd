// Package disk measures a file system, and replaces files on it safely.
package disk

import (
	"errors"
	"os"
	"slices"
	"time"
)

// Space is a file system's size, and the part of it that this user can still fill.
type Space struct {
	TotalBytes int64 `json:"total_bytes"`
	FreeBytes  int64 `json:"free_bytes"`
}

// FlushTime is the median time to put one page on disk.
func FlushTime(dir string) (median time.Duration, err error) {
	const tries, pageBytes = 15, 4096
	file, err := os.CreateTemp(dir, "flush-")
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close(), os.Remove(file.Name())) }()
	times := make([]time.Duration, tries)
	page := make([]byte, pageBytes)
	for i := range times {
		began := time.Now()
		if _, err := file.Write(page); err != nil {
			return 0, err
		}
		if err := file.Sync(); err != nil {
			return 0, err
		}
		times[i] = time.Since(began)
	}
	slices.Sort(times)
	return times[tries/2], nil
}
