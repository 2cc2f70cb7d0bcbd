package readers

import (
	"fmt"

	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
)

func serialDecoder(profile *profiles.Profile) (Decoder, error) {
	return nil, fmt.Errorf("no serial decoder is called %q", profile.Decoder)
}

func serialTransport(spec Spec) (device.Transport, error) {
	_, err := serialDecoder(spec.Profile)
	return nil, err
}
