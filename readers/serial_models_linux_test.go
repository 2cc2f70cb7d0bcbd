package readers_test

import (
	"bytes"
	"encoding/binary"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/readers/internal/checksum"
	"shelfd/readers/sim"
)

func TestSerialReadersGivePhaseAndCarrier(t *testing.T) {
	t.Parallel()
	mhz := map[string]float64{"chafon-288": 865.1, "r2000": 865, "thingmagic/m7e": 919.6}
	together(t, []string{"chafon-288", "r2000", "thingmagic/m7e"}, func(t *testing.T, model string) {
		device := plugIn(t, model)
		device.SetTags(sim.SerialTag{ID: uhfTag, Phase: math.Pi / 2})
		spec := serialSpec(t, model, device.URL())
		spec.Region = "eu"
		for _, read := range startSerial(t, spec).firstTags(3) {
			require.InDelta(t, math.Pi/2, read.Phase, 0.01)
			require.Equal(t, mhz[model], read.FreqMHz)
		}
	})
}

func TestFirmwareWithNoPhaseStillReads(t *testing.T) {
	t.Parallel()
	together(t, []string{"chafon-288/no-phase", "r2000/no-phase", "thingmagic"}, func(t *testing.T, model string) {
		device := plugIn(t, model)
		spec := serialSpec(t, model, device.URL())
		spec.Region = "eu"
		b := startSerial(t, spec)
		for _, read := range b.firstTags(8) {
			require.False(t, read.HasPhase)
		}
		b.never(events.ReadError)
		b.never(events.ReadLost)
		require.Empty(t, b.status().Warnings)
	})
}

func TestEachOfSixteenPortsKeepsItsOwnTags(t *testing.T) {
	t.Parallel()
	const model = "chafon-288/16-port"
	device := plugIn(t, model)
	spec := serialSpec(t, model, device.URL())
	// The indexes of the first four look like masks.
	spec.Antennas = []int{2, 3, 5, 9, 16}
	ports := map[string]int{"AA02": 2, "AA03": 3, "AA05": 5, "AA09": 9, "AA16": 16}
	var tags []sim.SerialTag
	for id, port := range ports {
		tags = append(tags, sim.SerialTag{ID: id, Antenna: port})
	}
	device.SetTags(tags...)
	for _, read := range startSerial(t, spec).firstTags(2 * len(ports)) {
		require.Equal(t, ports[read.Tag], read.Antenna, read.Tag)
	}
}

func TestAShelfDoesNotBeep(t *testing.T) {
	t.Parallel()
	together(t, []string{"chafon-288", "chafon-cf", "r2000"}, func(t *testing.T, profile string) {
		device := plugIn(t, profile)
		b := startSerial(t, serialSpec(t, profile, device.URL()))
		require.Equal(t, uhfTag, b.firstTags(2)[1].Tag, "it repeats the EPC, whatever it had stored")
		require.Zero(t, device.Radio().Beeps)
	})
}

func TestTheBeeperIsNotWrittenToFlashAtEachReconnect(t *testing.T) {
	t.Parallel()
	device := plugIn(t, "r2000")
	b := startSerial(t, serialSpec(t, "r2000", device.URL()))
	b.next(events.ReadSeen)
	device.SetFrozen(true)
	b.fault("silent")
	device.SetFrozen(false)
	b.next(events.ReadSeen)
	require.Equal(t, 1, bytes.Count(device.Received(), []byte{0xA0, 0x04, 0xFF, 0x7A, 0x00}))
}

func TestARestingCardAnswersEveryPoll(t *testing.T) {
	t.Parallel()
	device := plugIn(t, "pn532")
	b := startSerial(t, serialSpec(t, "pn532", device.URL()))
	b.firstTags(4)
	b.never(events.ReadAlive) // which a poll with no card gives
}

func TestAThingMagicReadsOnThroughAWarning(t *testing.T) {
	t.Parallel()
	statuses := map[string]byte{"too_hot": 0x04, "antenna_disconnected": 0x05}
	together(t, []string{"too_hot", "antenna_disconnected"}, func(t *testing.T, code string) {
		device := plugIn(t, "thingmagic")
		b := startSerial(t, serialSpec(t, "thingmagic", device.URL()))
		b.next(events.ReadSeen)
		setUp := device.Received()

		frame := []byte{0xFF, 0x00, 0x22, 0x05, statuses[code]}
		device.Inject(binary.BigEndian.AppendUint16(frame, checksum.ThingMagic(frame[1:])))
		b.warning(code)
		b.next(events.ReadSeen)
		b.next(events.ReadAlive)
		b.never(events.ReadLost)
		require.Equal(t, setUp, device.Received(), "it is not started again")
	})
}

func TestAThingMagicThatRestsKeepsOneClock(t *testing.T) {
	t.Parallel()
	device := plugIn(t, "thingmagic")
	b := startSerial(t, userSpec(t, manualExample(t, "cool-thingmagic"), device.URL()))
	var times []time.Duration
	for _, read := range b.firstTags(20) {
		times = append(times, read.DeviceTime)
	}
	require.True(t, slices.IsSorted(times), "%v", times)
	require.Greater(t, times[19]-times[0], time.Second, "the reads span cycles and their rests")
}
