package stock

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/fault"
)

func TestAnApprovedCountStandsAndBecomesTheBook(t *testing.T) {
	s := newShop(t)
	ctx := t.Context()
	s.book(map[int]int64{sock: 10, lace: 6})
	count := s.begin(true)
	_, err := s.start(ctx, "", true, "staff")
	require.ErrorIs(t, err, errCountOpen)
	s.scan(count, some("SOCK", 8))
	s.scan(count, some("BOOT", 2))
	require.ErrorIs(t, s.discard(ctx, count, false), errNeedsManager)
	_, err = s.approve(ctx, count, Approval{Revision: new(int64(1))}, "manager")
	require.ErrorIs(t, err, errCountChanged)

	_, err = s.approve(ctx, count, Approval{Revision: new(int64(2))}, "manager")
	require.NoError(t, err)
	s.sell("SOCK", 1, moment())
	s.expect(count, "SOCK short 10 8", "LACE uncounted 6 -", "BOOT no_book - 2")
	s.expect(live, "BOOT uncounted 2 -", "LACE uncounted 6 -", "SOCK uncounted 7 -")
	_, err = s.takeScans(ctx, count, codes("SOCK"), "staff")
	require.ErrorIs(t, err, errApproved)

	next := s.begin(false)
	s.scan(next, some("SOCK", 7))
	_, err = s.approve(ctx, next, Approval{ZeroUncounted: true}, "manager")
	require.NoError(t, err)
	s.expect(next, "BOOT short 2 0", "LACE short 6 0", "SOCK matches 7 7")
	require.NoError(t, s.discard(ctx, next, true))
	s.expect(live, "SOCK uncounted 7 -")
}

func TestNothingIsWrittenOffWhileAShelfIsUnknown(t *testing.T) {
	s := newShop(t)
	s.book(map[int]int64{boot: 1, lace: 6})
	s.put("back", events.ItemOnShelf, boot, 1)
	s.setBack(events.ShelfState{})
	count := s.begin(true)
	_, err := s.approve(t.Context(), count, Approval{ZeroUncounted: true}, "manager")
	require.NoError(t, err)
	s.expect(count, "BOOT unsure 1 -", "LACE unsure 6 -")
	s.expect(live, "BOOT unsure 1 -", "LACE uncounted 6 -")
}

func TestAnApprovalThatWasCutShortChangesNothing(t *testing.T) {
	s := newShop(t)
	s.book(map[int]int64{sock: 10})
	count := s.begin(true)
	taken := s.scan(count, some("SOCK", 8))
	draft := s.look(count)
	require.NoError(t, s.saveLines(t.Context(), count, draft.lines))
	require.NoError(t, s.saveFigures(t.Context(), count, draft.figures()))
	s.expect(live, "SOCK uncounted 10 -")

	require.NoError(t, s.takeBack(t.Context(), count, taken.Batch.ID))
	_, err := s.approve(t.Context(), count, Approval{}, "manager")
	require.NoError(t, err)
	s.expect(count, "SOCK uncounted 10 -")
	s.expect(live, "SOCK uncounted 10 -")
}

func TestBatchesCountOnceAndCanBeTakenBack(t *testing.T) {
	s := newShop(t)
	count := s.begin(true)
	retried := Scans{ID: "a", Codes: []string{"SOCK", gtinOf(sock)[2:], "SOKC", "E2801160"}}
	taken := s.scan(count, retried)
	require.Equal(t, 2, taken.Skipped.Total())
	require.Equal(t, "Sock", taken.Batch.Name)
	require.True(t, s.scan(count, retried).Repeated)
	s.expect(count, "SOCK no_book - 2")

	replaced := s.scan(count, total("SOCK", 7))
	s.scan(count, codes("SOCK"))
	s.expect(count, "SOCK no_book - 8")
	require.NoError(t, s.takeBack(t.Context(), count, replaced.Batch.ID))
	s.expect(count, "SOCK no_book - 3")
	require.ErrorIs(t, s.takeBack(t.Context(), count, replaced.Batch.ID), errNoBatch)
}

func TestFilesAsScannersAndSpreadsheetsSaveThem(t *testing.T) {
	one, two := tagOf(boot, 1), tagOf(boot, 2)
	for name, text := range map[string]string{
		"bare tags":          fmt.Sprintf("%s\n%s\n%[1]s\n", one, two),
		"bare tags and more": fmt.Sprintf("%s,31,-60\n%s,4,-55\n", one, two),
		"tags read often":    fmt.Sprintf("INVENTORY SUMMARY\nUNIQUE COUNT:,2\n\nTAG,COUNT,RSSI\n%s,31,-60\n%s,4,-55\n", one, two),
		"bare barcodes":      fmt.Sprintf("%s\r\n%[1]s\r\n", gtinOf(boot)[2:]),
		"bare SKUs":          "BOOT\nBOOT\n",
		"bare, with a title": "Stock take\n\nBOOT,2,\nBOOT,0,\n",
		"one bare row":       "BOOT;2",
		"a sheet":            "Name,SKU,Qty,Counted\nBoot,BOOT,9,2\nSock,SOCK,3,\n",
		"Japanese":           "JANコード,実棚数\n" + gtinOf(boot)[1:] + ",２\n",
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			count := s.begin(true)
			for range 2 {
				_, err := s.takeFile(t.Context(), count, fileOf(text), Batch{})
				require.NoError(t, err)
				s.expect(count, "BOOT no_book - 2")
			}
		})
	}
}

func TestAFileInDoubtIsNotGuessed(t *testing.T) {
	s := newShop(t)
	count := s.begin(true)
	for _, text := range []string{"BOOT,2,7\nSOCK,1,3\n", "Thing,Lot\nBOOT,2\n"} {
		_, err := s.takeFile(t.Context(), count, fileOf(text), Batch{})
		require.True(t, fault.HasCode(err, "needs_columns"), "%q: %v", text, err)
	}
	report, err := s.takeFile(t.Context(), count, fileOf("barcode;qty\n6.14141E+11;1\nSOCK;1.200\nLACE;-1\n"), Batch{})
	require.NoError(t, err)
	require.Equal(t, 3, report.Skipped.Total())
	s.expect(count)
}

func FuzzFile(f *testing.F) {
	f.Add("sku,qty\nBOOT,2\n")
	f.Add(tagOf(boot, 1) + "\n")
	f.Add("\"\"\n1234")
	s := newShop(f)
	count := s.begin(true)
	f.Fuzz(func(t *testing.T, text string) {
		request := fileOf(text)
		request.DryRun = true
		report, err := s.takeFile(t.Context(), count, request, Batch{})
		if err != nil {
			require.NotEqual(t, fault.Internal, fault.From(err).Kind, err)
			return
		}
		require.LessOrEqual(t, report.Batch.Tags+report.Skipped.Total(), report.Rows)
	})
}

func TestWhatACountFoundBeyondTheReadersIsNoLossAfterwards(t *testing.T) {
	s := newShop(t)
	s.put("floor", events.ItemOnShelf, boot, 1, 2)
	s.put("floor", events.ItemOnShelf, sock, 1, 2)
	count := s.begin(true)
	s.scan(count, codes(tagOf(boot, 3), tagOf(sock, 1)))
	_, err := s.approve(t.Context(), count, Approval{}, "manager")
	require.NoError(t, err)
	s.put("floor", events.ItemMissing, sock, 2)
	s.expect(live, "SOCK short 2 1", "BOOT unsure 3 -")
	s.put("floor", events.ItemOnShelf, boot, 3)
	s.expect(live, "SOCK short 2 1", "BOOT matches 3 3")
}

func TestWhatAReaderHasIsNotWrittenOff(t *testing.T) {
	s := newShop(t)
	s.book(map[int]int64{boot: 1, lace: 6})
	s.put("floor", events.ItemOnShelf, boot, 1)
	count := s.begin(false)
	_, err := s.approve(t.Context(), count, Approval{ZeroUncounted: true}, "manager")
	require.NoError(t, err)
	s.expect(count, "LACE short 6 0", "BOOT unsure 1 -")
}
