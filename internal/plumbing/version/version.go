// Package version names this build.
package version

import "runtime/debug"

// release is set by the linker when a package is built.
var release string

// String is the release, or what the Go toolchain recorded of the source.
func String() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok && build.Main.Version != "" && build.Main.Version != "(devel)" {
		return build.Main.Version
	}
	return "devel"
}
