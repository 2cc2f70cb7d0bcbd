package llrp

import (
	"slices"
	"time"
)

const (
	ourROSpec = 1
	// population is the reader's first guess at the number of tags. It adapts.
	population = 32

	impinjSearchMode    = 23
	impinjReportContent = 50
	impinjWantPhase     = 52
	impinjWantFineRSSI  = 53
	dualTarget          = 2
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
		body = append(body, Parameter(AntennaConfig, U16(t.antenna), Parameter(Transmitter, U16(t.hopTable), U16(t.channel), U16(t.power)))...)
	}
	return request{Message{Type: SetReaderConfig, Body: body}, "set its power"}
}

func enableImpinj() request {
	return request{Message{Type: CustomMessage, Body: slices.Concat(U32(Impinj), []byte{21, 0, 0, 0, 0})}, "enable its extensions"}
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

func deleteAll() request {
	return request{Message{Type: DeleteROSpec, Body: U32(0)}, "drop its old inventory"}
}

func enable() request {
	return request{Message{Type: EnableROSpec, Body: U32(ourROSpec)}, "enable the inventory"}
}

func start() request {
	return request{Message{Type: StartROSpec, Body: U32(ourROSpec)}, "start the inventory"}
}

// addInventory reads without end and reports each read. Gen2 session 0 makes a
// resting tag answer again and again. Power and channels stay as configured.
func addInventory(antennas []int, impinj bool) request {
	if len(antennas) == 0 {
		antennas = []int{0} // all
	}
	ports := U16(len(antennas))
	for _, antenna := range antennas {
		ports = append(ports, U16(antenna)...)
	}
	var searchMode, moreContent []byte
	if impinj {
		searchMode = impinjParameter(impinjSearchMode, U16(dualTarget))
		moreContent = impinjParameter(impinjReportContent, impinjParameter(impinjWantPhase, U16(1)), impinjParameter(impinjWantFineRSSI, U16(1)))
	}
	const gen2, everyNTags, antennaRSSIAndTimes = 1, 2, 0x1F80
	never := make([]byte, 5)
	command := Parameter(inventoryCommand, []byte{0}, Parameter(singulation, []byte{0}, U16(population), U32(0)), searchMode)
	body := Parameter(roSpec, U32(ourROSpec), []byte{0, 0},
		Parameter(roBoundary, Parameter(roStartTrigger, []byte{0}), Parameter(roStopTrigger, never)),
		Parameter(aiSpec, ports, Parameter(aiStopTrigger, never),
			Parameter(inventorySpec, U16(1), []byte{gen2}, Parameter(AntennaConfig, U16(0), command))),
		Parameter(reportSpec, []byte{everyNTags}, U16(1), Parameter(reportContent, U16(antennaRSSIAndTimes)), moreContent),
	)
	return request{Message{Type: AddROSpec, Body: body}, "take the inventory settings"}
}

func impinjParameter(subtype uint32, parts ...[]byte) []byte {
	return Parameter(Custom, U32(Impinj), U32(subtype), slices.Concat(parts...))
}
