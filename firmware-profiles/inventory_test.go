package profiles

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestInventorySettingsThatWouldHideRestingTagsAreRefused(t *testing.T) {
	require.NoError(t, Inventory{Session: new(1), SearchMode: "single-target", RFMode: 1210}.validate())
	for want, wrong := range map[string]Inventory{
		"from 0 to 3":       {Session: new(4)},
		"answers only once": {Session: new(2), SearchMode: "single-target"},
		"dual-target":       {SearchMode: "tag-focus"},
		"such as 1210":      {RFMode: -1},
	} {
		require.ErrorContains(t, wrong.validate(), want)
	}
}

func TestTrapsThatOnlyTheDeviceCanAvoidAreInItsSetUp(t *testing.T) {
	set, err := Load("")
	require.NoError(t, err)
	for name, advice := range map[string]string{"tasmota": "Sensor34 10 1", "esphome": "waits 2.5 s"} {
		profile, err := set.Get(name)
		require.NoError(t, err)
		require.Contains(t, strings.Join(profile.Setup, " "), advice)
	}
}
