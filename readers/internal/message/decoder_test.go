package message

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	profiles "shelfd/firmware-profiles"
	"shelfd/readers/internal/device"
)

func TestRecordsPastTheLimitAreSkippedAndTold(t *testing.T) {
	decoder := New(&profiles.Profile{Message: profiles.Message{JSON: []profiles.JSONRule{{Tag: "tag"}}}})
	for _, excess := range []int{1000, 0} {
		var batch device.Batch
		decoder.Decode(&batch, "", []byte(strings.Repeat("{}\n", maxRecords+excess)))
		require.Equal(t, maxRecords, len(batch.Reads))
		require.Equal(t, excess > 0, strings.Contains(batch.Cause, "more than 120000 records"))
	}
}
