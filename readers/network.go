package readers

import (
	"fmt"

	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
)

func networkDecoder(profile *profiles.Profile) (Decoder, error) {
	return nil, fmt.Errorf("no network decoder is called %q", profile.Decoder)
}

func (m *Manager) networkTransport(spec Spec) (device.Transport, error) {
	_, err := networkDecoder(spec.Profile)
	return nil, err
}
