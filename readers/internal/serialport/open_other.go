//go:build !linux && !windows

package serialport

import (
	"fmt"
	"runtime"
)

// tarm/serial needs cgo on these systems.
func open(string, Line) (Port, error) {
	return nil, fmt.Errorf("serial readers work on Linux and Windows, not on %s", runtime.GOOS)
}
