package llrp

import (
	"slices"
	"time"

	profiles "shelfd/firmware-profiles"
)

const (
	ourROSpec = 1
	// population is the reader's first guess at the number of tags. It adapts.
	population = 32

	impinjSearchMode    = 23
	impinjReportContent = 50
	impinjWantPhase     = 52
	impinjWantFineRSSI  = 53
	zebraReportContent  = 708
	zebraWantPhase      = 1 << 28
)

// request is a message, and what to call it if the reader refuses.
type request struct {
	Message
	purpose string
}

func getCapabilities() request {
	const all = 0
	return request{Message{Type: GetCapabilities, Body: []byte{all}}, "say what it is"}
}

func getAntennas() request {
	const everyPort, antennaConfigs = 0, 3
	body := slices.Concat(U16(everyPort), []byte{antennaConfigs}, U16(everyPort), U16(everyPort))
	return request{Message{Type: GetReaderConfig, Body: body}, "tell its power"}
}

func setTransmitters(transmitters []transmitter) request {
	body := []byte{0} // no factory reset
	for _, t := range transmitters {
		body = append(body, Parameter(AntennaConfig, U16(t.antenna), t.parameter())...)
	}
	return request{Message{Type: SetReaderConfig, Body: body}, "set its power"}
}

func (t transmitter) parameter() []byte {
	return Parameter(Transmitter, U16(t.hopTable), U16(t.channel), U16(t.power))
}

func enableImpinj() request {
	const enableExtensions = 21
	body := slices.Concat(U32(Impinj), []byte{enableExtensions}, U32(0))
	return request{Message{Type: CustomMessage, Body: body}, "enable its extensions"}
}

func setConfig(keepalive time.Duration) request {
	const roSpecEvents, exceptionEvents, antennaEvents = 2, 4, 8
	on := func(event int) []byte { return Parameter(eventState, U16(event), []byte{0x80}) }
	body := slices.Concat(
		[]byte{0}, // no factory reset
		Parameter(eventSpec, on(roSpecEvents), on(exceptionEvents), on(antennaEvents)),
		Parameter(KeepaliveSpec, []byte{1}, U32(uint32(keepalive.Milliseconds()))),
	)
	return request{Message{Type: SetReaderConfig, Body: body}, "send keep-alives"}
}

func deleteAccessSpecs() request {
	return request{Message{Type: DeleteAccessSpec, Body: U32(0)}, "drop its old tag operations"}
}

func deleteROSpecs() request {
	return request{Message{Type: DeleteROSpec, Body: U32(0)}, "drop its old inventory"}
}

func enable() request {
	return request{Message{Type: EnableROSpec, Body: U32(ourROSpec)}, "enable the inventory"}
}

func start() request {
	return request{Message{Type: StartROSpec, Body: U32(ourROSpec)}, "start the inventory"}
}

// inventory reads without end and reports each read. Power and channels stay as configured.
type inventory struct {
	settings profiles.Inventory
	// vendor is whose extensions are used, or 0.
	vendor uint32
	// ports are read in turn, and configured have the Gen2 settings. In both, 0 is every port.
	ports, configured []int
	// transmitters repeats the reader's own settings, for one that wants them with each port.
	transmitters []transmitter
}

func (inv inventory) add() request {
	ports := U16(len(inv.ports))
	for _, port := range inv.ports {
		ports = append(ports, U16(port)...)
	}
	const gen2, everyNTags, antennaChannelRSSIAndTimes = 1, 2, 0x1F80
	never := make([]byte, 5)
	body := Parameter(roSpec, U32(ourROSpec), []byte{0, 0},
		Parameter(roBoundary, Parameter(roStartTrigger, []byte{0}), Parameter(roStopTrigger, never)),
		Parameter(aiSpec, ports, Parameter(aiStopTrigger, never),
			Parameter(inventorySpec, U16(1), []byte{gen2}, inv.antennaConfigs())),
		Parameter(reportSpec, []byte{everyNTags}, U16(1),
			Parameter(reportContent, U16(antennaChannelRSSIAndTimes)), inv.vendorContent()),
	)
	return request{Message{Type: AddROSpec, Body: body}, "take the inventory settings"}
}

func (inv inventory) antennaConfigs() (configs []byte) {
	control := Parameter(singulation, []byte{inv.session() << 6}, U16(population), U32(0))
	command := Parameter(inventoryCommand, []byte{0}, control, inv.searchMode())
	for _, port := range inv.configured {
		var radio []byte
		if at := slices.IndexFunc(inv.transmitters, func(t transmitter) bool { return t.antenna == port }); at >= 0 {
			radio = inv.transmitters[at].parameter()
		}
		configs = append(configs, Parameter(AntennaConfig, U16(port), radio, command)...)
	}
	return configs
}

// session is one in which a resting tag answers again and again. Above 1, that takes Impinj's dual target.
func (inv inventory) session() byte {
	chosen := inv.settings.Session
	if chosen == nil || *chosen > 1 && inv.vendor != Impinj {
		return 0
	}
	return byte(*chosen)
}

func (inv inventory) searchMode() []byte {
	const singleTarget, dualTarget = 1, 2
	switch {
	case inv.vendor != Impinj:
		return nil
	case inv.settings.SearchMode == "single-target":
		return custom(Impinj, impinjSearchMode, U16(singleTarget))
	}
	return custom(Impinj, impinjSearchMode, U16(dualTarget))
}

func (inv inventory) vendorContent() []byte {
	switch inv.vendor {
	case Impinj:
		return custom(Impinj, impinjReportContent,
			custom(Impinj, impinjWantPhase, U16(1)),
			custom(Impinj, impinjWantFineRSSI, U16(1)))
	case motorola:
		return custom(motorola, zebraReportContent, U32(zebraWantPhase))
	}
	return nil
}

func custom(vendor, subtype uint32, parts ...[]byte) []byte {
	return Parameter(Custom, U32(vendor), U32(subtype), slices.Concat(parts...))
}
