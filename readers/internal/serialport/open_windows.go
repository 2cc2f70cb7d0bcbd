package serialport

import (
	"errors"
	"io/fs"
	"strings"
)

// claim holds nothing, because Windows lets only one program open a port.
type claim struct{ name string }

func take(path string) (*claim, error) {
	name := strings.TrimPrefix(path, "/")
	if !strings.HasPrefix(strings.ToUpper(name), "COM") {
		return nil, errNotSerial
	}
	return &claim{name}, nil
}

func (c *claim) open(line Line) (Port, error) {
	port, err := openTarm(c.name, line)
	switch {
	case errors.Is(err, fs.ErrPermission): // Windows' word for a port that is open elsewhere
		return nil, errLocked
	case err != nil:
		return nil, err
	}
	return port, nil
}

func (*claim) restore() {}
func (*claim) release() {}
