package importer

import (
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/japanese"
)

// export is a file in the layout of some program, and what it should give.
type export struct {
	text            string
	products, notes []string
}

func shiftJIS(text string) string {
	encoded, _ := japanese.ShiftJIS.NewEncoder().String(text)
	return encoded
}

const shopifyFile = `Handle,Title,Body (HTML),Vendor,Type,Option1 Name,Option1 Value,Variant SKU,Variant Price,Variant Compare At Price,Variant Barcode,Image Src,Variant Image,Status
mug,Mug,"<p>Holds tea &amp; more.</p><script>x()</script>
<p>Fired twice.</p>",Acme,Kitchen,Colour,Red,M-R,8,10,'4901234567894,https://shop.example/mug.jpg,,draft
mug,,,,,,Blue,M-B,9,,,,https://shop.example/blue.jpg,
mug,,,,,,,,,,,https://shop.example/side.jpg,,
tray,Tray,,Acme,,Title,Default Title,,12.5,,,,,active
`

func exports() map[string]export {
	return map[string]export{
		"Shopify": {shopifyFile, []string{"04901234567894|M-R|Mug|Red|8.00", "|M-B|Mug|Blue|9.00", "||Tray||12.50"}, []string{"picture_row 5"}},
		"WooCommerce, with commas in its GTIN header": {`ID,Type,SKU,"GTIN, UPC, EAN, or ISBN",Name,Sale price,Regular price,Parent,Attribute 1 name,Attribute 1 value(s)
1,variable,H,,Hat,,,,Size,"S, M"
2,variation,H-S,4901234567894,,4,5,H,Size,S
3,"simple, virtual",,,Voucher,,20,,Valid,1 year
4,"simple, virtual",,,Voucher,,20,,Valid,1 year
5,external,X,,Book,,7,,,
`, []string{"04901234567894|H-S|Hat|S|5.00", "||Voucher||20.00", "||Voucher||20.00"}, []string{"not_sellable 2", "not_sellable 6"}},
		"WooCommerce in German": {
			"ID,Typ,Artikelnummer,Name,Angebotspreis,Regulärer Preis\n7,simple,,Tee,,\"2,50\"\n8,variable,,Hut,,\n",
			[]string{"||Tee||2.50"}, []string{"not_sellable 3"},
		},
		"Square": {`Reference Handle,Token,Item Name,Variation Name,SKU,GTIN,Price,Price High Street
#atlas,T1,Atlas,Hardback,9780306406157,,,30.00
#cake,T2,Cake,Slice,C1,,variable,
`, []string{"09780306406157|9780306406157|Atlas|Hardback|30.00", "|C1|Cake|Slice|"}, nil},
		"Google Merchant": {
			"id\ttitle\tprice\tgtin\tcolor\tsize\nW1\t9\" wok\t1,299.00 CAD\t04252614\tblack\tL\n",
			[]string{`00042100005264|W1|9" wok|black / L|1299.00CAD`}, nil,
		},
		"a Japanese till, with a backslash's byte and a vendor's character": {
			shiftJIS("商品マスタ一覧\r\n\r\n商品ｺｰﾄﾞ,商品名,原価,売価（税込）\r\n４９０１２３４５６７８９４,\"テスト機構\",100,\"1,280\"\r\nP2,テスト①,50,98円\r\n合計,,150,\r\n"),
			[]string{"04901234567894|4901234567894|テスト機構||1280.00", "|P2|テスト①||98JPY"}, []string{"remark 6"},
		},
		"a German price list": {
			"Artikel-Nr.;EAN;Bezeichnung;Preis (EUR)\n1;60573421;Sofa;1.280\n2;2100000109869;Käse;3,5\n3;;Rest;auf Anfrage\nStand: März;;;\n",
			[]string{"00000060573421|1|Sofa||1280.00EUR", "02100000109869|2|Käse||3.50EUR", "|3|Rest||"}, []string{"remark 5", "bad_price 4"},
		},
		"books": {
			"ISBN,Title\n0-306-40615-2,Atlas\n978-0-8044-2957-3,Poems\n", []string{"09780306406157||Atlas||", "09780804429573||Poems||"}, nil,
		},
		"barcodes that a spreadsheet touched": {`barcode,name
42100005264,Lost zero
6.93217E+12,Rounded
"=""0850064060010""",Wrapped
4901234567894.0,Decimal
4901234567890,Mistyped
`, []string{"00042100005264||Lost zero||", "||Rounded||", "00850064060010||Wrapped||", "04901234567894||Decimal||", "|4901234567890|Mistyped||"},
			[]string{"restored_zero 2", "destroyed_barcode 3", "wrong_check_digit 6"}},
		"duplicates and a shifted row": {
			"sku,gtin,name\nA,850064060096,Soap\nB,0850064060096,Soap (copy)\nA,850064060096,Soap\nC,,Salt, coarse\n",
			[]string{"00850064060096|A|Soap||", "00850064060096|B|Soap (copy)||"}, []string{"too_many_cells 5", "repeated_row 4", "duplicate_gtin 3"},
		},
	}
}

func TestReadsExports(t *testing.T) {
	for name, file := range exports() {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			require.Equal(t, file.notes, notes(s.load(file.text)))
			require.Equal(t, file.products, s.list())
			require.Equal(t, [3]int{0, 0, len(file.products)}, counts(s.load(file.text)))
		})
	}
}

func TestVariantsInheritFromTheirProduct(t *testing.T) {
	s := newShop(t)
	s.load(shopifyFile)
	blue := s.entries()[1]
	require.Equal(t, "Holds tea & more.\nFired twice.", blue.Description)
	require.Equal(t, []string{"Acme", "Kitchen", "https://shop.example/blue.jpg"}, []string{blue.Brand, blue.Category, blue.PictureURL})
	require.Equal(t, map[string]string{"colour": "Blue"}, blue.Attributes)
	require.True(t, blue.Inactive)
}
