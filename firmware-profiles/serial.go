package profiles

import "errors"

// Serial holds the settings of a device on a serial port.
type Serial struct {
	Baud int `toml:"baud"`
}

func (s *Serial) validate(*Profile) error {
	if s.Baud <= 0 {
		return errors.New("serial.baud is missing: give the device's speed, such as 115200")
	}
	return nil
}
