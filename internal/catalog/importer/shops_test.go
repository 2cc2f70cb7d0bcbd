package importer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"shelfd/store"
)

// outline gives what tells a variant: SKU, name, style, options, price, was-price and book stock.
func outline(e store.Entry) string {
	var options []string
	for _, o := range e.Options {
		options = append(options, o.Name+"="+o.Value)
	}
	book := ""
	if !e.Book.At.IsZero() {
		book = fmt.Sprint(e.Book.Quantity)
	}
	return strings.Join([]string{e.SKU, e.Name, e.Style, strings.Join(options, ","), e.Price, e.WasPrice, book}, "|")
}

func (s shop) outlines() (lines []string) {
	for _, e := range s.entries() {
		lines = append(lines, outline(e))
	}
	return lines
}

var shopFilesAndProducts = map[string][]string{
	"shopify": {`Handle,Title,Option1 Name,Option1 Value,Option2 Name,Option2 Value,Variant SKU,Variant Inventory Qty,Variant Price,Variant Compare At Price
tee,Tee,Size,S,Colour,Red,T1,3,15,20
tee,,,M,,Red,T2,-1,15,15`, "T1|Tee|tee|Size=S,Colour=Red|15.00|20.00|3", "T2|Tee|tee|Size=M,Colour=Red|15.00||-1"},
	"woocommerce": {`ID,Type,SKU,Name,In stock?,Stock,Regular price,Parent,Attribute 1 name,Attribute 1 value(s)
1,variable,H,Hat,1,,,,Size,"S, M"
2,variation,H-S,,1,4,5,id:1,Size,S
3,simple,P,Pin,1,,2,,Metal,Tin`, "H-S|Hat|H|Size=S|5.00||4", "P|Pin|||2.00||"},
	"square": {`Token,Item Name,Variation Name,SKU,Price,Option Name 1,Option Value 1,Current Quantity Main
A,Tee,S,T1,20,Size,S,3`, "T1|Tee|Tee|Size=S|20.00||3"},
	"lightspeed": {`id,handle,sku,name,variant_option_one_name,variant_option_one_value,supply_price,retail_price,inventory_Main
a,tee,1,Tee,Size,S,4,15,2`, "1|Tee|tee|Size=S|15.00||2"},
	"lightspeed-r": {`System ID,Custom SKU,Item,Qty.,Price,MSRP,Matrix Description,Attribute 1
210000000001,T1,Tee S,3,$15.00,20,Tee,S`, "T1|Tee S|Tee|Attribute 1=S|15.00||3"},
	"loyverse": {`Handle,SKU,Name,Option 1 name,Option 1 value,Default price,Cost,Price [Shop],In stock [Shop]
tee,1,Tee,Size,S,10.00,4,11.00,5.000
tee,2,,,L,10.00,4,,7.000`, "1|Tee|tee|Size=S|11.00||5", "2|Tee|tee|Size=L|10.00||7"},
	"squarespace": {`Product ID [Non Editable],Variant ID [Non Editable],Title,SKU,Option Name 1,Option Value 1,Price,Stock
p,v1,Tee,T1,Size,S,20.00,Unlimited
,v2,,T2,Size,M,20.00,3`, "T1|Tee|p|Size=S|20.00||", "T2|Tee|p|Size=M|20.00||3"},
	"magento": {`sku,store_view_code,name,price
A,de,Seil,
A,,Rope,14
B,default,Bag,3
B,de,Tasche,4`, "A|Rope|||14.00||", "B|Bag|||3.00||"},
	"odoo": {`id,standard_price,default_code,name,price,lst_price
p_7,2.0,D1,Desk,0.0,99.5`, "D1|Desk|||99.50||"},
	"prestashop": {`Product ID;Name;Reference;Price (tax excl.);Price (tax incl.);Quantity
19;Mug;demo_14;13.900000;16.68;300`, "demo_14|Mug|||16.68||300"},
}

func TestEveryShopSystemHasAFileThatComesOutRight(t *testing.T) {
	systems, err := shopSystems()
	require.NoError(t, err)
	for _, system := range systems {
		t.Run(system.name, func(t *testing.T) {
			require.Contains(t, shopFilesAndProducts, system.name)
			for field := range system.Columns {
				require.NotPanics(t, func() { fieldNamed(field) }, field)
			}
			file := shopFilesAndProducts[system.name]
			s := newShop(t)
			require.Equal(t, system.name, s.load(file[0]).Shop)
			require.Equal(t, file[1:], s.outlines())
			require.Equal(t, [3]int{0, 0, len(file) - 1}, counts(s.load(file[0])))
		})
	}
}

func TestPlainFiles(t *testing.T) {
	for name, file := range map[string][]string{
		"Google's groups":      {"id,title,price,item_group_id,color,size\nA,Tee,20 USD,G,Red,S", "A|Tee|G|color=Red,size=S|20.00||"},
		"pack sizes":           {"Item,Pack size,Price\nOil,1 L,9\nOil,5 L,41", "|Oil|Oil|Pack size=1 L|9.00||", "|Oil|Oil|Pack size=5 L|41.00||"},
		"telling weights":      {"Item,Weight,Price\nRice,1 kg,2\nRice,5 kg,9", "|Rice|Rice|Weight=1 kg|2.00||", "|Rice|Rice|Weight=5 kg|9.00||"},
		"mere weights":         {"Item,Weight,Price\nRice,1 kg,2\nTea,5 kg,9", "|Rice|||2.00||", "|Tea|||9.00||"},
		"headings":             {"SKU,Name,Price\nDRINKS,,\nT,Tea,2\n,Kitchen,-\nM,Mug,3\n,Wrap,1", "T|Tea|||2.00||", "M|Mug|||3.00||", "|Wrap|||1.00||"},
		"a column filled down": {"Name,Price,Checked\nDrinks,,yes\nTea,2,yes\nJam,3,yes", "|Tea|||2.00||", "|Jam|||3.00||"},
		"units and a total":    {"Shelf,SKU,Name,Price\n,-,,$\nA,11,Tea,2\nTotal,11,,2", "11|Tea|||2.00||"},
		"names alone":          {"Name,Price\nTea,\nJam,", "|Tea|||||", "|Jam|||||"},
		"an empty price":       {"SKU,Name,Price,Retail price\nA,Tea,0,3", "A|Tea|||3.00||"},
		"Russian":              {"Артикул;Название продукта;Закупочная цена;Розничная цена, руб.;Остаток\nА1;Чай;50;1 200,50;3", "А1|Чай|||1200.50||3"},
		"Italian":              {"Cod.;Descrizione;Listino 1;Listino 1 (ivato);Prezzo forn.;Q.tà\nA1;Tazza;5,00;6,10;2;4", "A1|Tazza|||6.10||4"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShop(t)
			s.load(file[0])
			require.Equal(t, file[1:], s.outlines())
		})
	}
}

func TestASizeThatWasAnAttributeMakesNoSecondProduct(t *testing.T) {
	s := newShop(t)
	_, err := s.try("Item,Pack size,Price\nOil,1 L,9\nOil,5 L,41\n", mapped(t, "variant="))
	require.NoError(t, err)
	require.Equal(t, [3]int{0, 2, 0}, counts(s.load("Item,Pack size,Price,Brand\nOil,5 L,42,A\nOil,1 L,10,A\n")))
	require.Equal(t, []string{"||Oil|1 L|10.00", "||Oil|5 L|42.00"}, s.list())
}

func TestALocationsPriceFallsBackOnTheGeneralOne(t *testing.T) {
	const file = "Token,Item Name,Variation Name,Price,Price North,Price South\nA,Tea,Tin,2,3,4\nB,Jam,Jar,5,,\n"
	s := newShop(t)
	require.Equal(t, []string{"local_prices"}, codes(s.load(file)))
	_, err := s.try(file, mapped(t, "price=Price South"))
	require.NoError(t, err)
	require.Equal(t, []string{"||Tea|Tin|4.00", "||Jam|Jar|5.00"}, s.list())
}

func TestAsksWhichOfSeveralPricesShoppersPay(t *testing.T) {
	_, err := newShop(t).try("SKU,Name,Price North,Price South\nA,Tea,2,3\n", Request{})
	require.ErrorContains(t, err, `Several columns could be the price: ["Price North" "Price South"]`)
}

func TestWarnsOfAMissingColumn(t *testing.T) {
	require.Equal(t, []string{"no_name_column"}, codes(newShop(t).load("SKU,Price\nA,2\n")))
	require.Equal(t, []string{"no_price_column"}, codes(newShop(t).load("SKU,Name,Ticket\nA,Tea,2.50\n")))
	require.Empty(t, codes(newShop(t).load("SKU,Name,Cost\nA,Tea,2.50\n")))
}

func codes(r *Report) (found []string) {
	for _, note := range r.Warnings {
		found = append(found, note.Code)
	}
	return found
}
