package serialport

import (
	"io/fs"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEachCauseHasItsOwnMend(t *testing.T) {
	for cause, fix := range map[error]string{
		syscall.ENOENT: "brltty",
		syscall.ENODEV: "Plug the reader",
		syscall.EBUSY:  "Close the other program",
		syscall.EACCES: "dialout",
		syscall.ENOTTY: "Check the reader's address",
	} {
		fault := explain("/dev/ttyUSB0", &fs.PathError{Op: "open", Path: "/dev/ttyUSB0", Err: cause})
		require.Contains(t, fault.Message, "/dev/ttyUSB0")
		require.Contains(t, fault.Mend, fix)
	}
}
