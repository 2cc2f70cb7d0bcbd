package proofs

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

// change is one message of an on-change reader.
type change struct {
	tag     string
	present bool
}

// TestKillsLoseNothingAndDoubleNothing places items and lifts them again, resending
// only what was not acknowledged, while the appliance is killed at seeded moments.
func TestKillsLoseNothingAndDoubleNothing(t *testing.T) {
	const itemsATurn = 60
	kills := testrig.Scale(t, "SHELFD_KILLS", 15)
	dice := rand.New(rand.NewPCG(1, 2))
	office := startHeadOffice(t)
	browser := &screen{}
	shop := testrig.NewAppliance(t, "[detector]\nmissing_after = \"1d\"\n"+testrig.PresenceReader+office.table)

	var waiting []change
	items := 0
	for turn := 0; turn < kills || len(waiting) > 0; turn++ {
		if turn < kills && dice.IntN(10) == 0 {
			shop.Launch() // this one dies while it starts
			time.Sleep(time.Duration(dice.IntN(60)) * time.Millisecond)
			shop.Kill()
			continue
		}
		for ; turn < kills && len(waiting) < 2*itemsATurn; items++ {
			tag, _ := testrig.SGTIN(1, items)
			waiting = append(waiting, change{tag, true})
		}
		browser.watch(t, shop.Start())
		waiting = publishUntilKilled(t, shop, waiting, turn < kills, dice)
	}

	archive := shop.Start().Events()
	stories := map[string][]events.Kind{}
	for i, event := range archive {
		require.EqualValues(t, i+1, event.Seq)
		if event.Tag != "" {
			stories[event.Tag] = append(stories[event.Tag], event.Kind)
		}
	}
	require.Len(t, stories, items)
	for tag, story := range stories {
		require.Equal(t, []events.Kind{events.Appeared, events.PickedUp}, story, tag)
	}
	browser.watching.Wait()
	require.NotEmpty(t, browser.shown)
	for _, shown := range browser.shown {
		require.Equal(t, archive[shown.Seq-1], shown)
	}
	office.requireHolds(t, archive)
	t.Logf("%d kills, %d items, %d events stored, %d shown", kills, items, len(archive), len(browser.shown))
}

// publishUntilKilled gives what is left to send: what was not acknowledged, and the lifting of what was placed.
func publishUntilKilled(t *testing.T, shop *testrig.Appliance, waiting []change, early bool, dice *rand.Rand) (left []change) {
	publisher := testrig.NewPublisher(t, shop.BrokerPort)
	cut := len(waiting)
	if early {
		cut = 1 + dice.IntN(len(waiting))
	}
	tokens := make([]mqtt.Token, cut)
	for i, next := range waiting[:cut] {
		tokens[i] = publisher.Publish("readers/p/data", 1, false, fmt.Sprintf(`{"tag":%q,"present":%t}`, next.tag, next.present))
		time.Sleep(time.Duration(dice.IntN(400)) * time.Microsecond)
	}
	if early {
		time.Sleep(time.Duration(dice.IntN(3000)) * time.Microsecond)
	} else {
		require.True(t, tokens[cut-1].WaitTimeout(testrig.Patience))
	}
	shop.Kill()
	left = slices.Clone(waiting[cut:])
	for i, token := range tokens {
		if acknowledged := token.WaitTimeout(time.Millisecond) && token.Error() == nil; !acknowledged {
			left = append(left, waiting[i])
		} else if waiting[i].present {
			left = append(left, change{waiting[i].tag, false})
		}
	}
	return left
}
