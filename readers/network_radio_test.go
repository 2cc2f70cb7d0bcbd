package readers_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/readers"
	"shelfd/readers/internal/llrp"
	"shelfd/readers/sim"
)

func warningCodes(rig *netRig) (codes []string) {
	for _, warning := range rig.Statuses()[0].Warnings {
		codes = append(codes, warning.Code)
	}
	return codes
}

func TestLLRPSetsPowerFromTheTableAndKeepsTheChannels(t *testing.T) {
	t.Parallel()
	for region, options := range map[string]sim.LLRPOptions{"us": {}, "eu": {European: true}} {
		reader, spec := newLLRP(t, options)
		spec.Region, spec.PowerDBm, spec.Antennas = region, 20.9, []int{1, 3}
		rig := startNetwork(t, spec)
		rig.await(events.ReadAlive, 1)
		require.Equal(t, "Zebra, model 2001002, firmware 7.6.1, 4 antenna ports, region "+region+", 20.5 dBm", rig.Statuses()[0].Device)
		require.Empty(t, warningCodes(rig))
		require.Equal(t, 30.0, reader.Transmitter(2).DBm, "a port that is not in use is left alone")

		reader.Reboot()
		rig.await(events.ReadLost, 1)
		rig.awaitMore(events.ReadAlive)
		require.Equal(t, sim.LLRPTransmitter{HopTable: 2, Channel: 3, DBm: 20.5}, reader.Transmitter(3))
	}
}

func TestLLRPReadsOnAndWarnsOfWhatItCouldNotSettle(t *testing.T) {
	t.Parallel()
	refuse := func(kind int) sim.LLRPOptions { return sim.LLRPOptions{Refuse: map[int]string{kind: "no"}} }
	for name, c := range map[string]struct {
		options          sim.LLRPOptions
		region           string
		asked, gets      float64
		code, inItsWords string
	}{
		"no region chosen":     {sim.LLRPOptions{European: true}, "", 0, 30, "region_unset", "keeps its own (eu)"},
		"no region named":      {sim.LLRPOptions{NamesNoRegion: true}, "us", 0, 30, "region_unconfirmed", "902.75 to 927.25 MHz"},
		"too strong":           {sim.LLRPOptions{}, "us", 33, 30, "power_not_set", "from 10 to 30 dBm"},
		"too weak":             {sim.LLRPOptions{}, "us", 5, 10, "power_not_set", "it has 10 dBm"},
		"power kept":           {sim.LLRPOptions{KeepsPower: true}, "us", 20, 30, "power_not_set", "it has 30 dBm"},
		"no read-back":         {refuse(llrp.GetReaderConfig), "us", 20, 20, "power_not_set", "does not say"},
		"capabilities refused": {refuse(llrp.GetCapabilities), "us", 20, 30, "power_not_set", "does not say"},
		"capabilities ignored": {sim.LLRPOptions{Ignore: []int{llrp.GetCapabilities}}, "eu", 20, 30, "region_unconfirmed", "(unknown)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			reader, spec := newLLRP(t, c.options)
			spec.Region, spec.PowerDBm = c.region, c.asked
			reader.Put(llrpTag, 1)
			rig := startNetwork(t, spec)
			rig.await(events.ReadSeen, 1)
			warning := rig.awaitCode(c.code)
			require.Contains(t, warning.Error(), c.inItsWords)
			require.Equal(t, c.gets, reader.Transmitter(1).DBm)
		})
	}
}

func TestLLRPKeepsAReaderOfAnotherRegionFromReading(t *testing.T) {
	t.Parallel()
	for own, options := range map[string]sim.LLRPOptions{"us": {}, "902.75 to 927.25 MHz": {NamesNoRegion: true}} {
		reader, spec := newLLRP(t, options)
		spec.Region = "EU"
		rig := startNetwork(t, spec)
		require.Contains(t, rig.awaitCode("region_refused").Message, "is eu, but the reader is set for "+own)
		require.NotNil(t, rig.Statuses()[0].Fault)
		require.False(t, reader.Reading())
		require.Empty(t, rig.readsOf("r", events.ReadAlive))
	}
}

func TestAnR700sRegionAndPowerAreReadBack(t *testing.T) {
	t.Parallel()
	reader := newR700(t)
	reader.run("shelfd") // left running by a crash
	spec := reader.spec(t, "impinj")
	spec.Region, spec.PowerDBm = "eu", 21.5
	rig := startNetwork(t, spec)
	require.Contains(t, rig.awaitCode("region_refused").Message, "set for us")
	require.Empty(t, reader.active())

	spec.Region = "us"
	require.NoError(t, rig.Apply([]readers.Spec{spec}))
	rig.await(events.ReadAlive, 1)
	require.Equal(t, "Impinj R700 370-1, region us, 21.5 dBm", rig.Statuses()[0].Device)
	require.Empty(t, warningCodes(rig))

	reader.run("theirs")
	require.Contains(t, rig.awaitCode("power_not_set").Message, "it has 27 to 30 dBm")

	spec.URL, spec.ControlURL, spec.Region = "", spec.URL, ""
	require.NoError(t, rig.Apply([]readers.Spec{spec}))
	require.Contains(t, rig.awaitCode("region_unset").Message, "(us)")
}

func TestRadioSettingsOnAReaderThatWeOnlyHearRaiseAWarning(t *testing.T) {
	t.Parallel()
	spec := networkSpec(t, "zebra-iotc", "")
	require.Empty(t, warningCodes(startNetwork(t, spec)))
	spec.PowerDBm = 20
	require.Equal(t, []string{"radio_not_controlled"}, warningCodes(startNetwork(t, spec)))
	spec = networkSpec(t, "impinj-r700", "")
	spec.Region = "eu"
	require.Contains(t, startNetwork(t, spec).awaitCode("radio_not_controlled").Mend, "control_url")
}
