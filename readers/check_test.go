package readers_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/fault"
	"shelfd/readers"
)

func TestARefusedSettingIsNamed(t *testing.T) {
	const port = "serial:///dev/ttyUSB0"
	for _, c := range []struct {
		field, profile string
		spec           readers.Spec
	}{
		{"region", "m100", readers.Spec{URL: port, Region: "jp"}},
		{"power_dbm", "m100", readers.Spec{URL: port, PowerDBm: 40}},
		{"baud", "m100", readers.Spec{URL: port, Baud: 14400}},
		{"antennas", "m100", readers.Spec{URL: port, Antennas: []int{2}}},
		{"url", "m100", readers.Spec{}},
		{"url", "llrp", readers.Spec{}},
		{"url", "llrp", readers.Spec{URL: "llrp://"}},
		{"url", "tasmota", readers.Spec{URL: port}},
		{"topic", "tasmota", readers.Spec{Topic: "region/#/baud"}},
		{"status_topic", "tasmota", readers.Spec{StatusTopic: "a/#/b"}},
		{"fingerprint", "impinj-r700", readers.Spec{Fingerprint: "12"}},
		{"control_url", "impinj-r700", readers.Spec{ControlURL: "reader"}},
	} {
		c.spec.Profile = networkSpec(t, c.profile, "").Profile
		err := readers.NewManager(readers.Options{}).Check([]readers.Spec{c.spec})
		require.Error(t, err, c.field)
		require.Equal(t, c.field, fault.From(err).Field, err)
	}
}
