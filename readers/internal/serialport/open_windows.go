package serialport

import (
	"errors"
	"io/fs"
	"strings"
)

func open(path string, line Line) (Port, error) {
	name := strings.TrimPrefix(path, "/")
	if !strings.HasPrefix(strings.ToUpper(name), "COM") {
		return nil, errNotSerial
	}
	port, err := openTarm(name, line)
	switch {
	case errors.Is(err, fs.ErrPermission): // Windows' word for a port that is open elsewhere
		return nil, errLocked
	case err != nil:
		return nil, err
	}
	return port, nil
}
