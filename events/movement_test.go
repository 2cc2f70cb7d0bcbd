package events

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// phased has four tags that have rested on r/1, each read twenty times a second with its phase.
func phased(t *testing.T, channels int) (*store, []*radio) {
	s := withReader(t, LifeBeat)
	for i := range 4 {
		r := s.place(fmt.Sprint("A", i), 1, -55)
		r.every = 50 * milli
		r.channels = channels
		r.metres = 1 + float64(i)/10
	}
	s.wait(30 * second)
	require.Len(t, s.take(Appeared), 4)
	s.log = nil
	return s, s.radios
}

// carry moves tags away from the antenna at a speed in metres a second.
func (s *store) carry(length time.Duration, speed float64, radios ...*radio) {
	for range length / step {
		for _, r := range radios {
			r.metres += speed * step.Seconds()
		}
		s.wait(step)
	}
}

// sway moves a tag by a few centimetres, as a hand that holds it does.
func (s *store) sway(length time.Duration, r *radio) {
	for range length / second {
		speed := 0.04 + 0.04*s.dice.Float64()
		out := time.Duration(30+s.dice.IntN(40)) * step
		s.carry(out, speed, r)
		s.carry(second-out, -speed*out.Seconds()/(second-out).Seconds(), r)
	}
}

// lift takes a tag up for some seconds, and puts it down a little further on.
func (s *store) lift(r *radio) {
	s.carry(second, 0.3, r)
	s.sway(3*second, r)
	s.carry(second, -0.28, r)
	s.wait(5 * second)
}

func TestALiftWithinTheFieldIsOnePickUpHoweverLong(t *testing.T) {
	for _, channels := range []int{1, 4, 50} {
		s, tags := phased(t, channels)
		s.carry(second, 0.3, tags[0])
		s.expect("picked_up A0")
		s.sway(90*second, tags[0])
		s.carry(second, -0.28, tags[0])
		require.Empty(t, s.take(PutBack), "%d channels", channels)
		s.wait(15 * second)
		require.Len(t, s.take(PutBack), 1, "%d channels", channels)
		require.InDelta(t, 92_000, s.take(PutBack)[0].HeldMS, 3000, "%d channels", channels)
		s.expect("put_back A0")
	}
}

func TestReadsThatArriveInBatchesAreTimedByTheDevice(t *testing.T) {
	s := withReader(t, LifeBeat)
	tag := &radio{tag: "A0", dBm: -55, channels: 1}
	send := func(batches int, speed float64) {
		for range batches {
			var reads []Read
			for range 10 {
				s.wait(50 * milli)
				tag.metres += speed / 20
				read := s.readOf(tag)
				read.DeviceTime = time.Hour + s.clock.Elapsed
				reads = append(reads, read)
			}
			s.say(reads...)
		}
	}
	send(40, 0)
	s.expect("reader_up r", "appeared A0")
	send(2, 0.3)
	s.expect("picked_up A0")
	send(10, 0)
	s.expect("put_back A0")
}

func TestAHoldOutlastsARestart(t *testing.T) {
	s, tags := phased(t, 1)
	s.carry(second, 0.3, tags[0])
	s.restart(second)
	s.sway(20*second, tags[0])
	s.expect("picked_up A0")
	s.wait(10 * second)
	require.Len(t, s.take(PutBack), 1)
}

func TestAnItemInHandIsNotMissingWhileItsShelfReadsIt(t *testing.T) {
	s, tags := phased(t, 1)
	s.configure(func(c *Settings) { c.MissingAfter = 20 * second })
	s.carry(second, 0.3, tags[0])
	s.sway(time.Minute, tags[0])
	s.expect("picked_up A0")
	s.hide(21*second, tags[0])
	s.expect("missing A0")
}

func TestANudgeIsRetracted(t *testing.T) {
	s, tags := phased(t, 1)
	s.carry(300*milli, 0.4, tags[0])
	s.carry(300*milli, -0.4, tags[0])
	s.wait(10 * second)
	s.expect("picked_up A0", "retracted A0")
}

func TestAHandNearbyIsNothing(t *testing.T) {
	s, tags := phased(t, 1)
	for i := range 400 {
		near := math.Sin(math.Pi * float64(i) / 400)
		tags[0].bend = 0.8 * near * math.Sin(float64(i)/15)
		tags[0].dBm = -55 - 14*near
		s.wait(step)
	}
	s.wait(10 * second)
	s.expect()
}

func TestAKnockedShelfIsNoLift(t *testing.T) {
	s, tags := phased(t, 1)
	s.carry(second, 0.3, tags...)
	s.wait(10 * second)
	s.expect()
}

func TestAShelfCanIgnoreMovement(t *testing.T) {
	s, tags := phased(t, 1)
	s.configure(func(c *Settings) { c.Shelves = []Shelf{{ID: "rail", Antennas: []string{"r/1"}, IgnoreMovement: true}} })
	s.lift(tags[0])
	s.expect()
	s.hide(10*second, tags[0])
	s.wait(second)
	s.expect("picked_up A0", "put_back A0")
}

func TestAHoldWithNoPhaseIsOnePickUp(t *testing.T) {
	s, tags := stocked(t, LifeBeat, 4)
	for i := range 900 {
		tags[0].dBm = -70 + 3*math.Sin(float64(i)/9)
		s.wait(100 * milli)
	}
	tags[0].dBm = -55
	s.wait(time.Minute)
	require.InDelta(t, 90_000, s.take(PutBack)[0].HeldMS, 3000)
	s.expect("picked_up A0", "put_back A0")
}

func TestAShelfSaysHowItDetects(t *testing.T) {
	is := func(s *store, method Method, rate float64, advice ...Advice) {
		t.Helper()
		got, ok := s.Detection("r/1")
		require.True(t, ok)
		require.Equal(t, method, got.Method)
		require.InDelta(t, rate, got.ReadsPerSecond, 1)
		require.Equal(t, advice, got.Advice)
	}
	s, tags := phased(t, 1)
	is(s, ByMovement, 20)
	for _, r := range tags {
		r.every = 200 * milli
	}
	s.wait(5 * time.Minute)
	is(s, ByMovement, 5, AdviceReadFaster)
	s, _ = phased(t, 50)
	is(s, ByMovement, 20, AdviceFewerChannels)
	s, _ = stocked(t, LifeBeat, 4)
	is(s, ByLeaving, 10, AdviceSendPhase)

	s = withReader(t, LifeNone)
	_, ok := s.Detection("r/1")
	require.False(t, ok)
	s.absent(1, "A0")
	is(s, "", 0, AdviceAddItems)
	s.present(1, "A0")
	is(s, ByLeaving, 0, AdviceRepeatTags)
	s = withReader(t, LifeNone)
	s.loads(1000)
	is(s, ByWeight, 10)
}
