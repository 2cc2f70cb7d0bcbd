//go:build !faultpoints

package faultpoint

// Reach does nothing in a release build.
func Reach(Point) {}
