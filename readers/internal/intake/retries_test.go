package intake

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/readers/internal/message"
)

func TestACounterMayStartAgainAndADateMayNot(t *testing.T) {
	var retries Retries
	start, counted, dated := time.Unix(0, 0), message.Mark{Digest: 1}, message.Mark{Digest: 2, Dated: true}
	require.False(t, retries.Repeats(start, counted))
	require.False(t, retries.Repeats(start, dated))
	require.True(t, retries.Repeats(start.Add(counterLasts-time.Second), counted))
	require.False(t, retries.Repeats(start.Add(counterLasts), counted))
	require.True(t, retries.Repeats(start.Add(24*time.Hour), dated))

	for n := range uint64(5 * rememberedRecords) {
		retries.Repeats(start, message.Mark{Digest: 10 + n})
	}
	require.LessOrEqual(t, len(retries.recent)+len(retries.older), 2*rememberedRecords)
	require.True(t, retries.Repeats(start, message.Mark{Digest: 10 + 4*rememberedRecords}))
}
