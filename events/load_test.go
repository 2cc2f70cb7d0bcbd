package events

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// stockroom reads many resting tags in rounds, in batches as a network reader sends them.
type stockroom struct {
	*Detector
	reads    []Read
	next     int
	now      time.Duration
	nextTick time.Duration
}

const batch = 50

func newStockroom(tags int) *stockroom {
	s := &stockroom{Detector: NewDetector(Moment{}, Settings{}, State{})}
	// A reader's order is not the one in which the tags were first seen.
	for _, order := range [][]int{rand.New(rand.NewPCG(1, 1)).Perm(tags), rand.New(rand.NewPCG(2, 2)).Perm(tags)} {
		s.reads = nil
		for _, n := range order {
			s.reads = append(s.reads, Read{
				Kind: ReadSeen, Tag: fmt.Sprintf("3034257BF7194E40%08X", n), Antenna: 1 + n%4,
				RSSI: -55, HasRSSI: true, Phase: 1, HasPhase: true, FreqMHz: 865.7,
			})
		}
		for range 10 * tags / batch {
			s.read()
		}
	}
	return s
}

// read sends one batch. A round takes half a second.
func (s *stockroom) read() Changes {
	s.now += second / 2 * batch / time.Duration(len(s.reads))
	s.Observe(Moment{Elapsed: s.now}, "r", s.reads[s.next:s.next+batch])
	s.next = (s.next + batch) % len(s.reads)
	if s.now >= s.nextTick {
		s.nextTick += wheelTick
		s.Advance(Moment{Elapsed: s.now})
	}
	return s.Drain()
}

func TestRestingTagsCostNoAllocation(t *testing.T) {
	s := newStockroom(1000)
	require.Zero(t, testing.AllocsPerRun(10, func() {
		for range 100 {
			if !s.read().Empty() {
				t.Fatal("something changed")
			}
		}
	}))
}

func TestAFloodOfInventedTagsIsBoundedAndStarvesNoRealOne(t *testing.T) {
	s, tags := stocked(t, LifeBeat, 8)
	silence(tags[0])
	for n := range 3 * maxCandidates {
		if n == maxCandidates {
			s.place("B1", 1, -50)
		}
		s.Observe(s.clock, "r", []Read{{Kind: ReadSeen, Tag: fmt.Sprint("F", n)}})
		if n%500 == 0 {
			s.wait(step)
		}
	}
	s.expect("picked_up A0", "appeared B1")
	require.LessOrEqual(t, len(s.candidates.items), maxCandidates)
}

func TestOneReaderCannotFillTheStore(t *testing.T) {
	d := NewDetector(Moment{}, Settings{}, State{})
	for n := range crowdedItems + 10 {
		d.Observe(Moment{}, "flood", []Read{{Kind: ReadPresent, Tag: fmt.Sprint(n)}})
		d.out.Events = d.out.Events[:0]
	}
	d.Observe(Moment{}, "real", []Read{{Kind: ReadPresent, Tag: "A1"}, {Kind: ReadPresent, Tag: "A2", Antenna: maxAntenna + 1}, {Kind: ReadPresent}})
	flood, real := d.Readers()[0], d.Readers()[1]
	require.Equal(t, []int{crowdedItems, 10, 1, 2}, []int{flood.Items, int(flood.Refused), real.Items, int(real.Refused)})
}

// BenchmarkRead is the cost of one read of a resting tag, with its share of the timers.
func BenchmarkRead(b *testing.B) {
	for _, tags := range []int{100, 10_000, 100_000} {
		b.Run(fmt.Sprint(tags, "_tags"), func(b *testing.B) {
			s := newStockroom(tags)
			for b.Loop() {
				s.read()
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batch), "ns/read")
			b.ReportMetric(0, "ns/op")
			with := heapBytes()
			s.Detector = nil
			b.ReportMetric(float64(with-heapBytes())/float64(len(s.reads)), "B/tag")
			runtime.KeepAlive(s)
		})
	}
}

// BenchmarkStall is the cost of 10,000 tags falling silent together, until their reader is down.
func BenchmarkStall(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		s := newStockroom(10_000)
		b.StartTimer()
		for end := s.now + 6*second; s.now < end; s.now += wheelTick {
			s.Advance(Moment{Elapsed: s.now})
		}
	}
}

func heapBytes() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}
