package llrp

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"

	"shelfd/readers/internal/device"
)

// capabilities is what a reader says of itself. Whatever it leaves out stays zero.
type capabilities struct {
	identity string
	// vendor is the number of the extensions that it may have, or 0.
	vendor uint32
	ports  int
	region device.FixedRegion
	// levels is the power table, weakest first.
	levels []level
	// A radio hops through one of hopTables, or else stays on one of its fixed channels.
	hopping   bool
	hopTables []int
	channels  int
	// mhz is the frequency of each channel, unless there are several hop tables that it could be in.
	mhz []float64
}

type level struct {
	index int
	dbm   float64
}

// parseCapabilities keeps all that comes before a broken parameter.
func parseCapabilities(body []byte) (c capabilities) {
	_ = EachParameter(body, func(kind int, value []byte) {
		switch {
		case kind == DeviceCapabilities && len(value) >= 12:
			c.readIdentity(value)
		case kind == Regulatory && len(value) >= 4:
			c.region.Name = regionName(u16(value), u16(value[2:]))
			_ = eachOf(value[4:], UHFBand, func(band []byte) error { return EachParameter(band, c.readBand) })
		}
	})
	if len(c.hopTables) > 1 {
		c.mhz = nil
	}
	slices.SortStableFunc(c.levels, func(a, b level) int { return cmp.Compare(a.dbm, b.dbm) })
	return c
}

// makers are known by their IANA enterprise numbers.
var makers = map[uint32]struct {
	name   string
	vendor uint32
}{
	Impinj:   {"Impinj", Impinj},
	motorola: {"Zebra", motorola},
	10642:    {"Zebra", motorola},
	17996:    {"Alien", 0},
	1963:     {"Intermec", 0},
}

func (c *capabilities) readIdentity(about []byte) {
	number := binary.BigEndian.Uint32(about[4:])
	model := binary.BigEndian.Uint32(about[8:])
	name := cmp.Or(makers[number].name, fmt.Sprint("Maker ", number))
	c.vendor = makers[number].vendor
	c.ports = min(u16(about), device.MaxAntenna)
	c.identity = fmt.Sprintf("%s, model %d, firmware %s, %d antenna ports", name, model, text(about[12:]), u16(about))
}

// regionName goes by the country (ISO 3166) where that has rules of its own,
// since the protocol names few standards and such readers claim the nearest.
func regionName(country, standard int) string {
	byCountry := map[int]string{
		36: "au", 76: "br", 156: "cn", 158: "tw", 344: "hk", 356: "in", 360: "id", 392: "jp", 410: "kr",
		458: "my", 554: "nz", 604: "pe", 608: "ph", 702: "sg", 704: "vn", 710: "za", 764: "th",
	}
	byStandard := map[int]string{1: "us", 2: "eu", 3: "eu", 4: "au", 5: "au", 6: "jp", 7: "hk", 8: "tw", 9: "kr"}
	return cmp.Or(byCountry[country], byStandard[standard])
}

func (c *capabilities) readBand(kind int, value []byte) {
	switch {
	case kind == PowerLevel && len(value) >= 4:
		c.levels = append(c.levels, level{u16(value), float64(int16(u16(value[2:]))) / 100})
	case kind == FrequencyInfo && len(value) >= 1:
		c.hopping = value[0]&0x80 != 0
		_ = EachParameter(value[1:], c.readChannels)
	}
}

func (c *capabilities) readChannels(kind int, value []byte) {
	switch {
	case kind == HopTable && len(value) >= 4:
		c.hopTables = append(c.hopTables, int(value[0]))
		value = value[4:]
	case kind == FixedChannels && len(value) >= 2:
		value = value[2:]
		c.channels = len(value) / 4
	default:
		return
	}
	for ; len(value) >= 4; value = value[4:] {
		khz := binary.BigEndian.Uint32(value)
		c.mhz = append(c.mhz, float64(khz)/1000)
		if khz > 0 {
			c.region.LowKHz = min(cmp.Or(c.region.LowKHz, khz), khz)
			c.region.HighKHz = max(c.region.HighKHz, khz)
		}
	}
}

// transmitter is one antenna's radio settings. Each is an index into the capabilities.
type transmitter struct{ antenna, hopTable, channel, power int }

func parseTransmitters(body []byte) (found []transmitter) {
	_ = EachParameter(body, func(kind int, config []byte) {
		if kind != AntennaConfig || len(config) < 2 {
			return
		}
		_ = EachParameter(config[2:], func(kind int, value []byte) {
			if kind == Transmitter && len(value) >= 6 {
				found = append(found, transmitter{u16(config), u16(value), u16(value[2:]), u16(value[4:])})
			}
		})
	})
	return found
}

// tunable says whether the tables hold every value that a transmitter needs.
func (c *capabilities) tunable() bool {
	return len(c.levels) > 0 && (c.hopping && len(c.hopTables) > 0 || !c.hopping && c.channels > 0)
}

// tuned is t at the strongest level not above dbm, or else the weakest. It keeps its channels if they are listed.
func (c *capabilities) tuned(t transmitter, dbm float64) transmitter {
	t.power = c.levels[0].index
	for _, level := range c.levels {
		if level.dbm < dbm+0.005 {
			t.power = level.index
		}
	}
	if c.hopping && !slices.Contains(c.hopTables, t.hopTable) {
		t.hopTable = c.hopTables[0]
	}
	if !c.hopping && (t.channel < 1 || t.channel > c.channels) {
		t.channel = 1
	}
	return t
}

// power is empty if any transmitter's level is not in the table.
func (c *capabilities) power(transmitters []transmitter) (power device.Power) {
	for _, t := range transmitters {
		at := slices.IndexFunc(c.levels, func(l level) bool { return l.index == t.power })
		if at < 0 {
			return nil
		}
		power = append(power, c.levels[at].dbm)
	}
	return power
}
