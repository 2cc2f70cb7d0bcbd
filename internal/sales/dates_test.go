package sales

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/internal/fault"
)

func TestEverySpellingOfATimeIsRead(t *testing.T) {
	for want, spellings := range map[string][][2]string{
		"2026-04-28 13:34": {
			{"2026-04-27 23:34:05 -0500"}, {"2026-04-28T04:34:05.120Z"}, {"2026-04-28 04:34:05 UTC"},
			{"2026年4月28日 13時34分"}, {"2026年4月28日(火) 午後1時34分"}, {"2026/04/28", "午後 1:34"},
			{"20260428 133400"}, {"20260428133400"}, {"4/28/26 1:34 PM"}, {"4/28/2026", "1:34 p.m."},
			{"28.04.2026", "13.34"}, {"28/04/2026 13h34"}, {"46140.565278"}, {"46140,565278"}, {"46140", "0.565278"},
			{"28 Apr 2026 13:34"}, {"April 28, 2026 13:34"}, {"28-Apr-26", "13:34"}, {"Tuesday, April 28th, 2026 1:34 PM"},
			{"2026-04-28 00:00:00", "13:34:00"}, {"2026-04-28", "1899-12-30 13:34:00"},
		},
		"2026-04-28 00:00": {{"28/04/2026 12:00 am"}},
		"2026-04-02 23:59": {{"02.04.2026"}, {"2-Apr-2026"}},
		"":                 {{"01/02/2026"}, {"2026-02-30"}, {"yesterday"}},
	} {
		zone := time.FixedZone("", 9*3600)
		for _, cells := range spellings {
			got := readStamp(respell(cells[0], cells[1]), zone).alone()
			if want == "" {
				require.Zero(t, got, cells)
			} else {
				require.Equal(t, want, got.In(zone).Format("2006-01-02 15:04"), cells)
			}
		}
	}
}

func TestTheOrderOfDatesIsToldFromTheWholeFile(t *testing.T) {
	now := time.Date(2026, 12, 1, 0, 0, 0, 0, time.UTC)
	for _, c := range []struct {
		dates []string
		want  []DateOrder
	}{
		{[]string{"2026-01-02", "soon"}, []DateOrder{""}},
		{[]string{"01/10/2026", "30/09/2026"}, []DateOrder{DayFirst}},
		{[]string{"10/1/26", "9/30/26"}, []DateOrder{MonthFirst}},
		{[]string{"01.02.2026"}, []DateOrder{DayFirst}},
		{[]string{"01.02.2026", "01.13.2026"}, []DateOrder{MonthFirst}},
		{[]string{"05/05/2026"}, []DateOrder{DayFirst}},
		{[]string{"14/05/26"}, []DateOrder{DayFirst}},
		{[]string{"26/04/28", "26/05/01"}, []DateOrder{YearFirst}},
		{[]string{"25/04/26"}, []DateOrder{DayFirst, YearFirst}},
		{[]string{"01/02/2026", "02/02/2026"}, []DateOrder{DayFirst, MonthFirst}},
		{[]string{"13/02/2026", "02/14/2026"}, []DateOrder{""}},
		{[]string{"13/02/2026", "02/14/2026", "01/02/2026"}, nil},
	} {
		var entries []entry
		for _, date := range c.dates {
			entries = append(entries, entry{stamp: readStamp(date, time.UTC)})
		}
		got, err := dateOrders(entries, "", now)
		require.Equal(t, c.want, got, c.dates)
		require.Equal(t, c.want == nil, fault.HasCode(err, "mixed_dates"), c.dates)
	}
}

func TestAnUnclearOrderIsAskedFor(t *testing.T) {
	const file = "Date,Receipt,SKU,Qty\n03/05/2026 09:05,131,TEA,2\n"
	s := newTill(t)
	_, err := s.load(file, false)
	require.ErrorContains(t, err, `"03/05/2026 09:05" on line 2 may be 3 May 2026 or 5 March 2026`)
	require.Equal(t, []string{"dmy", "mdy"}, fault.From(err).Choices)
	require.Empty(t, s.sold)

	_, err = s.Import(t.Context(), requestFor(file+"14/05/2026,132,TEA,1\n", false, Answers{DateOrder: MonthFirst}))
	require.ErrorContains(t, err, "line 3 is no date in the order mdy")

	s.takeWith(t, file, Answers{DateOrder: MonthFirst})
	require.Equal(t, totals{"2026-03-05 Tea": 2}, s.net())
}

func TestAFileSavedAgainCountsOnce(t *testing.T) {
	for _, header := range []string{"Receipt", "Receipt ID", "Comment"} {
		s := newTill(t)
		head := "Date,Time," + header + ",SKU,Qty\n"
		s.take(t, head+"2026-05-03,09:05:12,131,TEA,2\n")
		for _, when := range []string{"03/05/2026,09:05", "5/3/26,9:05 AM", "03.05.2026,09:05", "3-May-26,9:05", "46145,0.378611"} {
			require.Equal(t, Counts{Repeated: 1}, s.take(t, head+when+",131,TEA,2\n").Counts, header, when)
		}
		require.Equal(t, totals{"2026-05-03 Tea": 2}, s.net())
	}
}
