package serialdrive

import (
	"fmt"
	"slices"
	"strings"

	"shelfd/readers/internal/device"
	"shelfd/readers/internal/serialport"
)

// attempts is what came of trying a port that made no sense.
type attempts struct {
	lines       []string
	bytes, most int
}

func (a *attempts) note(line serialport.Line, bytes int) {
	if !slices.Contains(a.lines, line.String()) {
		a.lines = append(a.lines, line.String())
	}
	a.bytes += bytes
	a.most = max(a.most, bytes)
}

// noisy tells a device that talks from the odd byte of a loose wire or a power-up.
func (a attempts) noisy() bool { return a.most > 4 }

func (a attempts) String() string {
	count := fmt.Sprintf("%d bytes", a.bytes)
	if a.bytes == 1 {
		count = "1 byte"
	}
	return fmt.Sprintf("shelfd tried %s, and %s arrived.", strings.Join(a.lines, ", "), count)
}

func (a attempts) fault(path string) *device.Fault {
	if a.noisy() {
		return &device.Fault{
			Code:    CodeWrongBaud,
			Message: fmt.Sprintf("The device on %s makes no sense, so the baud rate or the profile is wrong. %s", path, a),
			Mend:    "Probe the port to find both. Also check that an RS-232 device is not wired to TTL pins.",
		}
	}
	return &device.Fault{
		Code:    device.CodeSilent,
		Message: fmt.Sprintf("The device on %s is silent. %s", path, a),
		Mend: "Check its power, its baud rate, that TX goes to RX, and that an RS-232 device is not wired " +
			"to TTL pins. For a keyboard (HID) model, use the profile keyboard.",
	}
}

func bridgeFault(address string, line serialport.Line, bytes int) *device.Fault {
	message := fmt.Sprintf("The bridge at %s answers, but the device behind it is silent.", address)
	if bytes > 0 {
		message = fmt.Sprintf("The bridge at %s answers, but what it sends does not fit the profile.", address)
	}
	return &device.Fault{
		Code:    CodeBridgeLine,
		Message: message,
		Mend: fmt.Sprintf("Set the bridge to raw TCP, not Telnet, and to the device's speed, usually %s. "+
			"Check the model, its power, and that TX goes to RX.", line),
	}
}
