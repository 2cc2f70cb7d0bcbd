package sales

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/japanese"

	"shelfd/events"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/config"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/fault"
	"shelfd/store"
)

// till stands in for the pipeline, and records each line that reaches it.
type till struct {
	*Service
	sold  []string
	heard []events.Sale
}

func newTill(t testing.TB) *till {
	archive := testrig.OpenStore(t)
	_, err := archive.AddProducts(t.Context(),
		events.Product{GTIN: "04901234567894", SKU: "TEA", Name: "Tea"}, events.Product{Name: "Mug", Variant: "Red"})
	require.NoError(t, err)
	s := &till{}
	s.Service = New(archive, s, nil)
	s.Apply(config.Config{Store: config.Store{TimeZone: "UTC"}})
	return s
}

func (s *till) Sell(ctx context.Context, note func(*store.Tx) error, sales ...events.Sale) error {
	s.heard = append(s.heard, sales...)
	for _, sale := range sales {
		for _, line := range sale.Lines {
			s.sold = append(s.sold, fmt.Sprintf("%s %d %s%v", sale.ID, line.Quantity, line.Tag, line.Products))
		}
	}
	return s.archive.Write(ctx, note)
}

func (s *till) Flush(context.Context) error { return nil }

func (s *till) load(text string, dryRun bool) (*Report, error) {
	return s.Import(context.Background(), requestFor(text, dryRun, Answers{}))
}

func requestFor(text string, dryRun bool, answers Answers) Request {
	file := io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
	return Request{Request: upload.Request{File: file, DryRun: dryRun}, Answers: answers}
}

func (s *till) post(t *testing.T, lines string) (Outcome, error) {
	var receipt Receipt
	require.NoError(t, json.Unmarshal([]byte(`{"id":"r","lines":[`+lines+`]}`), &receipt))
	return s.Take(t.Context(), receipt)
}

const tea = "[04901234567894 sku:TEA]"

func TestLinesResolveToEveryKey(t *testing.T) {
	s := newTill(t)
	outcome, err := s.post(t, `{"gtin":"4901234567894","quantity":2},{"sku":"TEA"},{"tag":"e2:80:11:60","quantity":-1},{"gtin":"96385074"}`)
	require.NoError(t, err)
	require.Equal(t, []string{"r 2 " + tea, "r 1 " + tea, "r -1 E2801160[]", "r 1 [00000096385074]"}, s.sold)
	require.Equal(t, []events.ProductKey{"00000096385074"}, outcome.Unknown)
}

func TestABadLineRefusesTheWholeReceipt(t *testing.T) {
	s := newTill(t)
	for line, field := range map[string]string{
		`{}`: "gtin", `{"gtin":"4901234567890"}`: "gtin", `{"sku":"TEA","quantity":0}`: "quantity",
		`{"sku":"TEA","quantity":100001}`: "quantity", `{"tag":"E2801160","quantity":2}`: "quantity",
	} {
		_, err := s.post(t, `{"sku":"TEA"},`+line)
		require.Error(t, err)
		require.Equal(t, "lines[1]."+field, fault.From(err).Field)
	}
	require.Empty(t, s.sold)
}

func TestATillsReceiptsCountOnceInAnyOrder(t *testing.T) {
	s := newTill(t)
	sale := Receipt{ID: "a", Lines: []Line{{Name: "tea", Variant: "Regular"}, {Name: "Gift wrap"}, {Name: "Mug - Red"}}}
	outcomes, err := s.Hear(t.Context(), sale, sale, Receipt{ID: "b", Cancelled: true})
	require.NoError(t, err)
	require.Equal(t, []Outcome{{ID: "a", Skipped: 1}, {ID: "a", Repeated: true, Skipped: 1}, {ID: "b"}}, outcomes)

	cancelled := Receipt{ID: "a", Cancelled: true}
	_, err = s.Hear(t.Context(), cancelled, cancelled, sale, Receipt{ID: "b", Lines: sale.Lines})
	require.NoError(t, err)
	require.Equal(t, []string{"a 1 " + tea, "a 1 [name:Mug / Red]", "a -1 " + tea, "a -1 [name:Mug / Red]"}, s.sold)
}

const squareFile = `Date,Time,Time Zone,Item,Qty,Price Point Name,SKU,Net Sales,Transaction ID,Event Type,Customer Name
2026-04-28,15:00:00,Eastern Time (US & Canada),Tea,-1.0,Regular,TEA,-$2.00,T1,Refund,PRIVATE
2026-04-28,13:34:05,Eastern Time (US & Canada),Tea,2.0,Regular,TEA,$4.00,T1,Payment,PRIVATE
2026-04-28,13:34:05,Eastern Time (US & Canada),Mug,1.0,Red,,$8.00,T1,Payment,PRIVATE
2026-04-28,13:34:05,Eastern Time (US & Canada),Custom Amount,1.0,,,$1.00,T1,Payment,PRIVATE
2026-04-28,13:34:05,Eastern Time (US & Canada),Tea,0.35,Loose,TEA,$1.00,T1,Payment,PRIVATE
`

func TestReadsExportsOnceAndKeepsNoCustomer(t *testing.T) {
	journal, _ := japanese.ShiftJIS.NewEncoder().String(`売上明細
販売日時,レシート番号,JANコード,商品名,数量,取引区分,会員名
2026/4/28 9:05,0001,4901234567894,お茶,1,売上,PRIVATE
2026/4/29 9:10,0001,4901234567894,お茶,3,売上,PRIVATE
2026/4/29 9:30,0002,4901234567894,お茶,1,返品,PRIVATE
`)
	for file, want := range map[string][]string{
		squareFile: {"T1 2 " + tea, "T1 1 [name:Mug / Red]", "T1/refund/202604281500 -1 " + tea},
		journal:    {"20260428/1 1 " + tea, "20260429/1 3 " + tea, "20260429/2/refund/202604290930 -1 " + tea},
		`Name,Email,Financial Status,Created at,Lineitem quantity,Lineitem name,Lineitem sku,Cancelled at
#1001,PRIVATE,refunded,2026-04-28 13:34:05 -0500,1,Tea,TEA,
#1001,PRIVATE,,,1,Mug - Red,,
#1002,PRIVATE,pending,2026-04-28 14:00:00 -0500,1,Tea,TEA,2026-04-28 14:01:00 -0500
#1002,PRIVATE,,,1,Mug - Red,,
`: {"#1001 1 " + tea, "#1001 1 [name:Mug / Red]", "#1001/refund -1 " + tea, "#1001/refund -1 [name:Mug / Red]"},
	} {
		s := newTill(t)
		planned, err := s.load(file, true)
		require.NoError(t, err)
		require.Empty(t, s.sold)
		require.Equal(t, 1, planned.Refunds)
		require.NotContains(t, fmt.Sprint(planned), "PRIVATE")
		for _, repeated := range []int{0, planned.Sales + planned.Refunds} {
			report, err := s.load(file, false)
			require.NoError(t, err)
			require.Equal(t, repeated, report.Repeated)
			require.Equal(t, want, s.sold)
		}
	}
}

func TestRowsWithNoReceiptCountOnceInOverlappingExports(t *testing.T) {
	const morning = "date,sku,qty\n2026-04-28 10:00,TEA,1\n2026-04-28 10:00,TEA,1\n"
	s := newTill(t)
	_, err := s.load(morning, false)
	require.NoError(t, err)
	report, err := s.load(morning+"2026-04-28 10:00,TEA,1\n", false)
	require.NoError(t, err)
	require.Equal(t, [2]int{1, 2}, [2]int{report.Sales, report.Repeated})
}

func TestAProductListIsNotTakenForSales(t *testing.T) {
	_, err := newTill(t).load("sku,name,price\nTEA,Tea,2\n", false)
	require.ErrorContains(t, err, "the quantity sold")
}

func FuzzImport(f *testing.F) {
	f.Add(squareFile)
	f.Add("Date,Time,SKU,Qty,Status\n01/02/26,0.5,TEA,-1,void\n28-Apr-26,,TEA,0,\n")
	s := newTill(f)
	f.Fuzz(func(t *testing.T, text string) {
		if _, err := s.load(text, true); err != nil {
			require.Equal(t, fault.Unusable, fault.From(err).Kind, err)
		}
	})
}
