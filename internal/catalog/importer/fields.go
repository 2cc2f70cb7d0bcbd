package importer

import (
	"shelfd/internal/catalog/upload"
	"shelfd/internal/tabular"
)

// The fields that a column can fill.
const (
	fieldGTIN        = "gtin"
	fieldSKU         = "sku"
	fieldName        = "name"
	fieldVariant     = "variant"
	fieldPrice       = "price"
	fieldSalePrice   = "sale_price"
	fieldCurrency    = "currency"
	fieldBrand       = "brand"
	fieldCategory    = "category"
	fieldDescription = "description"
	fieldPicture     = "picture"
	fieldActive      = "active"
	// fieldIgnore keeps a column out of the attributes.
	fieldIgnore = "ignore"
)

// fields is in the order of choosing: "Description" is the name only if nothing
// better is, and "Sale price" is the price only if there is no other.
//
//nolint:misspell // The names are in many languages.
var fields = []tabular.Field{
	{Name: fieldGTIN, Headers: upload.GTINHeaders},
	{Name: fieldSKU, Headers: upload.SKUHeaders + ",item id,product id,商品id,reference,型番,model number,id"},
	{Name: fieldName, Headers: "product name,item name,title,name,product title,item title,article name,商品名,アイテム名,商品名称,品名,名前,名称,商品タイトル,タイトル," +
		"artikelname,artikelbezeichnung,produktname,bezeichnung,titel,nom,nom du produit,désignation,libellé,titre,nombre,nombre del producto,título," +
		"nome,nome prodotto,nome do produto,naam,productnaam,nazwa,název,namn,navn,nimi,isim,ürün adı,tên,nama,имя,название,наименование,назва,상품명,이름," +
		"product,item,produkt,produit,producto,produto,prodotto,artikel,article,товар,商品,item description,product description,description," +
		"omschrijving,descripción,descrição,descrizione"},
	{Name: fieldVariant, Headers: "variant,variation name,variant name,variant title,variation,variante,バリエーション,バリエーション名,規格,種類名"},
	{Name: fieldPrice, Headers: "regular price,variant price,price,retail price,selling price,unit price,sales price,sell price,list price,default price,item price," +
		"product price,price incl tax,price incl vat,売価,販売価格,販売単価,商品単価,税込価格,税込単価,税込売価,標準価格,通常価格,単価,価格,商品価格,本体価格,税抜価格,定価,上代,値段," +
		"regulärer preis,verkaufspreis,preis,vk,vk preis,vk brutto,bruttopreis,einzelpreis,tarif régulier,prix,prix de vente,prix ttc,prix unitaire," +
		"precio normal,precio,precio de venta,precio venta,pvp,preço,preço normal,preço de venda,prezzo di listino,prezzo,reguliere prijs,prijs,verkoopprijs," +
		"cena,pris,ordinarie pris,hinta,fiyat,normal fiyat,harga,базовая цена,цена,розничная цена,ціна,常规售价,价格,售价,판매가,가격,retail,rrp,msrp,uvp,sale price"},
	{Name: fieldSalePrice, Headers: "sale price,online sale price,special price,offer price,discounted price,セール価格,特価,angebotspreis,tarif promo," +
		"precio rebajado,preço promocional,prezzo in offerta,actieprijs,акционная цена,цена распродажи"},
	{Name: fieldCurrency, Headers: "currency,currency code,währung,devise,moneda,moeda,valuta,通貨,валюта"},
	{Name: fieldBrand, Headers: "brand,brands,brand name,manufacturer,vendor,ブランド,ブランド名,メーカー,メーカー名,製造元,marke,hersteller,marque,marca,merk,бренд,производитель,品牌"},
	{Name: fieldCategory, Headers: "category,categories,category name,product type,reporting category,product category,department,カテゴリー,カテゴリ,カテゴリ名,カテゴリー名,部門名,分類,部門," +
		"kategorie,kategorien,warengruppe,catégorie,catégories,categoría,categorías,categorie,categorieën,категория,категории,分类,type,google product category"},
	{Name: fieldDescription, Headers: "description,body html,product description,short description,説明,商品説明,beschreibung,descripción,descrição,descrizione,beschrijving,opis,описание"},
	{Name: fieldPicture, Headers: "image src,product image url,image link,image url,image,images,picture,picture url,photo,photo url,image front url," +
		"画像,画像url,商品画像,bild,bilder,imagen,imágenes,imagens,immagini,afbeeldingen,изображения"},
	{Name: fieldActive, Headers: "status,active,archived,inactive,discontinued,published,veröffentlicht,publié,publicado,pubblicato,gepubliceerd,опубликован,公開済み"},
	{Name: fieldIgnore},
}
