package readers_test

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/readers"
	"shelfd/readers/sim"
)

// euCodes is each UHF family's code for Europe, on which no simulator starts.
var (
	euCodes     = map[string]byte{"m100": 3, "r200": 3, "chafon-18": 4, "chafon-288": 4, "chafon-cf": 3, "r2000": 2, "thingmagic": 8}
	uhfProfiles = slices.Sorted(maps.Keys(euCodes))
)

func TestUHFDriverFromSetUpToStop(t *testing.T) {
	t.Parallel()
	together(t, uhfProfiles, func(t *testing.T, profile string) {
		device := plugIn(t, profile)
		spec := serialSpec(t, profile, device.URL())
		spec.Region, spec.PowerDBm = "EU", 15
		b := startSerial(t, spec)
		tuned := func() bool {
			radio := device.Radio()
			return radio.Rounds > 0 && radio.Region == euCodes[profile] && radio.PowerDBm == 15
		}

		require.Equal(t, uhfTag, b.next(events.ReadSeen).Tag)
		b.next(events.ReadSeen) // a resting tag is repeated
		require.True(t, tuned())
		require.Contains(t, b.status().Device, "region eu, 15 dBm")
		require.Empty(t, b.status().Warnings)

		device.SetTags()
		b.next(events.ReadAlive)

		device.Reboot()
		b.until("it reads again after a reboot, with its settings", tuned)

		device.Unplug()
		require.Contains(t, b.fault("port_missing").Mend, "brltty")
		device.SetTags(sim.SerialTag{ID: "7EBBA0CF"})
		require.NoError(t, device.Plug())
		require.Equal(t, "7EBBA0CF", b.next(events.ReadSeen).Tag)
		require.True(t, tuned())
		require.Nil(t, b.status().Fault)

		b.Close()
		require.Eventually(t, func() bool { return !device.Radio().Streaming }, serialPatience, serialGlance)
	})
}

func TestWithNoRegionTheRadioKeepsItsOwnAndWarns(t *testing.T) {
	t.Parallel()
	together(t, uhfProfiles, func(t *testing.T, profile string) {
		device := plugIn(t, profile)
		before := device.Radio()
		b := startSerial(t, serialSpec(t, profile, device.URL()))
		b.next(events.ReadSeen)
		require.Regexp(t, `keeps its own \((cn|us)\)`, b.warning("region_unset").Message)
		require.Equal(t, before.Region, device.Radio().Region)
		require.Equal(t, before.PowerDBm, device.Radio().PowerDBm)
	})
}

func TestARadioThatKeepsAnotherRegionNeverReads(t *testing.T) {
	t.Parallel()
	together(t, uhfProfiles, func(t *testing.T, profile string) {
		device := plugIn(t, profile)
		device.LockRegion()
		spec := serialSpec(t, profile, device.URL())
		spec.Region = "eu"
		require.Regexp(t, "region eu and stays on (cn|us)", startSerial(t, spec).fault("region_refused").Message)
		require.Zero(t, device.Radio().Rounds)
	})
}

func TestThingMagicRegions(t *testing.T) {
	t.Parallel()
	device := plugIn(t, "thingmagic")
	device.SetRegion(0)
	spec := serialSpec(t, "thingmagic", device.URL())
	b := startSerial(t, spec)
	require.Contains(t, b.fault("region_unset").Mend, "eu")

	spec.Region, spec.PowerDBm = "us", 30
	require.NoError(t, b.Apply([]readers.Spec{spec}))
	b.next(events.ReadSeen)
	require.Equal(t, byte(0x0D), device.Radio().Region, "a Nano lacks the first code for the US")
	require.Contains(t, b.warning("power_not_set").Message, "asked for 30 dBm, but it has 20")
}

func TestEachListedAntennaIsReadAndALooseOneIsNamed(t *testing.T) {
	t.Parallel()
	together(t, []string{"chafon-288", "r2000"}, func(t *testing.T, profile string) {
		device := plugIn(t, profile)
		device.SetTags(sim.SerialTag{ID: uhfTag, Antenna: 3})
		spec := serialSpec(t, profile, device.URL())
		spec.Antennas, spec.Region = []int{1, 3}, "us"
		b := startSerial(t, spec)
		require.Equal(t, 3, b.next(events.ReadSeen).Antenna)

		device.SetAntenna(3, false)
		require.Equal(t, 3, b.next(events.ReadAntennaDown).Antenna)
		require.Contains(t, b.warning("antenna_disconnected").Message, "Antenna 3")
		b.next(events.ReadAlive)

		start := len(b.readsOf("r"))
		device.SetAntenna(3, true)
		require.Equal(t, 3, b.from("r", start, events.ReadAntennaUp).Antenna)
		require.Empty(t, b.status().Warnings)
	})
}

func TestAReaderWhoseOnlyAntennaIsLooseIsDown(t *testing.T) {
	t.Parallel()
	together(t, []string{"r2000", "thingmagic"}, func(t *testing.T, profile string) {
		device := plugIn(t, profile)
		device.SetAntenna(1, false)
		b := startSerial(t, serialSpec(t, profile, device.URL()))
		b.fault("antenna_disconnected")
		device.SetAntenna(1, true)
		b.next(events.ReadSeen)
		require.Nil(t, b.status().Fault)
	})
}

func TestCardReaders(t *testing.T) {
	t.Parallel()
	kinds := map[string]events.ReadKind{"pn532": events.ReadSeen, "em4100": events.ReadSeen, "mfrc522": events.ReadTap}
	together(t, slices.Collect(maps.Keys(kinds)), func(t *testing.T, profile string) {
		device := plugIn(t, profile)
		device.Unplug()
		device.SetTags()
		b := startSerial(t, serialSpec(t, profile, device.URL()))
		b.fault("port_missing")
		require.NoError(t, device.Plug())
		b.from("r", 0, events.ReadAlive)

		device.SetTags(sim.SerialTag{ID: tagFor(profile)})
		require.Equal(t, tagFor(profile), b.from("r", 0, kinds[profile]).Tag)

		start := len(b.readsOf("r"))
		device.Reboot()
		require.Equal(t, tagFor(profile), b.from("r", start, kinds[profile]).Tag)
	})
}

func TestScales(t *testing.T) {
	t.Parallel()
	together(t, []string{"mt-sics", "and-scale", "openscale"}, func(t *testing.T, profile string) {
		device := plugIn(t, profile)
		b := startSerial(t, serialSpec(t, profile, device.URL()))
		require.InDelta(t, 1250, b.next(events.ReadWeight).Grams, 0.001)

		load, code := math.Inf(1), "overload"
		if profile == "openscale" {
			load, code = math.NaN(), "not_calibrated"
		}
		device.SetGrams(load)
		b.fault(code)
		device.SetGrams(1000)
		require.InDelta(t, 1000, b.next(events.ReadWeight).Grams, 0.001)
		require.Nil(t, b.status().Fault)
		require.Empty(t, b.status().Warnings)

		start := len(b.readsOf("r"))
		if profile == "and-scale" { // it says nothing when it starts, so only its absence tells
			device.SetFrozen(true)
			b.fault("silent")
			device.SetFrozen(false)
		}
		device.Reboot()
		b.from("r", start, events.ReadRestarted)
		b.next(events.ReadWeight)
	})
}
