package upload

// The names under which stores keep the two codes, the surest first.
const (
	GTINHeaders = "gtin,GTIN UPC EAN or ISBN,variant barcode,barcode,variant barcodes,barcodes,gtin14,gtin13,gtin12,ean,ean13,ean code,upc,upc-a,upc code," +
		"upc/ean,ean/upc,gtin/ean,ean/gtin,upc/gtin,gtin/upc,jan,janコード,jancd,jan code,バーコード,isbn13,isbn,isbn10,isbnコード,ean8,barcode number,item barcode," +
		"product barcode,lineitem barcode,global unique id,ean nummer,strichcode,code barre,code barres,code ean,código de barras,código ean," +
		"codice a barre,cod a barre,codice ean,streepjescode,kod kreskowy,kod ean,barkod,штрихкод,штрихкоды,баркод,штрихкод товара,штрихкод ean13,codice ean13,cod ean,cod barre,codice barre,codici a barre,条码,条形码,바코드"
	SKUHeaders = "sku,variant sku,lineitem sku,product sku,item sku,sku code,product code/sku,skuコード,custom sku,seller sku,商品コード,商品cd,品番,商品番号,item number,item no,item code," +
		"product code,product number,article number,article no,stock code,part number,part no,internal reference,default code," +
		"référence interne,riferimento interno,referencia interna,referência interna,interne referenz,interne referentie,внутренний артикул,внутренняя ссылка,artikelnummer,artikelnr,art nr," +
		"ugs,référence,ref,referencia,código,codice,codice articolo,codice prodotto,cod articolo,cod art,cod prodotto,riferimento,cod," +
		"артикул,артикул товара,артикул продавца,артикул поставщика,арт,код товара,код номенклатуры,货号,상품코드,plu,code,コード,код"
)

// TagHeaders lists the names of a column of tags.
const TagHeaders = "tag,epc,tag id,epc hex,epc code,rfid,rfid tag,uid,tag uid,タグ,タグid,epcコード,hex"
