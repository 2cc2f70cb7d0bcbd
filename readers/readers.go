// Package readers turns devices' bytes into reads. A Manager keeps one connection to
// each reader, reconnects it by itself, and tells in plain words what is wrong.
package readers

import "shelfd/readers/internal/device"

type (
	// Spec is one reader's settings.
	Spec = device.Spec
	// Status is what the connection to a reader knows of it.
	Status = device.Status
	// Antenna is one antenna or scale of a reader.
	Antenna = device.Antenna
	// Sighting is a tag or a weight as last heard on one antenna.
	Sighting = device.Sighting
	// Fault is a problem told in plain words, with its fix.
	Fault = device.Fault
	// Traffic is bytes from a device, or the reads made of them.
	Traffic = device.Traffic
	// Decoder turns a device's bytes into reads.
	Decoder = device.Decoder
	// Batch gathers what a Decoder found.
	Batch = device.Batch
)

// AntennaFault words one or more loose antennas.
func AntennaFault(ports []int) Fault { return device.AntennaFault(ports) }
