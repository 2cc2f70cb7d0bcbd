package readers_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers/broker"
)

func TestRefusedDevicesAreListedUntilTheySignIn(t *testing.T) {
	spec := networkSpec(t, "generic-presence", "")
	spec.Password = "secret"
	rig := startNetwork(t, spec)
	port := rig.listen(false).Addr().Port
	for _, login := range [][2]string{{"new", "admin"}, {"new", "admin"}, {"old", "r"}} {
		_, err := tryConnect(t, mqttOptions(port).SetClientID(login[0]).SetUsername(login[1]).SetPassword("mistyped"))
		require.Error(t, err)
	}
	var got []string
	for _, one := range rig.RefusedSignIns() {
		got = append(got, fmt.Sprintf("%s %s %s %d %q %s", one.ClientID, one.Address, one.Username, one.Attempts, one.Reader, one.Code))
		require.NotEmpty(t, one.Mend)
		require.NotContains(t, fmt.Sprint(one), "mistyped")
	}
	require.Equal(t, []string{`old 127.0.0.1 r 1 "r" credentials`, `new 127.0.0.1 admin 2 "" unknown_device`}, got)

	connect(t, mqttOptions(port).SetClientID("new").SetUsername("r").SetPassword("secret"))
	require.Empty(t, rig.RefusedSignIns())
}

func TestTheListOfRefusedDevicesIsBounded(t *testing.T) {
	rig := startNetwork(t)
	refuse := func(host, id int) {
		require.Nil(t, rig.Admit(broker.Login{ClientID: fmt.Sprint(id), Username: strings.Repeat("é", 5000), Address: fmt.Sprintf("192.0.2.%d:5000", host)}))
	}
	refuse(1, 0)
	for id := range 100 {
		refuse(2, id)
	}
	list := rig.RefusedSignIns()
	require.Len(t, list, 9)
	require.Equal(t, "192.0.2.1", list[8].Address, "one restless device pushes out no other")
	require.Len(t, list[0].Username, 128)
	for host := range 200 {
		refuse(host, 0)
	}
	require.Len(t, rig.RefusedSignIns(), 64)
}

func TestARetriedPostActsOnceWhereItsRecordsAreStamped(t *testing.T) {
	for _, c := range []struct {
		profile, record string
		taps            int
	}{
		{"generic-json", `{"tag":"AA","seq":%d}`, 3},
		{"generic-presence", `{"tag":"AA","present":true,"time":"2026-01-05T10:00:0%dZ"}`, 3},
		{"impinj-r700", `{"timestamp":"2026-01-05T10:00:0%dZ","tagInventoryEvent":{"epcHex":"AA"}}`, 3},
		{"zebra-iotc", `{"data":{"idHex":"aa","eventNum":%d},"timestamp":"2026-01-05T10:00:00.000+0000"}`, 3},
		{"tasmota", `{"Time":"2026-01-05T10:00:0%d","RC522":{"UID":"AA"}}`, 3},
		{"generic-json", `{"tag":"AA","antenna":%d}`, 7},
	} {
		spec := networkSpec(t, c.profile, "")
		spec.Webhook, spec.Password = true, "secret"
		if c.profile != "tasmota" {
			spec.Reports = profiles.Once
		}
		rig := startNetwork(t, spec)
		one, two, three := fmt.Sprintf(c.record, 1), fmt.Sprintf(c.record, 2), fmt.Sprintf(c.record, 3)
		for _, body := range []string{one, one, "[" + one + "," + two + "]", "[" + two + "," + three + "," + one + "]"} {
			require.NoError(t, rig.Post(t.Context(), "r", "secret", "here", strings.NewReader(body)))
		}
		require.Len(t, rig.readsOf("r", events.ReadTap), c.taps, c.record)
	}
}
