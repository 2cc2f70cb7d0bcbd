package importer

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"shelfd/internal/catalog/notation"
)

func TestOnlyASalePriceInForceIsShown(t *testing.T) {
	for terms, want := range map[string]string{
		"8,,,": "8.00", "0.00,,,": "", "-,,,": "", "8,No,,": "", "8,Yes,,": "8.00", "10,,,": "", "12,,,": "",
		"8,,2019-11-25,2019-12-01": "", "8,,2019-11-25,2999-12-01": "8.00", "8,,2999-01-01,": "", "8,,1/2/19,3/4/19": "",
		"8,,0000-00-00,0000-00-00": "8.00", "8,,soon,": "", "8,,2019-01-01T09:00-0800/2999-01-01T09:00-0800,": "8.00",
	} {
		s := newShop(t)
		s.load("SKU,Name,Price,Sale price,On sale,Sale starts,Sale ends\nA,Tea,10," + terms + "\n")
		require.Equal(t, want, s.entries()[0].SalePrice, terms)
		require.Equal(t, "10.00", s.entries()[0].Price, terms)
	}
}

func TestASaleLastsThroughItsLastDayInTheStoresZone(t *testing.T) {
	const file = "SKU,Name,Price,Sale price,Sale starts,Sale ends\nA,Tea,10,8,03/04/2999,05/06/2999\n"
	s := newShop(t)
	s.zone = time.FixedZone("", 9*3600)
	_, err := s.try(file, Request{})
	require.ErrorContains(t, err, "can be read in two ways")
	_, err = s.try(file, Request{DateOrder: notation.DayFirst})
	require.NoError(t, err)
	tea := s.entries()[0]
	starts := time.Date(2999, time.April, 3, 0, 0, 0, 0, s.zone)
	ends := time.Date(2999, time.June, 6, 0, 0, 0, 0, s.zone)
	require.Empty(t, tea.SalePriceAt(starts.Add(-time.Second)))
	require.Equal(t, "8.00", tea.SalePriceAt(starts))
	require.Equal(t, "8.00", tea.SalePriceAt(ends.Add(-time.Second)))
	require.Empty(t, tea.SalePriceAt(ends))
	require.Equal(t, [3]int{1, 0, 1}, counts(s.load(file+"B,Jam,10,8,25/04/2999,\n")), "another row shows the order")
}

func TestAPriceOutlivesWhatIsNoPrice(t *testing.T) {
	s := newShop(t)
	s.load("SKU,Name,Price\nA,Tea,10\n")
	for _, step := range []struct{ file, price, sale string }{
		{"SKU,Price\nA,TBC\n", "10.00", ""},
		{"SKU,Sale price\nA,8\n", "10.00", "8.00"},
		{"SKU,Sale price\nA,#REF!\n", "10.00", "8.00"},
		{"SKU,Price\nA,99c\n", "0.99", ""},
	} {
		s.load(step.file)
		tea := s.entries()[0]
		require.Equal(t, [2]string{step.price, step.sale}, [2]string{tea.Price, tea.SalePrice}, step.file)
	}
}

func TestASaleThatIsOverIsNoChange(t *testing.T) {
	s := newShop(t)
	s.load("SKU,Name,Price\nA,Tea,10\n")
	require.Zero(t, s.load("SKU,Sale price,Sale ends\nA,8,2019-12-01\n").PriceChanges.Count)
}
