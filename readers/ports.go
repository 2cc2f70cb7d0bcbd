package readers

import (
	"context"
	"path/filepath"
	"strings"

	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/keyboard"
	"shelfd/readers/internal/serialdrive"
	"shelfd/readers/internal/serialport"
)

// The codes of the faults of a port that may be free a moment later.
const (
	FaultPortBusy     = serialport.CodeBusy
	FaultNoPermission = serialport.CodeNoPermission
)

// Port is a serial port or an input device of this machine.
type Port struct {
	Path string `json:"path"`
	// URL reaches the port by a name that survives replugging, where the system gives one.
	URL string `json:"url"`
	// Adapter names the USB adapter, if that is known.
	Adapter string `json:"adapter,omitempty"`
	// Reader names the reader that has this port.
	Reader string `json:"reader,omitempty"`
}

// Finding is the device that a probe found.
type Finding = serialdrive.Finding

// Ports returns the serial ports that match the glob patterns, and which of the readers has each.
func (m *Manager) Ports(patterns []string, specs []Spec) []Port {
	ports := []Port{}
	for _, path := range serialport.Find(patterns) {
		ports = append(ports, m.Port(path, specs))
	}
	return ports
}

// Keyboards returns the input devices that match the glob patterns, and which of the readers has each.
// It opens none: only a person can tell a reader from the keyboard on which passwords are typed.
func Keyboards(patterns []string, specs []Spec) []Port {
	found := []Port{}
	for _, path := range serialport.Find(patterns) {
		port := Port{Path: path, URL: "input://" + path}
		if named := serialport.AliasIn(filepath.Join(filepath.Dir(path), "..", "by-id"), path); named != "" {
			port.Adapter = strings.TrimSuffix(strings.TrimPrefix(filepath.Base(named), "usb-"), "-event-kbd")
		}
		for _, spec := range specs {
			if serialport.Same(path, keyboard.Path(spec.URL)) {
				port.Reader = spec.Name
			}
		}
		found = append(found, port)
	}
	return found
}

// Port describes the port at a path or serial:// URL, whether or not it exists.
func (m *Manager) Port(path string, specs []Spec) Port {
	if inURL := serialdrive.Path(path); inURL != "" {
		path = inURL
	}
	port := Port{Path: path, URL: "serial://" + serialport.Stable(path), Adapter: serialport.Adapter(path)}
	for _, spec := range specs {
		configured := serialdrive.Path(spec.URL)
		if configured != "" && serialport.Same(path, serialport.Pins(m.options.PortsDir).Resolve(spec.Name, configured)) {
			port.Reader = spec.Name
		}
	}
	return port
}

// Probe finds the profile and speed of the device on a port, sending only
// commands that change nothing. When nothing fits, the error is a *Fault.
func Probe(ctx context.Context, path string, set *profiles.Set) (Finding, error) {
	return serialdrive.Probe(ctx, path, set.All(), true)
}

// Overhear is Probe without sending a byte, so it finds only devices that talk by themselves.
func Overhear(ctx context.Context, path string, set *profiles.Set) (Finding, error) {
	return serialdrive.Probe(ctx, path, set.All(), false)
}
