package readers_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
	"shelfd/readers"
)

func TestAnR700IsStartedFollowedAndStopped(t *testing.T) {
	t.Parallel()
	reader := newR700(t)
	rig := startNetwork(t, reader.spec(t, "wrong"))
	rig.awaitCode("credentials")

	spec := reader.spec(t, "impinj")
	spec.Antennas = []int{2}
	spec.PowerDBm = 23.3
	require.NoError(t, rig.Apply([]readers.Spec{spec}))
	require.Equal(t, "AA01", rig.await(events.ReadSeen, 1)[0].Tag)
	want := r700Antenna{Port: 2, Cdbm: 2325, Session: 2, SearchMode: "dual-target", Mode: 1110}
	require.Equal(t, []r700Antenna{want}, reader.ours().Antennas)

	reader.run("")
	reader.awaitStart(t)
	rig.Close()
	require.Empty(t, reader.active())
}

func TestAnR700ThatPublishesIsStartedUnlessItRunsAnotherPreset(t *testing.T) {
	t.Parallel()
	reader := newR700(t)
	spec := reader.spec(t, "impinj")
	spec.URL, spec.ControlURL = "", spec.URL
	rig := startNetwork(t, spec)
	reader.awaitStart(t)
	require.Empty(t, rig.readsOf("r", events.ReadAlive), "a started reader may still not reach the broker")

	reader.run("theirs")
	rig.Close()
	require.Equal(t, "theirs", reader.active())
}

func TestAnR700IsAskedForPhaseUnlessItsFirmwareHasNone(t *testing.T) {
	t.Parallel()
	read := startNetwork(t, newR700(t).spec(t, "impinj")).await(events.ReadSeen, 1)[0]
	require.True(t, read.HasPhase)
	require.Equal(t, 915.25, read.FreqMHz)
	require.NotZero(t, read.DeviceTime)

	early := newR700(t)
	early.change(func() { early.noPhase = true })
	require.False(t, startNetwork(t, early.spec(t, "impinj")).await(events.ReadSeen, 1)[0].HasPhase)
}

func TestAnR700GetsARadioModeOfItsOwnRegion(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ own, chosen, want int }{
		"its default preset's": {own: 201, want: 201},
		"no default preset":    {want: 1210},
		"the profile's":        {own: 201, chosen: 1210, want: 1210},
	} {
		reader := newR700(t)
		reader.change(func() {
			reader.region = "ETSI EN 302 208"
			reader.modes = []int{201, 1210}
			reader.presets["default"].Antennas[0].Mode = c.own
		})
		spec := reader.spec(t, "impinj")
		spec.Profile.Inventory.RFMode = c.chosen
		startNetwork(t, spec).await(events.ReadSeen, 1)
		require.Equal(t, c.want, reader.ours().Antennas[0].Mode, name)
	}
}

func TestAStalledR700StreamIsNoSignOfLifeAndIsOpenedAgain(t *testing.T) {
	t.Parallel()
	reader := newR700(t)
	rig := startNetwork(t, reader.spec(t, "impinj"))
	rig.await(events.ReadSeen, 1)
	signs := len(rig.readsOf("r", events.ReadAlive))
	reader.change(func() { reader.stalls++ })
	rig.awaitCode("silent")
	require.LessOrEqual(t, len(rig.readsOf("r", events.ReadAlive)), signs+1, "only one on its way may still come")
	rig.awaitMore(events.ReadSeen)
}

func TestAStalledR700StreamPicksNothingUp(t *testing.T) {
	t.Parallel()
	reader := newR700(t)
	spec := reader.spec(t, "impinj")
	const table = "[[reader]]\nname = 'r'\nprofile = 'impinj-r700'\nurl = %q\nfingerprint = %q\n"
	shop := testrig.Serve(t, fmt.Sprintf(table, spec.URL, spec.Fingerprint))
	shop.Expect(events.Appeared, 1)
	reader.await(t, "the tag has rested for some seconds", func() bool { return reader.statusAsked > 4 })
	reader.change(func() { reader.stalls++ })
	shop.Expect(events.ReaderDown, 1)
	shop.Expect(events.ReaderUp, 2)
	require.Empty(t, shop.Events(events.PickedUp))
}

func TestAnR700WithAnEmptyShelfLivesByItsKeepAlives(t *testing.T) {
	t.Parallel()
	reader := newR700(t)
	reader.change(func() { reader.empty = true })
	rig := startNetwork(t, reader.spec(t, "impinj"))
	rig.await(events.ReadAlive, 5)
	require.Empty(t, rig.readsOf("r", events.ReadLost))
}

func TestAnR700ThatIsNotIdleIsSentNoStart(t *testing.T) {
	t.Parallel()
	for _, status := range []string{"armed", "starting", "stopping"} {
		t.Run(status, func(t *testing.T) {
			t.Parallel()
			reader := newR700(t)
			reader.change(func() {
				reader.status = status
				reader.activeID = "theirs"
			})
			rig := startNetwork(t, reader.spec(t, "impinj"))
			reader.await(t, "its status is asked twice", func() bool { return reader.statusAsked >= 2 })
			if status == "armed" {
				require.Contains(t, rig.awaitCode("not_started").Message, "trigger")
			}
			require.Empty(t, reader.ours().Antennas)
			require.Equal(t, "theirs", reader.active())
			require.Empty(t, rig.readsOf("r", events.ReadAlive))

			reader.run("")
			rig.await(events.ReadSeen, 1)
		})
	}
}
