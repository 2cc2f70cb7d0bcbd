package importer

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/internal/catalog/upload"
	"shelfd/internal/e2e/testrig"
	"shelfd/internal/fault"
	"shelfd/internal/tabular"
	"shelfd/store"
)

type shop struct {
	*Importer
	t testing.TB
}

func newShop(t testing.TB) shop {
	return shop{&Importer{archive: testrig.OpenStore(t), zone: time.UTC}, t}
}

func section(text string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
}

func (s shop) try(text string, request Request) (*Report, error) {
	request.File = section(text)
	return s.Import(s.t.Context(), request)
}

func (s shop) load(text string) *Report {
	s.t.Helper()
	report, err := s.try(text, Request{})
	require.NoError(s.t, err)
	return report
}

func (s shop) entries() []store.Entry {
	entries, err := s.archive.Entries(s.t.Context(), "", 0, 10_000)
	require.NoError(s.t, err)
	return entries
}

func (s shop) list() (lines []string) {
	for _, e := range s.entries() {
		lines = append(lines, strings.Join([]string{e.GTIN, e.SKU, e.Name, e.Variant, e.Price + e.Currency}, "|"))
	}
	return lines
}

func counts(r *Report) [3]int { return [3]int{r.Added, r.Changed, r.Unchanged} }

func notes(r *Report) (found []string) {
	for _, note := range append(r.Skipped, r.Warnings...) {
		for _, example := range note.Examples {
			found = append(found, fmt.Sprint(note.Code, " ", example.Line))
		}
	}
	return found
}

func mapped(t *testing.T, pairs ...string) (request Request) {
	var err error
	request.Mapping, err = tabular.ParseMapping(pairs)
	require.NoError(t, err)
	return request
}

func TestAFileUpdatesOnlyWhatItHolds(t *testing.T) {
	s := newShop(t)
	s.load("sku,barcode,name,price,brand,origin\nA,4901234567894,Tea,2,Acme,Japan\nB,,Jam,3,Acme,Kent\n")
	require.Equal(t, [3]int{0, 1, 1}, counts(s.load("sku,price\nB,3.50\nA,2\n")))
	require.Equal(t, [3]int{0, 1, 0}, counts(s.load("sku,barcode,name\nA,4.90123E+12,Green tea\n")))
	require.Equal(t, [3]int{0, 1, 0}, counts(s.load("sku,barcode\nA-2,4901234567894\n")))
	require.Equal(t, []string{"04901234567894|A-2|Green tea||2.00", "|B|Jam||3.50"}, s.list())
	tea := s.entries()[0]
	require.EqualValues(t, 1, tea.ID)
	require.Equal(t, "Acme", tea.Brand)
	require.Equal(t, map[string]string{"origin": "Japan"}, tea.Attributes)
}

func TestListsThatBothCountFromOneStayApart(t *testing.T) {
	s := newShop(t)
	s.load("id,ean,name\n1,4901234567894,Tea\n")
	require.Equal(t, [3]int{1, 0, 0}, counts(s.load("id,ean,name\n1,96385074,Mints\n")))
}

func TestAProductWithNoCodeKeepsItsKey(t *testing.T) {
	s := newShop(t)
	s.load("Handle,Title,Variant Price\ntea,Tea,2\n")
	require.Equal(t, [3]int{0, 1, 0}, counts(s.load("Handle,Title,Variant Price\ntea,Green tea,3\n")))
	require.EqualValues(t, "name:Tea", s.entries()[0].Key)
}

func TestDeactivatesWhatTheFileLacks(t *testing.T) {
	s := newShop(t)
	s.load("sku,name\nA,Tea\nB,Jam\n")
	report, err := s.try("sku,name\nB,Jam\n", Request{DeactivateMissing: true})
	require.NoError(t, err)
	require.Equal(t, 1, report.Deactivated)
	require.True(t, s.entries()[0].Inactive)
	require.False(t, s.entries()[1].Inactive)
	require.Equal(t, [3]int{0, 1, 1}, counts(s.load("sku,name\nA,Tea\nB,Jam\n")))
}

func TestAsksForColumnsAndTakesAMapping(t *testing.T) {
	const file = "Viite;Tuote;Myynti;Osto\nA;Tee;1,50;0,70\n"
	s := newShop(t)
	_, err := s.try(file, Request{})
	require.ErrorContains(t, err, `The columns are "Viite", "Tuote", "Myynti", "Osto"`)

	report, err := s.try(file, Request{Request: upload.Request{DryRun: true}})
	require.NoError(t, err)
	require.True(t, report.NeedsColumns)
	require.Equal(t, Column{Name: "Tuote", Examples: []string{"Tee"}}, report.Columns[1])

	_, err = s.try(file, mapped(t, "name=Nimi"))
	require.ErrorContains(t, err, `no column "Nimi"`)

	request := mapped(t, "name=tuote", "sku=Viite", "price=#3", "ignore=Osto")
	request.DryRun = true
	report, err = s.try(file, request)
	require.NoError(t, err)
	require.Equal(t, 1, report.Added)
	require.Equal(t, "1.50", report.Preview[0].Price)
	require.Empty(t, s.list())

	request.DryRun = false
	_, err = s.try(file, request)
	require.NoError(t, err)
	require.Equal(t, []string{"|A|Tee||1.50"}, s.list())
	require.Empty(t, s.entries()[0].Attributes)
}

func TestAPriceInDoubtIsNotGuessed(t *testing.T) {
	const file = "name;price\nSofa;1.280\n"
	s := newShop(t)
	_, err := s.try(file, Request{})
	require.ErrorContains(t, err, `"1.280" on line 2`)
	_, err = s.try(file, Request{Decimal: ','})
	require.NoError(t, err)
	require.Equal(t, []string{"||Sofa||1280.00"}, s.list())
}

func generated(rows int, price string) string {
	var file strings.Builder
	file.WriteString("sku,name,price,brand\n")
	for i := range rows {
		fmt.Fprintf(&file, "S%d,Item %d,%s,Acme\n", i, i, price)
	}
	return file.String()
}

// stopWhen is a context that ends once a condition holds.
type stopWhen struct {
	context.Context
	holds func() bool
}

func (s stopWhen) Err() error {
	if s.holds() {
		return context.Canceled
	}
	return nil
}

func TestAllOrNothing(t *testing.T) {
	s := newShop(t)
	s.load(generated(300, "1"))
	before := s.list()
	dearer := generated(1000, "2")

	_, err := s.try(dearer+`X,"cut short`, Request{})
	require.ErrorContains(t, err, "line 1002")
	require.Equal(t, before, s.list())

	late := stopWhen{t.Context(), func() bool { return s.Progress() == Progress{Running: true, Phase: "writing", Rows: 750, Total: 1000} }}
	_, err = s.Import(late, Request{Request: upload.Request{File: section(dearer)}})
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, before, s.list())
	require.False(t, s.Progress().Running)

	require.Equal(t, [3]int{700, 300, 0}, counts(s.load(dearer)))
}

func TestImportingTwiceChangesNothingWhateverCameBefore(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pick := func(values ...string) string { return values[random.IntN(len(values))] }
	for range 5 {
		s := newShop(t)
		for range 8 {
			file := "sku,gtin,name,price\nZ,,Last,1\n"
			for range 6 {
				file += pick("", "A", "B", "C") + "," + pick("", "96385074", "4901234567894", "123") + "," + pick("", "Tea", "Jam") + "," + pick("1", "2") + "\n"
			}
			s.load(file)
			once := s.entries()
			again := s.load(file)
			require.Zero(t, again.Added+again.Changed, file)
			require.Equal(t, once, s.entries())
		}
	}
}

func FuzzImport(f *testing.F) {
	for _, file := range exports() {
		f.Add(file.text)
	}
	importer := newShop(f).Importer
	f.Fuzz(func(t *testing.T, text string) {
		report, err := shop{importer, t}.try(text, Request{Request: upload.Request{DryRun: true}})
		if err != nil {
			require.Equal(t, fault.Unusable, fault.From(err).Kind, err)
			return
		}
		require.Equal(t, report.Rows, report.Added+report.Skipped.Total())
	})
}

func BenchmarkImport(b *testing.B) {
	const rows = 20_000
	file := generated(rows, "9.99")
	for b.Loop() {
		newShop(b).load(file)
	}
	b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
}
