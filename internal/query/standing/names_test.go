package standing

import (
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/internal/config"
)

var namedShelves = []config.Shelf{
	{ID: "s1", Name: "Men's shoes"}, {ID: "s2", Name: "入口"}, {ID: "s3", Name: "s1"}, {ID: "t1", Name: "Table"}, {ID: "t2", Name: "Table"},
}

func TestNamesAndBarcodesAreTakenAsTheScreensShowThem(t *testing.T) {
	for written, want := range map[string]string{
		"shelf = 'men''s shoes'":                          "shelf = 's1'",
		"e.shelf NOT IN ('入口', 's1', 'r1/2')":             "e.shelf NOT IN ('s2', 's1', 'r1/2')",
		"'入口' <> e.shelf AND '入口' = body ->> 'from'":      "'s2' <> e.shelf AND 's2' = body ->> 'from'",
		"json_extract(body, '$.remaining.shelf') IS '入口'": "json_extract(body, '$.remaining.shelf') IS 's2'",
		"gtin = '4901234567894' OR gtin = 036000291452":   "gtin = '04901234567894' OR gtin = '00036000291452'",
		"product_key IN ('sku:4901234567894', 96385074)":  "product_key IN ('sku:4901234567894', '00000096385074')",
		"body ->> '$.product.gtin' = '4901234567894'":     "body ->> '$.product.gtin' = '04901234567894'",
		"name = '入口' AND sku = '4901234567894'":           "",
		"gtin = '0' || '4901234567894'":                   "",
		"SELECT shelf, '入口' AS place":                     "",
	} {
		if want == "" {
			want = written
		}
		got, doubts := resolveNames(written, namedShelves)
		require.Equal(t, want, got)
		require.Empty(t, doubts, written)
	}
}

func TestANameThatCannotMatchIsDoubted(t *testing.T) {
	for written, reason := range map[string]string{
		"shelf = 'Boots'": "no_shelf", "shelf IN ('Table')": "many_shelves",
		"shelf LIKE 'Men%'": "shelf_pattern", "gtin LIKE '490%'": "barcode_pattern",
	} {
		got, doubts := resolveNames(written, namedShelves)
		require.Equal(t, written, got)
		require.Len(t, doubts, 1, written)
		require.Equal(t, reason, doubts[0].Reason)
	}
}

func FuzzResolveNames(f *testing.F) {
	f.Add("shelf IN ('入口', 'x') AND 4901234567894 = p.gtin AND body ->> 'from' LIKE 'Men%'")
	f.Fuzz(func(t *testing.T, sql string) {
		once, _ := resolveNames(sql, namedShelves)
		twice, _ := resolveNames(once, namedShelves)
		require.Equal(t, once, twice)
	})
}
