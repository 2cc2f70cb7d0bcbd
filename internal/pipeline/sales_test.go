package pipeline_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/e2e/testrig"
)

func TestNothingGoesMissingUntilEveryTillIsHeard(t *testing.T) {
	r := newRig(t, testrig.OpenStore(t))
	r.SetSalesHeard("front", false)
	r.SetSalesHeard("web", false)
	r.Submit(report(events.ReadAlive, ""))
	r.Submit(report(events.ReadPresent, "A"))
	r.Submit(report(events.ReadAbsent, "A"))
	r.SetSalesHeard("front", true)
	r.pass(61*time.Minute, func() {})
	require.NotContains(t, r.story(), events.Missing)

	r.SetSalesHeard("web", true)
	r.pass(2*time.Second, func() {})
	require.Contains(t, r.story(), events.Missing)
}
