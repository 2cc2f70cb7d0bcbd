//go:build unix

package disk

import "golang.org/x/sys/unix"

// Measure gives the space of the file system that holds dir.
func Measure(dir string) (Space, error) {
	var system unix.Statfs_t
	if err := unix.Statfs(dir, &system); err != nil {
		return Space{}, err
	}
	block := uint64(system.Bsize)
	return Space{TotalBytes: int64(system.Blocks * block), FreeBytes: int64(system.Bavail * block)}, nil
}
