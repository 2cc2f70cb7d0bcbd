package sales

import (
	"maps"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/events"
	"shelfd/internal/catalog/upload"
	"shelfd/store"
)

// totals gives the units sold less those refunded, by day and product.
type totals map[string]int

func (s *till) net() totals {
	names := strings.NewReplacer("04901234567894", "Tea", "sku:", "", "name:", "")
	sums := totals{}
	for _, sale := range s.heard {
		day := sale.Time.UTC().Format(time.DateOnly)
		if sale.Time.IsZero() || time.Since(sale.Time).Abs() < time.Hour {
			day = "now"
		}
		for _, line := range sale.Lines {
			sums[day+" "+names.Replace(string(line.Products[0]))] += line.Quantity
		}
	}
	maps.DeleteFunc(sums, func(_ string, units int) bool { return units == 0 })
	return sums
}

func (s *till) take(t *testing.T, text string) *Report { return s.takeWith(t, text, Answers{}) }

// takeWith also holds the dry run to what then happens, and a second import to doing nothing.
func (s *till) takeWith(t *testing.T, text string, answers Answers) *Report {
	t.Helper()
	heard := len(s.heard)
	planned, err := s.Import(t.Context(), requestFor(text, true, answers))
	require.NoError(t, err)
	require.Len(t, s.heard, heard)
	report, err := s.Import(t.Context(), requestFor(text, false, answers))
	require.NoError(t, err)
	require.Equal(t, planned.Counts, report.Counts)
	again, err := s.Import(t.Context(), requestFor(text, false, answers))
	require.NoError(t, err)
	require.Zero(t, again.Import, "the same file changed something")
	return report
}

func codes(notes upload.Notes) []string {
	var all []string
	for _, note := range notes {
		all = append(all, note.Code)
	}
	return all
}

const (
	shopifyHead = "Name,Financial Status,Created at,Lineitem quantity,Lineitem name,Lineitem sku,Cancelled at\n"
	smaregiHead = "取引ID,取引日時,取引区分,取消区分,\"取引明細区分 （1：通常、2：返品）\",打消区分(0：通常),商品コード,数量\n"
	journalHead = "Date,Receipt,SKU,Qty,Status\n"
	summaryHead = "Date,SKU,Qty\n"
)

// Each story's files are imported in turn, and then undone from the last to the first.
func TestExportsComeOutRightAndCanBeUndone(t *testing.T) {
	for name, story := range map[string]struct {
		files    []string
		want     totals
		warnings []string
	}{
		"Smaregi's flags": {files: []string{smaregiHead +
			"1,2026/04/28 10:00,1,0,1,0,4901234567894,9\n1,2026/04/28 10:00,1,0,2,0,4901234567894,1\n" +
			"2,2026/04/28 10:05,1,1,1,0,A,1\n3,2026/04/28 10:06,10,0,1,0,B,1\n4,2026/04/28 10:07,1,1:取消,2:返品,0,C,1\n" +
			"5,2026/04/28 10:08,1,0,1,1,D,2\n6,2026/04/28 10:09,1,0,1,2,D,2\n"},
			want: totals{"2026-04-28 Tea": 8}, warnings: []string{"unknown_product"}},
		"a flag that is not known": {files: []string{smaregiHead + "1,2026/04/28 10:00,1,0,7,0,TEA,1\n"},
			want: totals{"2026-04-28 Tea": 1}, warnings: []string{"unknown_flag"}},
		"a Smaregi refund cancelled later": {files: []string{
			smaregiHead + "1,2026/04/28 10:00,1,0,1,0,TEA,3\n2,2026/04/28 11:00,1,0,2,0,TEA,1\n",
			smaregiHead + "2,2026/04/28 11:00,1,1,2,0,TEA,1\n"}, want: totals{"2026-04-28 Tea": 3}},
		"Loyverse's two columns": {files: []string{"Date,Receipt number,Receipt type,SKU,Quantity,Status\n" +
			"28/04/2026 10:00,1-1,Sale,TEA,5.000,Closed\n28/04/2026 10:01,1-2,Refund,TEA,1.000,Closed\n" +
			"28/04/2026 10:02,1-3,Sale,TEA,1.000,Cancelled\n"}, want: totals{"2026-04-28 Tea": 4}},
		"a report by names": {files: []string{"Day,Product title,Product variant title,Net quantity\n2026-04-28,Mug,Red,2\n"},
			want: totals{"2026-04-28 Mug / Red": 2}},
		"an order cancelled later, and an older export after that": {files: []string{
			shopifyHead + "#1,pending,2026-04-28 10:00:00 +0000,1,Tea,TEA,\n#1,,,1,Mug - Red,,\n",
			shopifyHead + "#1,,,1,Mug - Red,,\n#1,paid,2026-04-28 10:00:00 +0000,1,Tea,TEA,2026-04-29\n",
			shopifyHead + "#1,pending,2026-04-28 10:00:00 +0000,1,Tea,TEA,\n"}, want: totals{}},
		"an order cancelled and then refunded": {files: []string{
			shopifyHead + "#1,paid,2026-04-28 10:00:00 +0000,1,Tea,TEA,2026-04-29\n",
			shopifyHead + "#1,refunded,2026-04-28 10:00:00 +0000,1,Tea,TEA,2026-04-29\n"}, want: totals{}},
		"one row cancelled later": {files: []string{
			journalHead + "2026-04-28,7,TEA,1,\n2026-04-28,7,TEA,2,\n",
			journalHead + "2026-04-28,7,TEA,1,\n2026-04-28,7,TEA,2,Void\n"}, want: totals{"2026-04-28 Tea": 1}},
		"a row that reverses another": {files: []string{
			journalHead + "2026-04-28,7,TEA,3,\n2026-04-28,7,TEA,-1,Void\n2026-04-28,8,TEA,4,\n2026-04-28,9,TEA,-1,\n",
			journalHead + "2026-04-28,8,TEA,-4,Void\n2026-04-28,9,TEA,-1,Void\n"}, want: totals{"2026-04-28 Tea": 2}},
		"a skipped row that is mended": {files: []string{
			journalHead + "2026-04-28,7,TEA,1,\n2026-04-28,7,TEA,two,\n",
			journalHead + "2026-04-28,7,TEA,1,\n2026-04-28,7,TEA,2,\n"}, want: totals{"2026-04-28 Tea": 3}},
		"a receipt that differs": {files: []string{journalHead + "2026-04-28,7,TEA,1,\n", journalHead + "2026-04-28,7,TEA,2,\n"},
			want: totals{"2026-04-28 Tea": 1}, warnings: []string{"receipt_differs"}},
		"ids that start again each day": {files: []string{
			"Date,Receipt ID,SKU,Qty\n2026-04-27,R-1,TEA,1\n2026-04-28,R-1,TEA,1\n",
			"Date,Receipt ID,SKU,Qty\n2026-04-26,R-1,TEA,1\n2026-04-28,R-1,TEA,1\n"},
			want: totals{"2026-04-26 Tea": 1, "2026-04-27 Tea": 1, "2026-04-28 Tea": 1}},
		"one number on two registers": {files: []string{
			"Date,Register,Sale ID,SKU,Qty\n2026-04-27,1,1,TEA,1\n", "Date,Register,Sale ID,SKU,Qty\n2026-04-27,2,1,TEA,1\n"},
			want: totals{"2026-04-27 Tea": 2}},
		"one number on two tills that are not named": {files: []string{
			journalHead + "2026-04-28 10:00,7,TEA,1,\n", journalHead + "2026-04-28 10:40,7,TEA,2,\n"}, want: totals{"2026-04-28 Tea": 3}},
		"one number in two files with no dates": {files: []string{"Receipt,Item,Qty\n1,Tea,1\n", "Receipt,Item,Qty\n1,Mug - Red,2\n"},
			want: totals{"now Tea": 1, "now Mug / Red": 2}},
		"a summary that grows and shrinks": {files: []string{
			summaryHead + "2026-04-27,TEA,2\n2026-04-26,TEA,1\n", summaryHead + "27/04/2026 00:00,TEA,5\n",
			summaryHead + "2026-04-27,4901234567894,1\n2026-04-27,TEA,3\n"}, want: totals{"2026-04-26 Tea": 1, "2026-04-27 Tea": 4}},
		"a summary that goes to zero": {files: []string{summaryHead + "2026-04-27,TEA,2\n", summaryHead + "2026-04-27,TEA,0\n"},
			want: totals{}},
		"a summary that turns to a refund": {files: []string{summaryHead + "2026-04-27,TEA,2\n", summaryHead + "2026-04-27,TEA,-1\n"},
			want: totals{"2026-04-27 Tea": -1}},
		"a summary that loses a product": {files: []string{
			summaryHead + "2026-04-27,TEA,2\n2026-04-27,JAM,1\n", summaryHead + "2026-04-27,TEA,2\n"},
			want: totals{"2026-04-27 Tea": 2}, warnings: []string{"total_gone"}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newTill(t)
			var reports []*Report
			var before []totals
			for _, file := range story.files {
				before = append(before, s.net())
				reports = append(reports, s.take(t, file))
			}
			require.Equal(t, story.want, s.net())
			require.Equal(t, story.warnings, codes(reports[len(reports)-1].Warnings))
			for i := len(reports) - 1; i >= 0; i-- {
				if reports[i].Import != 0 {
					s.undo(t, reports[i])
				}
				require.Equal(t, before[i], s.net())
			}
		})
	}
}

func (s *till) undo(t *testing.T, report *Report) {
	for range 2 {
		undone, err := s.Undo(t.Context(), report.Import)
		require.NoError(t, err)
		require.True(t, undone.Undone)
	}
}

func TestUndoLeavesWhatCameLater(t *testing.T) {
	s := newTill(t)
	const file = "Date,Transaction ID,SKU,Qty\n2026-04-27,T1,TEA,1\n2026-04-27,T2,TEA,10\n"
	receipts := s.take(t, file)
	outcome, err := s.Take(t.Context(), Receipt{ID: "T1", Lines: []Line{{Name: "Tea"}}})
	require.NoError(t, err)
	require.True(t, outcome.Repeated)
	morning := s.take(t, summaryHead+"2026-04-28,TEA,2\n")
	evening := s.take(t, summaryHead+"2026-04-28,TEA,5\n")

	s.undo(t, receipts)
	s.undo(t, morning)
	require.Equal(t, totals{"2026-04-27 Tea": 1, "2026-04-28 Tea": 5}, s.net())
	s.undo(t, evening)
	require.Equal(t, Counts{Sales: 1, Repeated: 1}, s.take(t, file).Counts)
	require.Equal(t, totals{"2026-04-27 Tea": 11}, s.net())
}

func TestAPersonSaysWhetherASummaryIsWhole(t *testing.T) {
	s := newTill(t)
	day := Answers{Day: "2026-04-27"}
	s.takeWith(t, "Item,Qty\nTea,2\n", day)
	require.Equal(t, []string{"summary_merged"}, codes(s.takeWith(t, "Item,Qty\nMug - Red,1\n", day).Warnings))
	s.takeWith(t, "Item,Qty\nTea,3\n", Answers{Day: day.Day, Summary: Merge})
	require.Equal(t, totals{"2026-04-27 Tea": 3, "2026-04-27 Mug / Red": 1}, s.net())
	s.takeWith(t, "SKU,Qty\nJAM,1\n", Answers{Day: day.Day, Summary: Replace})
	require.Equal(t, totals{"2026-04-27 JAM": 1}, s.net())
}

func TestASummaryFindsAProductThatTheCatalogueHasGained(t *testing.T) {
	s := newTill(t)
	s.take(t, summaryHead+"2026-04-27,JAM,2\n")
	_, err := s.archive.AddProducts(t.Context(), events.Product{GTIN: "00036000291452", SKU: "JAM", Name: "Jam"})
	require.NoError(t, err)
	require.Equal(t, Counts{Corrected: 1}, s.take(t, summaryHead+"2026-04-27,JAM,5\n").Counts)
	require.Equal(t, totals{"2026-04-27 JAM": 5}, s.net())
}

func TestRowsWithNoCodeAreMatchedByName(t *testing.T) {
	s := newTill(t)
	_, err := s.archive.AddProducts(t.Context(),
		events.Product{SKU: "CAP", Name: "Cap - Limited run"}, events.Product{SKU: "CAP-S", Name: "Cap - Wool", Variant: "S / Grey"},
		events.Product{SKU: "OLD", Name: "Pan", Inactive: true}, events.Product{SKU: "PAN", Name: "Pan"},
		events.Product{SKU: "A", Name: "Card"}, events.Product{SKU: "B", Name: "Card"}, events.Product{SKU: "茶", Name: "緑茶", Variant: "大"})
	require.NoError(t, err)
	file := shopifyHead
	for _, name := range []string{"Cap - Limited run", "Cap - Wool - S / Grey", "TEA - Default Title", "Pan", "Card", "Mug - Blue", "緑茶 - 大"} {
		file += "#1,paid,2026-04-28,1," + name + ",,\n"
	}
	require.Equal(t, []string{"namesakes", "no_product"}, codes(s.take(t, file).Skipped))
	require.Equal(t, totals{
		"2026-04-28 CAP": 1, "2026-04-28 CAP-S": 1, "2026-04-28 Tea": 1, "2026-04-28 PAN": 1, "2026-04-28 茶": 1,
	}, s.net())
}

// The ids are those that the release gave the rows, each of which sold it two teas on 1 June 2026.
func TestReceiptsOfTheReleaseAreRecognised(t *testing.T) {
	s := newTill(t)
	require.NoError(t, s.archive.Write(t.Context(), func(tx *store.Tx) error {
		_, err := tx.Exec(`INSERT INTO receipts SELECT value, 0, NULL, unixepoch('2026-06-01') * 1000, NULL, 0, 0,
			'[{"products":["04901234567894"],"quantity":2}]' FROM json_each(?)`,
			`["1", "03/05/2026_09:05/131", "20260514/190", "602", "28-Apr-26/5", "row-402e91617768f617c925", "row-6d4b9c944cc6b2589755"]`)
		return err
	}))
	for file, repeated := range map[string]int{
		"Date,Receipt ID,SKU,Qty\n2026-04-27,1,TEA,2\n":                            1,
		journalHead + "03/05/2026 09:05,131,TEA,2,\n14/05/2026 10:00,190,TEA,2,\n": 2,
		journalHead + "28-Apr-26,5,TEA,2,\n":                                       1,
		smaregiHead + "602,2026/04/28 10:00,1,0,2,0,TEA,2\n":                       1,
		summaryHead + "2026-05-31,TEA,2\n":                                         1,
		summaryHead + "2026-04-27 10:00,TEA,2\n":                                   1,
	} {
		require.Equal(t, Counts{Repeated: repeated}, s.take(t, file).Counts, file)
	}
	s.take(t, "Date,Receipt ID,SKU,Qty\n2026-06-03,1,TEA,2\n")
	s.take(t, journalHead+"2026-05-14,190,TEA,2,Cancelled\n")
	s.take(t, summaryHead+"2026-05-31,TEA,5\n")
	require.Equal(t, totals{"2026-06-03 Tea": 2, "2026-06-01 Tea": -4, "2026-05-31 Tea": 5}, s.net())
}

func TestALayoutWithAMistakeIsRefused(t *testing.T) {
	for text, want := range map[string]string{"[columns]\nprice = 'Price'": `no field "price"`, "titel = 'Till'": "till.toml"} {
		_, err := loadLayouts(fstest.MapFS{"layouts/till.toml": {Data: []byte(text)}})
		require.ErrorContains(t, err, want)
	}
}
