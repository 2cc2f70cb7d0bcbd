//go:build !linux

package upkeep

// clockSynchronized is not known on desktop systems.
func clockSynchronized() bool { return false }
