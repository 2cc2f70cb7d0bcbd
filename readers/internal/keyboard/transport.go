package keyboard

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"time"

	"shelfd/events"
	"shelfd/internal/fault"
	"shelfd/readers/internal/device"
)

// The codes of a keyboard's faults.
const (
	codeMissing      = "keyboard_missing"
	codeBusy         = "keyboard_busy"
	codeNoPermission = "keyboard_no_permission"
	codeUnusable     = "keyboard_unusable"
)

// quietEnds ends a code from a device that sends no Enter. The slowest type a key every 100 ms.
const quietEnds = 500 * time.Millisecond

var errBusy = errors.New("another program has it")

// Path returns the device that an input:// URL names, or "".
func Path(url string) string {
	if path, ok := strings.CutPrefix(url, "input://"); ok && strings.HasPrefix(path, "/") {
		return path
	}
	return ""
}

// Transport checks a reader's settings and returns the way to reach it.
func Transport(spec device.Spec) (device.Transport, error) {
	path := Path(spec.URL)
	if path == "" {
		return nil, fault.InvalidField("url",
			`the profile %s is for a USB device that types: set url like "input:///dev/input/by-id/usb-NAME-event-kbd"`,
			spec.Profile.Name)
	}
	return func(ctx context.Context, session *device.Session) error {
		return explain(path, serve(ctx, session, path))
	}, nil
}

func serve(ctx context.Context, session *device.Session, path string) error {
	file, err := grab(path)
	if err != nil {
		return err
	}
	defer file.Close()
	defer context.AfterFunc(ctx, func() { _ = file.Close() })()
	session.Say(events.Read{Kind: events.ReadAlive})
	decoder := NewDecoder(session.Spec.Profile)
	var batch device.Batch
	buffer := make([]byte, 256*eventBytes)
	for {
		if err := file.SetReadDeadline(time.Now().Add(quietEnds)); err != nil {
			return err
		}
		n, err := file.Read(buffer)
		switch {
		case err == nil:
			session.Received("", buffer[:n])
			decoder.Decode(&batch, "", buffer[:n])
		case !errors.Is(err, os.ErrDeadlineExceeded):
			return err // half a code is dropped
		case !isAt(file, path):
			return fs.ErrNotExist
		default:
			decoder.End(&batch)
		}
		session.Deliver(&batch)
	}
}

func isAt(file *os.File, path string) bool {
	opened, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(path)
	return err == nil && os.SameFile(opened, named)
}

func explain(path string, err error) *device.Fault {
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENODEV), errors.Is(err, syscall.ENXIO):
		return &device.Fault{
			Code:    codeMissing,
			Message: fmt.Sprintf("The device %s is missing.", path),
			Mend:    "Plug it into the USB socket it had before.",
		}
	case errors.Is(err, errBusy):
		return &device.Fault{
			Code:    codeBusy,
			Message: fmt.Sprintf("Another program or reader has taken %s for itself.", path),
			Mend:    "Close that program, or give each reader its own device.",
		}
	case errors.Is(err, fs.ErrPermission):
		return &device.Fault{
			Code:    codeNoPermission,
			Message: fmt.Sprintf("shelfd has no permission to read %s.", path),
			Mend:    "Add shelfd's user to the input group (sudo usermod -aG input USER), then restart shelfd.",
		}
	}
	return &device.Fault{
		Code:    codeUnusable,
		Message: fmt.Sprintf("%s cannot be used: %v.", path, err),
		Mend:    "Choose the device whose name ends in -event-kbd, under /dev/input/by-path or /dev/input/by-id.",
	}
}
