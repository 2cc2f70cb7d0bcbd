package maintenance

import (
	"os"

	"golang.org/x/sys/unix"
)

func clockSynchronized() bool {
	if _, err := os.Stat("/run/systemd/timesync/synchronized"); err == nil {
		return true
	}
	state, err := unix.Adjtimex(&unix.Timex{})
	return err == nil && state != unix.TIME_ERROR
}
