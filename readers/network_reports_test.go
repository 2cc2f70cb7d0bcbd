package readers_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/readers"
)

// story plays a device's messages through its decoder into a real detector, on a clock of its own.
type story struct {
	decoder  readers.Decoder
	detector *events.Detector
	elapsed  time.Duration
	made     map[events.Kind]int
}

func newStory(t *testing.T, profile string) *story {
	spec := networkSpec(t, profile, "")
	decoder, err := readers.NewDecoder(spec.Profile)
	require.NoError(t, err)
	s := &story{decoder: decoder, made: map[events.Kind]int{}}
	s.detector = events.NewDetector(s.now(), events.Settings{
		MissingAfter: time.Hour, VisitGap: time.Minute, Readers: readers.Describe([]readers.Spec{spec}),
		Shelves: []events.Shelf{{ID: "jam", Antennas: []string{"r/1"}, ItemGrams: 250}},
		KeyOf:   func(string) events.ProductKey { return "" },
	}, events.State{})
	return s
}

func (s *story) now() events.Moment {
	return events.Moment{Wall: time.Unix(1_800_000_000, 0).Add(s.elapsed), Elapsed: s.elapsed}
}

// say delivers a message, and then lets time pass.
func (s *story) say(topic, payload string, then time.Duration) {
	var batch readers.Batch
	s.decoder.Decode(&batch, topic, []byte(payload))
	s.detector.Observe(s.now(), "r", batch.Reads)
	for end := s.elapsed + then; s.elapsed < end; {
		s.elapsed += 50 * time.Millisecond
		s.detector.Advance(s.now())
	}
	for _, event := range s.detector.Drain().Events {
		s.made[event.Kind]++
	}
}

func TestAReaderThatReportsOnceMakesNoPickUpsAndIsNamed(t *testing.T) {
	s := newStory(t, "zebra-iotc")
	for n := range 20 {
		s.say("", fmt.Sprintf(`{"type":"SIMPLE","data":{"idHex":"aa%02d"}}`, n), 500*time.Millisecond)
	}
	for range 12 {
		s.say("", `{"type":"heartbeat"}`, 10*time.Second)
	}
	require.Zero(t, s.made[events.PickedUp])
	require.True(t, s.detector.Readers()[0].ReportsOnce)
}

func TestCheapReadersRepeatEachInTheirOwnWay(t *testing.T) {
	repeating := newStory(t, "esphome")
	for range 30 {
		repeating.say("rdm6300/tag", "7616525", 100*time.Millisecond)
	}
	require.Equal(t, 1, repeating.made[events.Appeared])
	require.Zero(t, repeating.made[events.Scanned])

	tapping := newStory(t, "tasmota")
	for range 2 {
		tapping.say("tele/door/SENSOR", `{"RC522":{"UID":"BA839D07"}}`, 5*time.Minute)
	}
	require.Equal(t, 2, tapping.made[events.Scanned])
}

func TestAPhantomTagMakesNoItem(t *testing.T) {
	s := newStory(t, "tasmota")
	s.say("tele/door/LWT", "Online", time.Second)
	s.say("tele/door/SENSOR", `{"RDM6300":{"UID":"00000000"}}`, time.Minute)
	require.Zero(t, s.made[events.Appeared]+s.made[events.PickedUp])
}

func TestAScaleThatZeroesItselfAtBootMakesNoPickUp(t *testing.T) {
	s := newStory(t, "tasmota")
	s.say("tele/jam/SENSOR", `{"HX711":{"Weight":2.400,"WeightRaw":12777}}`, 5*time.Second)
	s.say("tele/jam/LWT", "Offline", 5*time.Second)
	s.say("tele/jam/LWT", "Online", time.Second)
	s.say("tele/jam/SENSOR", `{"HX711":{"Weight":0.000,"WeightRaw":12775}}`, 5*time.Second)
	require.Zero(t, s.made[events.PickedUp])
	s.say("tele/jam/SENSOR", `{"HX711":{"Weight":0.000,"WeightRaw":12524}}`, 5*time.Second)
	require.Equal(t, 1, s.made[events.PickedUp], "a pick-up still shows, though Weight cannot go below zero")
}

func TestAWeightThatIsNoNumberIsAGap(t *testing.T) {
	s := newStory(t, "esphome")
	for _, state := range []string{"1200", "nan", "None", "1200"} {
		s.say("jam/sensor/hx711/state", state, 5*time.Second)
	}
	require.Zero(t, s.made[events.PickedUp]+s.made[events.PutBack])
}

func TestAReplayedBacklogIsCountedAndMarked(t *testing.T) {
	spec := networkSpec(t, "impinj-r700", "")
	spec.Webhook, spec.Password = true, "secret"
	rig := startNetwork(t, spec)
	post := func(ages ...time.Duration) {
		var records []string
		for _, age := range ages {
			records = append(records, fmt.Sprintf(`{"timestamp":%q,"tagInventoryEvent":{"epcHex":"AA"}}`, time.Now().Add(-age).Format(time.RFC3339Nano)))
		}
		require.NoError(t, rig.Post(t.Context(), "r", "secret", "here", strings.NewReader("["+strings.Join(records, ",")+"]")))
	}
	post(0)
	post(time.Hour, 59*time.Minute)
	post(time.Minute, 0)
	var stale []bool
	for _, read := range rig.readsOf("r", events.ReadSeen) {
		stale = append(stale, read.Stale)
	}
	require.Equal(t, []bool{false, true, true, true, false}, stale)
	require.EqualValues(t, 3, rig.Statuses()[0].StaleReads)
}
