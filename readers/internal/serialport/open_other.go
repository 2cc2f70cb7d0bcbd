//go:build !linux && !windows

package serialport

import (
	"errors"
	"runtime"
)

// tarm/serial needs cgo on these systems.
var errUnsupported = errors.New("serial readers work on Linux and Windows, not on " + runtime.GOOS)

type claim struct{}

func take(string) (*claim, error)      { return nil, errUnsupported }
func (*claim) open(Line) (Port, error) { return nil, errUnsupported }
func (*claim) restore()                {}
func (*claim) release()                {}
