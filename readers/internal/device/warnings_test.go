package device

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestARepeatedThingIsShownOnlyWhileItKeepsHappening(t *testing.T) {
	var list warnings
	now := time.Unix(1_800_000_000, 0)
	repeatAfter := func(pause time.Duration) []Fault {
		now = now.Add(pause)
		list.repeat(now, Fault{Code: "again"})
		return list.shown(now)
	}
	for range 5 {
		require.Empty(t, repeatAfter(time.Hour))
	}
	require.Empty(t, repeatAfter(time.Minute))
	require.Len(t, repeatAfter(time.Minute), 1)
	require.Len(t, repeatAfter(time.Minute), 1)
	require.Empty(t, list.shown(now.Add(repeatedWithin+time.Second)))
}
