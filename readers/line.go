package readers

import "shelfd/events"

// Line is a read in the form that people and other programs see. What the device did not send is left out.
type Line struct {
	// Kind is read, absent, weight, alive, error or other.
	Kind    string   `json:"kind"`
	Tag     string   `json:"tag,omitempty"`
	Antenna int      `json:"antenna,omitempty"`
	RSSI    *float64 `json:"rssi_dbm,omitempty"`
	Phase   *float64 `json:"phase_rad,omitempty"`
	FreqMHz float64  `json:"freq_mhz,omitempty"`
	// Channel counts from 1.
	Channel int `json:"channel,omitempty"`
	// DeviceMS is when the device made the read, on its own clock.
	DeviceMS float64  `json:"device_ms,omitempty"`
	Grams    *float64 `json:"grams,omitempty"`
	Stable   *bool    `json:"stable,omitempty"`
	Detail   string   `json:"detail,omitempty"`
}

// LineOf words a read.
func LineOf(read events.Read) Line {
	line := Line{Kind: "other", Tag: read.Tag, Antenna: read.Antenna, Detail: read.Detail}
	line.FreqMHz = read.FreqMHz
	line.Channel = read.Channel
	line.DeviceMS = float64(read.DeviceTime.Microseconds()) / 1000
	detail := ""
	switch read.Kind {
	case events.ReadSeen, events.ReadPresent, events.ReadTap:
		line.Kind = "read"
	case events.ReadAbsent:
		line.Kind = "absent"
	case events.ReadWeight:
		line.Kind = "weight"
		line.Grams = &read.Grams
	case events.ReadAlive:
		line.Kind = "alive"
	case events.ReadError, events.ReadLost:
		line.Kind = "error"
	case events.ReadAntennaDown:
		line.Kind = "error"
		detail = "The antenna is disconnected."
	case events.ReadAntennaUp:
		detail = "The antenna is connected."
	case events.ReadListed:
		detail = "The antenna holds no other tag."
	case events.ReadRestarted:
		detail = "The device may have restarted."
	}
	if line.Detail == "" {
		line.Detail = detail
	}
	if read.HasRSSI {
		line.RSSI = &read.RSSI
	}
	if read.HasPhase {
		line.Phase = &read.Phase
	}
	if read.HasStable {
		line.Stable = &read.Stable
	}
	return line
}
