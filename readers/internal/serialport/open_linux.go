package serialport

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/tarm/serial"
	"golang.org/x/sys/unix"
)

// lockedPort adds what tarm/serial lacks: a lock, and telling a hang-up from a timeout.
type lockedPort struct {
	*serial.Port
	path string
	// side is a second descriptor, because the library hides its own.
	side int
}

func open(path string, line Line) (Port, error) {
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	if err := checkSerial(target); err != nil {
		return nil, err
	}
	side, err := unix.Open(target, unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	// Lock first: opening sets the speed, which would break the port's present user.
	if unix.Flock(side, unix.LOCK_EX|unix.LOCK_NB) != nil {
		unix.Close(side)
		return nil, errLocked
	}
	port, err := openTarm(target, line)
	if err != nil {
		unix.Close(side)
		return nil, err
	}
	return &lockedPort{Port: port, path: path, side: side}, nil
}

// checkSerial goes by type and name, because merely opening some other devices, such as a watchdog, sets them off.
func checkSerial(target string) error {
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	name := filepath.Base(target)
	for _, prefix := range []string{"tty", "serial", "rfcomm"} {
		if info.Mode()&os.ModeCharDevice != 0 && (strings.HasPrefix(name, prefix) || strings.HasPrefix(target, "/dev/pts/")) {
			return nil
		}
	}
	return errNotSerial
}

func (p *lockedPort) Read(buffer []byte) (int, error) {
	n, err := p.Port.Read(buffer)
	switch {
	case err == nil:
		return n, nil
	case errors.Is(err, io.EOF) && !p.hungUp():
		return 0, nil
	}
	return 0, Missing(p.path)
}

func (p *lockedPort) Write(data []byte) (int, error) {
	n, err := p.Port.Write(data)
	if err != nil {
		return n, Missing(p.path)
	}
	return n, nil
}

// hungUp matters because a dead port gives the same EOF as a timeout, but at once and for ever.
func (p *lockedPort) hungUp() bool {
	watch := []unix.PollFd{{Fd: int32(p.side)}}
	if ready, err := unix.Poll(watch, 0); err == nil && ready > 0 {
		return true
	}
	_, err := p.Port.Write(nil)
	return err != nil
}

func (p *lockedPort) Close() error {
	// A child process between fork and exec shares the descriptor, so closing alone may not unlock.
	return errors.Join(p.Port.Close(), unix.Flock(p.side, unix.LOCK_UN), unix.Close(p.side))
}
