//go:build !linux

package maintenance

// clockSynchronized is not known on desktop systems.
func clockSynchronized() bool { return false }
