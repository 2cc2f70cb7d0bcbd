package events

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

// oneReader is a detector with the on-change reader r, whose antenna is the shelf tea.
type oneReader struct {
	*Detector
	clock    Moment
	settings Settings
}

func newOneReader() *oneReader {
	o := &oneReader{settings: Settings{
		Readers: []Reader{{Name: "r", Life: LifeWill}},
		Shelves: []Shelf{{ID: "tea", Antennas: []string{"r/1"}}},
	}}
	o.Detector = NewDetector(o.clock, o.settings, State{})
	return o
}

func (o *oneReader) sayThenWait(read Read, span time.Duration) {
	o.Observe(o.clock, "r", []Read{read})
	for range span / (50 * time.Millisecond) {
		o.clock.Elapsed += 50 * time.Millisecond
		o.Advance(o.clock)
	}
}

func (o *oneReader) flap(times int, every time.Duration) {
	for range times {
		o.sayThenWait(Read{Kind: ReadLost}, every/2)
		o.sayThenWait(Read{Kind: ReadAlive}, every/2)
	}
}

func (o *oneReader) drainKinds() (kinds []Kind) {
	for _, e := range o.Drain().Events {
		kinds = append(kinds, e.Kind)
	}
	return kinds
}

func TestAFlappingReaderStaysDownUntilItHolds(t *testing.T) {
	o := newOneReader()
	o.sayThenWait(Read{Kind: ReadPresent, Tag: "AA"}, time.Minute)
	o.Drain()

	o.flap(3600, time.Second)
	kinds := o.drainKinds()
	require.Len(t, kinds, 2*flappingDrops-1)
	require.Equal(t, ReaderDown, kinds[len(kinds)-1])
	require.Equal(t, StateDown, o.Readers()[0].State)
	require.True(t, o.Readers()[0].Flapping)
	require.False(t, o.Shelves()[0].Known)

	o.sayThenWait(Read{Kind: ReadAbsent, Tag: "AA"}, 0)
	require.Equal(t, []Kind{PickedUp}, o.drainKinds(), "what it reports still counts")

	o.sayThenWait(Read{Kind: ReadAlive}, steadyAfter)
	require.Contains(t, o.drainKinds(), ReaderUp)
	require.Equal(t, StateUp, o.Readers()[0].State)
	require.True(t, o.Shelves()[0].Known)
}

func TestAFlappingReaderThatStaysAwayIsSimplyDown(t *testing.T) {
	o := newOneReader()
	o.flap(10, time.Second)
	o.Drain()
	o.sayThenWait(Read{Kind: ReadLost}, time.Minute)
	require.Empty(t, o.drainKinds())
	require.False(t, o.Readers()[0].Flapping)
	o.sayThenWait(Read{Kind: ReadAlive}, 0)
	require.Equal(t, []Kind{ReaderUp}, o.drainKinds())
}

func TestRareDropsAreEachAnnounced(t *testing.T) {
	o := newOneReader()
	o.flap(10, 2*steadyAfter)
	require.Len(t, o.drainKinds(), 20)
}

func TestTheLastReadsOfARemovedReaderDoNotBringItBack(t *testing.T) {
	o := newOneReader()
	o.sayThenWait(Read{Kind: ReadPresent, Tag: "AA"}, 0)
	o.Configure(o.clock, Settings{Shelves: o.settings.Shelves})
	o.Drain()
	o.sayThenWait(Read{Kind: ReadPresent, Tag: "AA"}, 0)
	require.Empty(t, o.drainKinds())
	require.Empty(t, o.Readers())
	require.False(t, o.Shelves()[0].Known)

	o.Configure(o.clock, o.settings)
	o.sayThenWait(Read{Kind: ReadPresent, Tag: "AA"}, 0)
	require.Equal(t, []Kind{ReaderUp, Appeared}, o.drainKinds(), "it can be added again")
}
