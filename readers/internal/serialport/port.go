// Package serialport opens and finds serial ports, and says in plain words why one cannot be used.
package serialport

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"
	"time"

	"shelfd/readers/internal/device"
)

// ReadTimeout is how long Read waits for a byte. The driver has no shorter step.
const ReadTimeout = 100 * time.Millisecond

// The codes of a port's faults.
const (
	CodeMissing      = "port_missing"
	CodeBusy         = "port_busy"
	CodeNoPermission = "no_permission"
	CodeUnusable     = "port_unusable"
)

var (
	errLocked    = errors.New("the port is locked")
	errNotSerial = errors.New("it is not a serial port")
)

// Line is a port's speed and its format, such as "8N1".
type Line struct {
	Baud   int
	Format string
}

func (l Line) String() string { return fmt.Sprintf("%d baud %s", l.Baud, l.Format) }

// Port is an open serial port. One goroutine uses and closes it, because Close does not end a Read.
type Port interface {
	// Read returns 0 and no error after ReadTimeout of quiet. An error means that the port is gone.
	Read(buffer []byte) (int, error)
	Write(data []byte) (int, error)
	Close() error
}

// Open takes the port for the caller alone, and drops the bytes that were waiting in it.
// Its error, like all in this package, is a *device.Fault.
func Open(path string, line Line) (Port, error) {
	loan, err := Borrow(path)
	if err != nil {
		return nil, err
	}
	port, err := loan.Open(line)
	if err != nil {
		loan.claim.release()
		return nil, err
	}
	return ownedPort{port, loan.claim}, nil
}

type ownedPort struct {
	Port
	claim *claim
}

func (p ownedPort) Close() error {
	defer p.claim.release()
	return p.Port.Close()
}

// Loan holds a port that may be someone else's device while several lines are tried on it.
type Loan struct {
	path  string
	claim *claim
}

// Borrow locks the port and changes nothing in it.
func Borrow(path string) (*Loan, error) {
	claim, err := take(path)
	if err != nil {
		return nil, explain(path, err)
	}
	return &Loan{path: path, claim: claim}, nil
}

// Open sets the line. Close the port before opening another or returning the loan.
func (l *Loan) Open(line Line) (Port, error) {
	port, err := l.claim.open(line)
	if err != nil {
		return nil, explain(l.path, err)
	}
	return port, nil
}

// Return gives the port back with the settings that it had.
func (l *Loan) Return() {
	l.claim.restore()
	l.claim.release()
}

func explain(path string, err error) *device.Fault {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENXIO), errors.Is(err, syscall.ENODEV):
		return Missing(path)
	case errors.Is(err, errLocked), errors.Is(err, syscall.EBUSY):
		return &device.Fault{
			Code:    CodeBusy,
			Message: fmt.Sprintf("The port %s is busy: another program or reader is using it.", path),
			Mend: "Close the other program, such as a serial terminal, ModemManager or a second shelfd, or " +
				"give each reader its own port.",
		}
	case errors.Is(err, fs.ErrPermission):
		return &device.Fault{
			Code:    CodeNoPermission,
			Message: fmt.Sprintf("shelfd has no permission to use the port %s.", path),
			Mend:    "Add shelfd's user to the dialout group (sudo usermod -aG dialout USER), then restart shelfd.",
		}
	}
	return &device.Fault{
		Code:    CodeUnusable,
		Message: fmt.Sprintf("%s cannot be used: %v.", path, err),
		Mend:    "Check the reader's address. `shelfd probe` lists the serial ports.",
	}
}

// Missing is the fault of a port that is not there.
func Missing(path string) *device.Fault {
	return &device.Fault{
		Code:    CodeMissing,
		Message: fmt.Sprintf("The port %s is missing.", path),
		Mend: "Plug the reader into the USB socket it had before. If the port vanishes just after plugging " +
			"in, the braille service brltty has probably taken it: sudo apt remove brltty.",
	}
}
