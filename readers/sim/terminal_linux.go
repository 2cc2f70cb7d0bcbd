package sim

import (
	"errors"
	"os"
	"time"

	"github.com/creack/pty"
	"golang.org/x/sys/unix"
)

// terminal is the device's end of a pseudo-terminal, with a link to the host's end.
type terminal struct {
	// hostEnd stays open so that the device does not see a hang-up between two connections.
	deviceEnd, hostEnd *os.File
	fd                 int
	link               string
}

func openTerminal(link string) (*terminal, error) {
	deviceEnd, hostEnd, err := pty.Open()
	if err != nil {
		return nil, err
	}
	t := &terminal{deviceEnd: deviceEnd, hostEnd: hostEnd, fd: int(deviceEnd.Fd()), link: link}
	raw := unix.Termios{Cflag: unix.CS8 | unix.CREAD | unix.CLOCAL | unix.B300}
	if err = errors.Join(unix.IoctlSetTermios(t.fd, unix.TCSETS, &raw), unix.SetNonblock(t.fd, true)); err == nil {
		err = os.Symlink(hostEnd.Name(), link)
	}
	if err != nil {
		return nil, errors.Join(err, deviceEnd.Close(), hostEnd.Close())
	}
	return t, nil
}

func (t *terminal) read(within time.Duration) []byte {
	watch := []unix.PollFd{{Fd: int32(t.fd), Events: unix.POLLIN}}
	if ready, _ := unix.Poll(watch, int(max(within.Milliseconds(), 0))+1); ready <= 0 {
		return nil
	}
	buffer := make([]byte, 512)
	n, _ := unix.Read(t.fd, buffer)
	return buffer[:max(n, 0)]
}

// write loses what nobody reads, as a UART does.
func (t *terminal) write(data []byte) {
	if len(data) > 0 {
		_, _ = unix.Write(t.fd, data)
	}
}

// runsAt tells whether the host has set this speed. A pseudo-terminal keeps the setting, though it ignores it.
func (t *terminal) runsAt(baud int) bool {
	codes := map[int]uint32{
		1200: unix.B1200, 2400: unix.B2400, 4800: unix.B4800, 9600: unix.B9600, 19200: unix.B19200,
		38400: unix.B38400, 57600: unix.B57600, 115200: unix.B115200, 230400: unix.B230400,
	}
	settings, err := unix.IoctlGetTermios(t.fd, unix.TCGETS)
	return err == nil && settings.Cflag&unix.CBAUD == codes[baud]
}

func (t *terminal) close() {
	os.Remove(t.link)
	t.deviceEnd.Close()
	t.hostEnd.Close()
}
