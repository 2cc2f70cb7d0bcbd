package importer

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/catalog"
	"shelfd/store"
)

// edit changes facts of the first product, as a person would for the first time.
func (s shop) edit(facts map[string]string) {
	_, err := s.archive.EditProduct(s.t.Context(), s.entries()[0].ID, func(e *store.Entry) error {
		imported := catalog.Facts(*e)
		*e = catalog.WithFacts(*e, facts)
		e.Edits = map[string]string{}
		for name := range facts {
			e.Edits[name] = imported[name]
		}
		return nil
	})
	require.NoError(s.t, err)
}

func listed(changes Changes) (lines []string) {
	for _, c := range changes.First {
		lines = append(lines, fmt.Sprintf("%s %s %s>%s", c.Product, c.Field, c.From.Text, c.To.Text))
	}
	return lines
}

func TestThePreviewListsWhatWillChange(t *testing.T) {
	s := newShop(t)
	s.load("sku,name,price,brand\nA,Tea,2,Acme\nB,Jam,3,\nC,Mug,4,\n")
	before := s.list()
	request := Request{}
	request.DryRun = true
	report, err := s.try("sku,name,price,brand\nA,Tea,2.50,Apex\nC,Mug,4,\nD,Pan,9,\nD,Pan,9,\n", request)
	require.NoError(t, err)
	require.Equal(t, []string{"Tea price 2.00>2.50"}, listed(report.PriceChanges))
	require.Equal(t, []string{"Tea brand Acme>Apex"}, listed(report.OtherChanges))
	require.Equal(t, []string{"Pan price >9.00"}, listed(report.New))
	require.Equal(t, []string{"Jam price 3.00>"}, listed(report.Absent))
	require.Equal(t, "Pan is on line 4 too", report.Skipped[0].Examples[0].Value)
	require.Equal(t, before, s.list())
}

func TestAnEditStaysUntilTheFileChangesThatField(t *testing.T) {
	file := func(price string) string {
		return "sku,name,price,image\nA,TEA," + price + ",https://a.example/1.png\n"
	}
	s := newShop(t)
	s.load(file("2"))
	s.edit(map[string]string{"sku": "A1", "name": "Tea", "price": "1.50", "picture": "", "active": "false"})
	edited := s.entries()
	report := s.load(file("2"))
	require.Equal(t, 5, report.Kept.Count)
	require.Equal(t, edited, s.entries())

	report, err := s.try(file("3"), Request{KeepEdits: true})
	require.NoError(t, err)
	require.Equal(t, []string{"Tea price 1.50>3.00"}, listed(report.Clashes))
	require.Zero(t, s.load(file("3")).Clashes.Count, "a clash is settled once")
	require.Equal(t, []string{"|A1|Tea||1.50"}, s.list())

	require.Equal(t, []string{"Tea price 1.50>4.00"}, listed(s.load(file("4")).Clashes))
	require.Equal(t, []string{"|A1|Tea||4.00"}, s.list())
}

func TestANameEditedBeforeEditsWereNotedStays(t *testing.T) {
	s := newShop(t)
	s.load("sku,name,price\nA,TEA,2\n")
	_, err := s.archive.EditProduct(t.Context(), 1, func(e *store.Entry) error {
		e.Name = "Green tea"
		return nil
	})
	require.NoError(t, err)
	s.load("sku,name,price\nA,TEA,3\n")
	require.Equal(t, []string{"|A|Green tea||3.00"}, s.list())
}

func TestACorrectedColumnIsRemembered(t *testing.T) {
	s := newShop(t)
	_, err := s.try("sku,name,price,ticket\nA,Tea,1,2\n", mapped(t, "price=#4"))
	require.NoError(t, err)
	const reordered = "Ticket,SKU,Name,Price\n3,A,Tea,1\n"
	require.True(t, s.load(reordered).Remembered)
	require.Equal(t, []string{"|A|Tea||3.00"}, s.list())
	_, err = s.try(reordered, Request{Forget: true})
	require.NoError(t, err)
	require.False(t, s.load(reordered).Remembered)
	require.Equal(t, []string{"|A|Tea||1.00"}, s.list())
}
