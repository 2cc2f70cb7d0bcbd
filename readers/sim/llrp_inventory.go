package sim

import (
	"encoding/binary"
	"encoding/hex"
	"maps"
	"net"
	"slices"
	"time"

	"shelfd/readers/internal/llrp"
)

const zebraVendor = 161

// llrpInventory is what a client's ROSpec asks for.
type llrpInventory struct {
	ports []int
	// content is the mask of the standard fields in each report.
	content int
	session int
	// configured and tuned count the antennas that have Gen2 settings, and radio settings.
	configured, tuned int

	namesPortZero, usesImpinj                     bool
	dualTarget, impinjPhase, fineRSSI, zebraPhase bool
	// answered holds the tags that have been read, which sessions 2 and 3 keep quiet.
	answered map[string]bool
}

func parseROSpec(body []byte) *llrpInventory {
	inv := &llrpInventory{answered: map[string]bool{}}
	inv.read(body, 0)
	return inv
}

// read takes the parameters that follow the fixed fields of another.
func (inv *llrpInventory) read(data []byte, fixed int) {
	const roSpec, aiSpec, inventorySpec, reportSpec, contentSelector = 177, 183, 186, 237, 238
	const inventoryCommand, singulation = 330, 336
	_ = llrp.EachParameter(data[min(fixed, len(data)):], func(kind int, value []byte) {
		switch kind {
		case roSpec:
			inv.read(value, 6)
		case aiSpec:
			for i := range field(value, 0, 2) {
				inv.ports = append(inv.ports, field(value, 2+2*i, 2))
			}
			inv.namesPortZero = slices.Contains(inv.ports, 0)
			inv.read(value, 2+2*len(inv.ports))
		case inventorySpec, reportSpec:
			inv.read(value, 3)
		case llrp.AntennaConfig:
			inv.configured++
			inv.namesPortZero = inv.namesPortZero || field(value, 0, 2) == 0
			inv.read(value, 2)
		case llrp.Transmitter:
			inv.tuned++
		case inventoryCommand:
			inv.read(value, 1)
		case singulation:
			inv.session = field(value, 0, 1) >> 6
		case contentSelector:
			inv.content = field(value, 0, 2)
		case llrp.Custom:
			inv.readExtension(value)
		}
	})
}

func (inv *llrpInventory) readExtension(value []byte) {
	type extension struct{ vendor, subtype int }
	named := extension{field(value, 0, 4), field(value, 4, 4)}
	setting := field(value, 8, 2)
	inv.usesImpinj = inv.usesImpinj || named.vendor == llrp.Impinj
	switch named {
	case extension{llrp.Impinj, 23}:
		inv.dualTarget = setting == 2
	case extension{llrp.Impinj, 50}:
		inv.read(value, 8)
	case extension{llrp.Impinj, 52}:
		inv.impinjPhase = setting == 1
	case extension{llrp.Impinj, 53}:
		inv.fineRSSI = setting == 1
	case extension{zebraVendor, 708}:
		inv.zebraPhase = setting&0x1000 != 0 // after zone id, zone name and physical port
	}
}

func (r *LLRP) addInventory(inv *llrpInventory) (refusal string) {
	switch {
	case r.inventory != nil:
		return "this ROSpec exists"
	case inv.usesImpinj && !r.extended:
		return "extensions are off"
	case inv.zebraPhase && r.options.Impinj:
		return "unknown vendor"
	case r.options.RefusesPortZero && (inv.namesPortZero || inv.tuned < inv.configured):
		return "each antenna must be named, with its transmitter"
	}
	r.inventory = inv
	return ""
}

func (r *LLRP) deleteInventory() {
	r.inventory = nil
	r.enabled = false
	r.reading = false
}

func (r *LLRP) round(conn net.Conn) {
	inv := r.inventory
	for _, tag := range slices.Sorted(maps.Keys(r.tags)) {
		antenna := r.tags[tag]
		listed := slices.Contains(inv.ports, 0) || slices.Contains(inv.ports, antenna)
		quiet := inv.answered[tag] && inv.session > 1 && !inv.dualTarget
		if !listed || quiet {
			continue
		}
		inv.answered[tag] = true
		r.send(conn, llrp.Message{Type: llrp.AccessReport, Body: r.tagReport(tag)})
		if r.leftoverWrite != "" {
			delete(r.tags, tag)
			r.tags[r.leftoverWrite] = antenna
		}
	}
}

// tagReport holds only what was asked for. Every tag is at -53.5 dBm and a quarter turn.
func (r *LLRP) tagReport(tag string) []byte {
	const wantAntenna, wantChannel, wantRSSI, wantFirstSeen = 0x1000, 0x0800, 0x0400, 0x0200
	const firstSeenUTC, channelIndex, minus53 = 2, 7, 0xCB
	inv := r.inventory
	id, _ := hex.DecodeString(tag)
	body := llrp.Parameter(llrp.EPCData, llrp.U16(8*len(id)), id)
	if len(id) == 12 {
		body = append([]byte{0x80 | llrp.EPC96}, id...)
	}
	standard := func(bit int, kind byte, value []byte) {
		if inv.content&bit != 0 {
			body = slices.Concat(body, []byte{0x80 | kind}, value)
		}
	}
	extension := func(wanted bool, vendor, subtype uint32, value int) {
		if wanted {
			body = append(body, llrp.Parameter(llrp.Custom, llrp.U32(vendor), llrp.U32(subtype), llrp.U16(value))...)
		}
	}
	standard(wantAntenna, llrp.AntennaID, llrp.U16(r.tags[tag]))
	standard(wantRSSI, llrp.PeakRSSI, []byte{minus53})
	standard(wantChannel, channelIndex, llrp.U16(r.channel(r.tags[tag])))
	standard(wantFirstSeen, firstSeenUTC, binary.BigEndian.AppendUint64(nil, uint64(time.Now().UnixMicro())))
	extension(inv.impinjPhase, llrp.Impinj, 56, 1024)
	extension(inv.fineRSSI, llrp.Impinj, 57, -5350)
	extension(inv.zebraPhase, zebraVendor, 709, 0x4000)
	return llrp.Parameter(llrp.TagReport, body)
}

// channel is the index of the carrier in use now.
func (r *LLRP) channel(antenna int) int {
	const hops, dwellMillis = 3, 200
	if r.options.European && antenna >= 1 && antenna <= llrpPorts {
		return r.transmitters[antenna-1].Channel
	}
	return int(time.Now().UnixMilli()/dwellMillis%hops) + 1
}
