package keyboard

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

const (
	// An evdev node has the input major, and a minor above those of joysticks and mice.
	inputMajor      = 13
	firstEventMinor = 64
	// eviocgrab is _IOW('E', 0x90, int).
	eviocgrab = 0x40044590
)

// grab opens a device so that its keys reach nothing else, such as the kiosk or a login prompt.
// It also takes a named pipe that carries the same events.
func grab(path string) (*os.File, error) {
	// The type is checked first, because merely opening some other devices, such as a watchdog, sets them off.
	var node unix.Stat_t
	if err := unix.Stat(path, &node); err != nil {
		return nil, err
	}
	isPipe := node.Mode&unix.S_IFMT == unix.S_IFIFO
	isEvdev := node.Mode&unix.S_IFMT == unix.S_IFCHR && unix.Major(node.Rdev) == inputMajor && unix.Minor(node.Rdev) >= firstEventMinor
	if !isPipe && !isEvdev {
		return nil, errors.New("it is not an input event device")
	}
	access := unix.O_RDONLY
	if isPipe {
		access = unix.O_RDWR // or it would end whenever it has no writer
	}
	fd, err := unix.Open(path, access|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	if isPipe {
		err = unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB)
	} else {
		err = unix.IoctlSetInt(fd, eviocgrab, 1)
	}
	if errors.Is(err, unix.EBUSY) || errors.Is(err, unix.EWOULDBLOCK) {
		err = errBusy
	}
	if err != nil {
		unix.Close(fd)
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}
