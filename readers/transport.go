package readers

import (
	"fmt"

	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
)

// NewDecoder returns a fresh decoder for the profile's devices.
func NewDecoder(profile *profiles.Profile) (Decoder, error) {
	if profile.Link == profiles.LinkSerial {
		return serialDecoder(profile)
	}
	return networkDecoder(profile)
}

// transport checks the spec, with no I/O on the device, and returns the way to reach it.
func (m *Manager) transport(spec Spec) (device.Transport, error) {
	if spec.Profile == nil {
		return nil, fmt.Errorf("reader %s has no profile", spec.Name)
	}
	if err := CheckTopic(spec.Topic); err != nil {
		return nil, inField("topic", err)
	}
	if err := CheckTopic(spec.StatusTopic); err != nil {
		return nil, inField("status_topic", err)
	}
	if spec.Profile.Link == profiles.LinkSerial {
		return m.serialTransport(spec)
	}
	return m.networkTransport(spec)
}
