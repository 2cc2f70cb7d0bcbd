package catalog

import (
	"context"
	"errors"

	"shelfd/internal/tabular"
	"shelfd/store"
)

// The names under which stores keep the two codes, the surest first.
const (
	GTINHeaders = "gtin,GTIN UPC EAN or ISBN,variant barcode,barcode,variant barcodes,barcodes,gtin14,gtin13,gtin12,ean,ean13,ean code,upc,upc-a,upc code," +
		"upc/ean,ean/upc,gtin/ean,ean/gtin,upc/gtin,gtin/upc,jan,janコード,jancd,jan code,バーコード,isbn13,isbn,isbn10,isbnコード,ean8,barcode number,item barcode," +
		"product barcode,lineitem barcode,global unique id,ean nummer,strichcode,code barre,code barres,code ean,código de barras,código ean," +
		"codice a barre,codice ean,streepjescode,kod kreskowy,kod ean,barkod,штрихкод,条码,条形码,바코드"
	SKUHeaders = "sku,variant sku,lineitem sku,product sku,item sku,sku code,skuコード,custom sku,seller sku,商品コード,商品cd,品番,商品番号,item number,item no,item code," +
		"product code,product number,article number,article no,stock code,part number,part no,internal reference,artikelnummer,artikelnr,art nr," +
		"ugs,référence,ref,referencia,código,codice,codice articolo,cod,артикул,货号,상품코드,plu,code,コード"
)

func tieFields() []tabular.Field {
	return []tabular.Field{
		{Name: "tag", Headers: "tag,epc,tag id,epc hex,epc code,rfid,rfid tag,uid,tag uid,タグ,タグid,epcコード,hex"},
		{Name: "gtin", Headers: GTINHeaders},
		{Name: "sku", Headers: SKUHeaders + ",product,item"},
	}
}

func (t Ties) read(ctx context.Context, rows *tabular.Table, columns tabular.Columns, report *TieReport) (changes []store.Tie, _ error) {
	products, seen := NewResolver(t.Archive), map[string]bool{}
	for row, err := range rows.Rows() {
		if err != nil {
			return nil, err
		}
		tied, err := t.check(ctx, products, columns.Get(row, "tag"), Ref{GTIN: columns.Get(row, "gtin"), SKU: columns.Get(row, "sku")})
		var invalid *Invalid
		switch {
		case rows.Overflows(row):
			report.Skipped.Add(tabular.Overflow(), row.Line, row.Cell(0))
		case errors.As(err, &invalid):
			report.Skipped.Add(tabular.Note{Code: "bad_tie", Message: "The row makes no tie"}, row.Line, invalid.Message)
		case err != nil:
			return nil, err
		case seen[tied.Tag]:
			report.Skipped.Add(tabular.Note{Code: "repeated_tag", Message: "An earlier row has the same tag, and counts"}, row.Line, tied.Tag)
		case len(seen) == store.MaxTies:
			return nil, store.ErrTooManyTies
		default:
			seen[tied.Tag] = true
			before := t.Archive.TagProduct(tied.Tag)
			if report.count(before, tied.Product); before != tied.Product {
				changes = append(changes, tied.Tie)
			}
			if !tied.Known {
				report.Warnings.Add(UnknownProduct(), row.Line, string(tied.Product))
			}
		}
	}
	return changes, nil
}

// UnknownProduct is the note for a row that was taken although the catalogue lacks its product.
func UnknownProduct() tabular.Note {
	return tabular.Note{Code: "unknown_product", Message: "The catalogue does not have the product", Mend: "Check the code, or import the product."}
}
