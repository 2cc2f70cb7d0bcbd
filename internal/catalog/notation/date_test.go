package notation

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestParseDate(t *testing.T) {
	for cell, want := range map[string]string{
		"2026-04-03": "2026-04-03T00:00:00Z", "4/3/26": "2026-04-03T00:00:00Z", "03.04.2026": "2026-04-03T00:00:00Z",
		"2026年4月3日": "2026-04-03T00:00:00Z", "Apr 3, 2026 1:05 pm": "2026-04-03T13:05:00Z", "46115.5": "2026-04-03T12:00:00Z",
		"2026-04-03T13:00-0800": "2026-04-03T13:00:00-08:00",
	} {
		date, ok := ParseDate(cell, MonthFirst, time.UTC)
		require.True(t, ok, cell)
		require.Equal(t, want, date.Time.Format(time.RFC3339), cell)
	}
	for _, cell := range []string{"", "soon", "25/04/2026", "2026-02-30", "2026-04-03 25:00"} {
		_, ok := ParseDate(cell, MonthFirst, time.UTC)
		require.False(t, ok, cell)
	}
}

func FuzzParseDate(f *testing.F) {
	f.Add("3 April 2026, 9:30 PM")
	f.Add("46115.5")
	f.Fuzz(func(t *testing.T, text string) {
		if date, ok := ParseDate(text, DayFirst, time.UTC); ok && date.WholeDay {
			require.Equal(t, "00:00:00", date.Time.Format(time.TimeOnly))
		}
	})
}
