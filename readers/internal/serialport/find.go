package serialport

import (
	"os"
	"path/filepath"
	"slices"
)

// Find returns the paths that match the patterns, one for each port, in order.
func Find(patterns []string) []string {
	var paths, targets []string
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(pattern) // a bad pattern matches nothing
		for _, path := range matches {
			if target, err := filepath.EvalSymlinks(path); err == nil && !slices.Contains(targets, target) {
				paths = append(paths, path)
				targets = append(targets, target)
			}
		}
	}
	return paths
}

// Same tells whether two paths lead to one port now.
func Same(a, b string) bool {
	first, err := os.Stat(a)
	if err != nil {
		return false
	}
	second, err := os.Stat(b)
	return err == nil && os.SameFile(first, second)
}

// Stable returns the name that udev gives the port after its USB socket, or
// path if there is none. The socket comes before the adapter's id, because the
// cheap adapters all have the same id.
func Stable(path string) string {
	for _, kind := range []string{"by-path", "by-id"} {
		if alias := alias(path, kind); alias != "" {
			return alias
		}
	}
	return path
}

// Adapter returns the name of the port's USB adapter, if udev knows it.
func Adapter(path string) string {
	if alias := alias(path, "by-id"); alias != "" {
		return filepath.Base(alias)
	}
	return ""
}

// alias looks in the directory serial beside the port, as /dev/serial is beside /dev/ttyUSB0.
func alias(path, kind string) string {
	return AliasIn(filepath.Join(filepath.Dir(path), "serial", kind), path)
}

// AliasIn returns the link in dir that leads to the same device as path, or "".
func AliasIn(dir, path string) string {
	entries, _ := os.ReadDir(dir) // absent without udev
	for _, entry := range entries {
		if alias := filepath.Join(dir, entry.Name()); Same(alias, path) {
			return alias
		}
	}
	return ""
}
