package demo

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/demo/shop"
	"shelfd/internal/e2e/testrig"
	"shelfd/readers"
)

func TestAPhoneThatStaysInTheFieldIsFoundByMovement(t *testing.T) {
	t.Parallel()
	s, err := shop.New()
	require.NoError(t, err)
	phones := s.Shelves[0]
	for i := range 8 {
		s.Put(phones, shop.Item{Tag: fmt.Sprintf("AA%02d", i), Product: phones.Products[i%len(phones.Products)]})
	}
	a := testrig.Serve(t, "[[reader]]\nname = 'front'\nprofile = 'impinj-r700'\n")
	broker := func() string { return testrig.Address(a.BrokerPort) }
	go r700(s, frontReader, broker, func() bool { return true }).run(t.Context())
	a.Expect(events.Appeared, 8)
	// awaitReads waits until a tag has been read so many more times.
	awaitReads := func(tag string, more int) {
		count := func() int {
			live := testrig.GetJSON[struct{ Sightings []readers.Sighting }](a, "/api/v1/readers/front/live").Sightings
			if at := slices.IndexFunc(live, func(s readers.Sighting) bool { return s.Tag == tag }); at >= 0 {
				return live[at].Reads
			}
			return 0
		}
		enough := count() + more
		a.Await("the tag is read", func() bool { return count() >= enough })
	}
	awaitReads("AA00", 30)

	hand := visitor{shop: s}
	require.True(t, hand.lift(time.Now()))
	lifted := a.Expect(events.PickedUp, 1)[0]
	require.Equal(t, "AA00", lifted.Tag)
	require.False(t, lifted.Inferred)
	awaitReads("AA00", 30)
	require.Empty(t, a.Events(events.PutBack), "it is read, and still in hand")

	hand.putBack(time.Now())
	require.Equal(t, "AA00", a.Expect(events.PutBack, 1)[0].Tag)
	require.Len(t, a.Events(events.PickedUp), 1)
}
