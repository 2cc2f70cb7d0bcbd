//go:build !linux

package keyboard

import (
	"errors"
	"os"
)

func grab(string) (*os.File, error) { return nil, errors.New("readers that type work only on Linux") }
