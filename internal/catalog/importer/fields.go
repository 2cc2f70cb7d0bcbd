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
	fieldWasPrice    = "was_price"
	fieldSaleStarts  = "sale_starts"
	fieldSaleEnds    = "sale_ends"
	fieldOnSale      = "on_sale"
	fieldStyle       = "style"
	fieldStock       = "stock"
	// fieldIgnore keeps a column out of the attributes.
	fieldIgnore = "ignore"
)

// fields is in the order of choosing: "Description" is the name only if nothing better is.
var fields = []tabular.Field{
	{Name: fieldGTIN, Headers: upload.GTINHeaders},
	{Name: fieldSKU, Headers: upload.SKUHeaders + ",reference,item id,product id,商品id,型番,model number,id"},
	{Name: fieldName, Headers: "product name,item name,title,name,product title,item title,article name,商品名,アイテム名,商品名称,品名,名前,名称,商品タイトル,タイトル," +
		"artikelname,artikelbezeichnung,produktname,bezeichnung,titel,nom,nom du produit,désignation,libellé,titre,nombre,nombre del producto,título," +
		"nome,nome prodotto,nome del prodotto,nome articolo,denominazione,titolo,nome do produto,naam,productnaam,nazwa,název,namn,navn,nimi,isim,ürün adı,tên,nama,상품명,이름," +
		"наименование товара,название товара,название продукта,наименование продукта,имя товара,наименование продукции,наименование номенклатуры,имя,название,наименование,полное наименование," +
		"номенклатура,товарная позиция,назва,назва товару,найменування," +
		"product,item,produkt,produit,producto,produto,prodotto,artikel,article,товар,商品,item description,product description,description," +
		"omschrijving,descripción,descrição,descrizione articolo,descrizione prodotto,descrizione,articolo"},
	{Name: fieldVariant, Headers: "variant,variation name,variant name,variant title,variation,variant values,attribute values,variante,вариант,характеристика,модификация,バリエーション,バリエーション名,規格,種類名"},
	{Name: fieldPrice, Headers: "regular price,variant price,price,retail price,selling price,unit price,sales price,sell price,list price,default price,item price," +
		"product price,price incl tax,price incl vat,public price," +
		"売価,販売価格,販売単価,商品単価,税込価格,税込単価,税込売価,標準価格,通常価格,単価,価格,商品価格,本体価格,税抜価格,定価,上代,値段," +
		"regulärer preis,verkaufspreis,preis,vk,vk preis,vk brutto,bruttopreis,einzelpreis,tarif régulier,prix,prix de vente,prix ttc,prix de vente ttc,montant ttc,prix final,prix unitaire," +
		"precio normal,precio,precio de venta,precio venta,pvp,preço,preço normal,preço de venda,prezzo di vendita,prezzo vendita,prezzo al pubblico,prezzo pubblico," +
		"prezzo di listino,prezzo listino,prezzo,prezzo unitario,prezzo finale,listino ivato,listino 1 ivato,listino,listino 1,reguliere prijs,prijs,verkoopprijs," +
		"cena,pris,ordinarie pris,hinta,fiyat,normal fiyat,harga,базовая цена," +
		"розничная цена,цена розничная,цена продажи,продажная цена,цена реализации,цена,цена товара,цена за шт,цена за единицу,розница,стоимость," +
		"ціна,常规售价,价格,售价,판매가,가격,retail,rrp,msrp,uvp"},
	{Name: fieldSalePrice, Headers: "sale price,online sale price,special price,offer price,discounted price,discount price,promo price,promotional price,セール価格,特価,angebotspreis,tarif promo," +
		"precio rebajado,preço promocional,prezzo in offerta,prezzo scontato,prezzo offerta,prezzo promozionale,actieprijs," +
		"акционная цена,цена распродажи,цена со скидкой,цена по акции"},
	{Name: fieldCurrency, Headers: "currency,currency code,währung,devise,moneda,moeda,valuta,通貨,валюта"},
	{Name: fieldBrand, Headers: "brand,brands,brand name,manufacturer,vendor,ブランド,ブランド名,メーカー,メーカー名,製造元,marke,hersteller,marque,marca,marchio,produttore,merk,бренд,марка,торговая марка,производитель,品牌"},
	{Name: fieldCategory, Headers: "category,categories,category name,product type,reporting category,product category,department,カテゴリー,カテゴリ,カテゴリ名,カテゴリー名,部門名,分類,部門," +
		"kategorie,kategorien,warengruppe,catégorie,catégories,categoría,categorías,categoria,categorie,reparto,categorieën,категория,категории," +
		"категория товара,группа,группа товаров,分类,type,google product category"},
	{Name: fieldDescription, Headers: "description,body html,product description,short description,説明,商品説明,beschreibung,descripción,descrição,descrizione,beschrijving,opis,описание,описание товара"},
	{Name: fieldPicture, Headers: "image src,product image url,image link,image url,image,images,picture,picture url,photo,photo url,image front url," +
		"画像,画像url,商品画像,bild,bilder,imagen,imágenes,imagens,immagini,immagine,foto,afbeeldingen,изображения,изображение,фото,ссылка на изображение"},
	{Name: fieldActive, Headers: "status,active,archived,inactive,discontinued,published,veröffentlicht,publié,publicado,pubblicato,gepubliceerd,опубликован,公開済み"},
	{Name: fieldWasPrice, Headers: "variant compare at price,compare at price,compare to price,compare price,was price,old price,price old," +
		"previous price,streichpreis,ancien prix,prix barré,precio anterior,prezzo precedente,prezzo barrato,старая цена,цена до скидки,旧価格"},
	{Name: fieldSaleStarts, Headers: "date sale price starts,sale price effective date,special price from date,special from date," +
		"sale price start date,sale price start,sale price dates from,sale start date,sale start,sale starts,sale from,sale period,sale dates," +
		"special price from,offer start,offer starts,promo start,セール開始日,セール期間,特価開始日,セール価格の開始日,Datum an dem Angebotspreis beginnt," +
		"date de début de promo,día en que empieza el precio rebajado,data di partenza del prezzo in saldo,inizio offerta," +
		"дата начала действия скидки,дата начала действия продажной цены,начало акции"},
	{Name: fieldSaleEnds, Headers: "date sale price ends,special price to date,special to date,sale price end date,sale price end," +
		"sale price dates to,sale end date,sale end,sale ends,sale to,sale until,special price to,offer end,offer ends,promo end," +
		"セール終了日,特価終了日,セール価格の終了日,Datum an dem Angebotspreis endet,date de fin de promo,día en que termina el precio rebajado," +
		"data in cui termina l'offerta,fine offerta,дата окончания действия скидки,дата окончания действия продажной цены,окончание акции"},
	{Name: fieldOnSale, Headers: "on sale,is on sale,sale active,sale enabled,sale price active,sale price enabled,on offer,in offerta,en oferta,セール中"},
	{Name: fieldStyle, Headers: "item group id,handle,url handle,parent sku,style code,style number,style no,style id"},
	{Name: fieldStock, Headers: "variant inventory qty,inventory quantity,quantity on hand,qty on hand,on hand,stock on hand,stock quantity,stock qty," +
		"stock level,current stock,stock,inventory,in stock,quantity,qty,在庫数,在庫数量,在庫,lagerbestand,bestand,quantité,existencias,inventario," +
		"cantidad,estoque,giacenza,magazzino,quantità,q.tà,voorraad,остаток,остатки,запасы,количество,кол-во"},
	{Name: fieldIgnore},
}

// alsoAttributes are the fields whose columns stay attributes too, which queries may rely on.
var alsoAttributes = []string{fieldWasPrice, fieldSaleStarts, fieldSaleEnds, fieldOnSale, fieldStyle, fieldStock}

// variantColumns are those whose header is an option's name.
var variantColumns = tabular.Field{Headers: "option,option 1,option 2,option 3,size,color,colour,pack size,package size,pack,packaging,unit size,bottle size,flavour,flavor," +
	"サイズ,カラー,色,内容量,容量,größe,farbe,packungsgröße,gebinde,taille,couleur,conditionnement,contenance,talla,tamaño,presentación," +
	"tamanho,cor,taglia,colore,formato,confezione,maat,kleur,размер,цвет,фасовка"}

// measureColumns describe most products, and are an option only where they tell those of one name apart.
var measureColumns = tabular.Field{Headers: "volume,capacity,content,contents,net content,weight,net weight,length,unit,uom,unit of measure," +
	"packing,pack qty,pack quantity,case size,container,format,重量,入数,単位,inhalt,menge,gewicht,einheit,poids,unité,contenido,peso,volumen," +
	"capacità,inhoud,объем,объём,вес,упаковка"}
