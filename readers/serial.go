package readers

import (
	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
	"shelfd/readers/internal/serialdrive"
	"shelfd/readers/internal/serialport"
	"shelfd/readers/internal/serialproto"
)

func serialDecoder(profile *profiles.Profile) (Decoder, error) {
	decoder, err := serialproto.NewDecoder(profile)
	if err != nil {
		return nil, err
	}
	return decoder, nil
}

func (m *Manager) serialTransport(spec Spec) (device.Transport, error) {
	return serialdrive.New(spec, serialport.Pins(m.options.PortsDir))
}
