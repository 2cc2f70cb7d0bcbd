package llrp

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func FuzzATransmitterTakesOnlyListedValues(f *testing.F) {
	band := Parameter(UHFBand, Parameter(PowerLevel, U16(7), U16(3000)), Parameter(PowerLevel, U16(9), U16(1000)),
		Parameter(FrequencyInfo, []byte{0x80}, Parameter(HopTable, []byte{3, 0}, U16(1), U32(902750))))
	whole := slices.Concat(Parameter(Regulatory, U16(840), U16(1), band), Parameter(AntennaConfig, U16(1), Parameter(Transmitter, U16(1), U16(0), U16(7))))
	for cut := range len(whole) + 1 {
		f.Add(whole[:cut], 20.0)
	}
	f.Fuzz(func(t *testing.T, body []byte, dbm float64) {
		about := parseCapabilities(body)
		for _, before := range parseTransmitters(body) {
			if about.tunable() {
				after := about.tuned(before, dbm)
				require.Len(t, about.power([]transmitter{after}), 1)
				require.True(t, about.hopping && slices.Contains(about.hopTables, after.hopTable) || after.channel >= 1 && after.channel <= about.channels)
			}
		}
	})
}
