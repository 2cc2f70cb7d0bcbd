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

// claim is a second descriptor on the port, because tarm/serial hides its own
// and neither locks nor tells a hang-up from a timeout.
type claim struct {
	path, target string
	side         int
	before       *unix.Termios
}

type watchedPort struct {
	*serial.Port
	*claim
}

func take(path string) (*claim, error) {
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
	c := &claim{path: path, target: target, side: side}
	// Terminal programs mark a port exclusive, which keeps out everyone but root.
	exclusive, _ := unix.IoctlGetUint32(side, unix.TIOCGEXCL)
	if exclusive != 0 || unix.Flock(side, unix.LOCK_EX|unix.LOCK_NB) != nil {
		err = errLocked
	} else {
		c.before, err = unix.IoctlGetTermios(side, unix.TCGETS)
	}
	if err != nil {
		unix.Close(side)
		return nil, err
	}
	return c, nil
}

func (c *claim) open(line Line) (Port, error) {
	port, err := openTarm(c.target, line)
	if err != nil {
		return nil, err
	}
	return watchedPort{port, c}, nil
}

func (c *claim) restore() {
	_ = unix.IoctlSetTermios(c.side, unix.TCSETS, c.before) // fails only on a port that is gone
}

func (c *claim) release() {
	// A child process between fork and exec shares the descriptor, so closing alone may not unlock.
	_ = unix.Flock(c.side, unix.LOCK_UN)
	unix.Close(c.side)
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

func (p watchedPort) Read(buffer []byte) (int, error) {
	n, err := p.Port.Read(buffer)
	switch {
	case err == nil:
		return n, nil
	case errors.Is(err, io.EOF) && !p.hungUp():
		return 0, nil
	}
	return 0, Missing(p.path)
}

func (p watchedPort) Write(data []byte) (int, error) {
	n, err := p.Port.Write(data)
	if err != nil {
		return n, Missing(p.path)
	}
	return n, nil
}

// hungUp matters because a dead port gives the same EOF as a timeout, but at once and for ever.
func (p watchedPort) hungUp() bool {
	watch := []unix.PollFd{{Fd: int32(p.side)}}
	if ready, err := unix.Poll(watch, 0); err == nil && ready > 0 {
		return true
	}
	_, err := p.Port.Write(nil)
	return err != nil
}
