//go:build !linux

package sim

import (
	"errors"
	"time"
)

type terminal struct{}

func openTerminal(string) (*terminal, error) { return nil, errors.ErrUnsupported }
func (*terminal) read(time.Duration) []byte  { return nil }
func (*terminal) write([]byte)               {}
func (*terminal) runsAt(int) bool            { return false }
func (*terminal) close()                     {}
