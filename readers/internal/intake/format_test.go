package intake

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
)

func TestTheFormatIsJudgedByRunsOfBadMessages(t *testing.T) {
	messages := map[string]decoded{
		"tag":     {topic: "data", reads: []events.Read{{Kind: events.ReadSeen, Tag: "AA"}}},
		"bad":     {topic: "data", rejected: true},
		"mixed":   {topic: "data", rejected: true, reads: []events.Read{{Kind: events.ReadSeen, Tag: "AA"}}},
		"unknown": {topic: "data", reads: []events.Read{{}}},
		"chatter": {topic: "log", rejected: true},
		"alive":   {topic: "status", reads: []events.Read{{Kind: events.ReadAlive}}},
		"lost":    {topic: "status", reads: []events.Read{{Kind: events.ReadLost}}},
	}
	// A story names messages, and pauses as durations.
	for _, c := range []struct {
		story      string
		continuous bool
		want       formatState
	}{
		{"bad", false, formatDoubtful},
		{"alive bad bad bad", false, formatWrong},
		{"tag bad bad", false, formatFits},
		{"tag bad bad bad", false, formatWrong},
		{"tag bad bad bad tag", false, formatFits},
		{"tag chatter chatter chatter", false, formatFits},
		{"mixed mixed mixed", false, formatFits},
		{"bad bad bad alive", false, formatWrong},
		{"bad bad bad 10s alive", false, formatFits},
		{"bad bad bad lost", false, formatDoubtful},
		{"bad bad bad lost alive", false, formatFits},
		{"tag 1s bad bad bad", true, formatDoubtful},
		{"tag bad bad 1s bad", true, formatWrong},
		{"unknown unknown", true, formatFits},
		{"unknown unknown unknown", true, formatDoubtful},
		{"alive unknown unknown unknown", true, formatFits},
		{"tag unknown unknown unknown", true, formatFits},
	} {
		check := formatCheck{continuous: c.continuous}
		now := time.Unix(1_800_000_000, 0)
		for step := range strings.FieldsSeq(c.story) {
			if pause, err := time.ParseDuration(step); err == nil {
				now = now.Add(pause)
			} else {
				check.note(now, messages[step])
			}
		}
		require.Equal(t, c.want, check.state, c.story)
	}
}

func TestAStreamOfGarbageIsNotVouchedForByItsPolls(t *testing.T) {
	known, err := profiles.Load("")
	require.NoError(t, err)
	profile, err := known.Get("impinj-r700")
	require.NoError(t, err)
	var kinds []events.ReadKind
	in := New(device.NewSession(device.Spec{Name: "r", Profile: profile}, func(report events.Report) {
		for _, read := range report.Reads {
			kinds = append(kinds, read.Kind)
		}
	}, nil))
	defer in.Close()
	for range badInARow {
		in.Take(&Message{Payload: []byte("<html>"), Awaited: true})
	}
	in.Say(events.Read{Kind: events.ReadAlive})
	require.NotContains(t, kinds, events.ReadAlive)

	in.Take(&Message{Payload: []byte(`{"tagInventoryEvent":{"epcHex":"AA01"}}`), Awaited: true})
	in.Say(events.Read{Kind: events.ReadAlive})
	require.Contains(t, kinds, events.ReadAlive)
	require.Empty(t, in.Session.Status().Warnings)
}
