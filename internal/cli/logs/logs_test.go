package logs

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestARepeatingFaultIsCountedNotPrinted(t *testing.T) {
	var out strings.Builder
	handler := New(&out, slog.LevelInfo).Handler()
	start := time.Now()
	say := func(after time.Duration, reader string) {
		record := slog.NewRecord(start.Add(after), slog.LevelWarn, "link lost", 0)
		record.AddAttrs(slog.String("reader", reader), slog.Duration("cause", after))
		require.NoError(t, handler.Handle(t.Context(), record))
	}
	for second := range 100 {
		say(time.Duration(second)*time.Second, "a")
	}
	say(time.Minute, "b")
	say(window, "a")

	require.Equal(t, burst+1, strings.Count(out.String(), "reader=a"))
	require.Contains(t, out.String(), "reader=b")
	require.Contains(t, out.String(), "repeats_left_out=97")
}
