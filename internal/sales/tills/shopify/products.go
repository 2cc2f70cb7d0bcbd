package shopify

import (
	"cmp"
	"context"
	"time"

	"shelfd/events"
	"shelfd/internal/catalog/importer"
)

const productsQuery = `query Products($id: ID!, $after: String) {
	shop { currencyCode }
	productVariants(first: 40, after: $after) {
		nodes {
			id sku barcode title price compareAtPrice selectedOptions { name value }
			media(first: 1) { nodes { ...picture } }
			product { handle title vendor productType descriptionHtml status isGiftCard featuredMedia { ...picture } }
			inventoryItem { tracked inventoryLevel(locationId: $id) { quantities(names: ["on_hand"]) { quantity } } }
		} ` + pageInfo + `
	}
}
fragment picture on Media { preview { image { url(transform: {maxWidth: 1200, maxHeight: 1200}) } } }`

type productsData struct {
	Shop            struct{ CurrencyCode string }
	ProductVariants connection[variant]
}

type variant struct {
	SelectedOptions         []events.Option
	ID, SKU, Barcode, Title string
	Price, CompareAtPrice   string
	Media                   connection[media]
	Product                 struct {
		Handle, Title, Vendor, ProductType, DescriptionHTML, Status string
		IsGiftCard                                                  bool
		FeaturedMedia                                               media
	}
	InventoryItem struct {
		Tracked        bool
		InventoryLevel struct{ Quantities []struct{ Quantity int64 } }
	}
}

type media struct {
	Preview struct{ Image struct{ URL string } }
}

// Products gives every variant of the store.
func (c *Client) Products(ctx context.Context, take func(importer.Record) error) error {
	return c.api.Pages(func(cursor string) (string, error) {
		data, _, err := ask[productsData](ctx, c, productsQuery, variables{ID: c.location, After: cursor})
		if err != nil {
			return "", err
		}
		for _, v := range data.ProductVariants.Nodes {
			if v.Product.IsGiftCard {
				continue
			}
			if err := take(v.record(data.Shop.CurrencyCode)); err != nil {
				return "", err
			}
		}
		return data.ProductVariants.next(), nil
	})
}

func (v variant) record(currency string) importer.Record {
	parent := v.Product
	r := importer.Record{
		Ref: v.ID, Style: parent.Handle, Name: parent.Title, Variant: v.Title, Options: v.SelectedOptions,
		Barcode: v.Barcode, SKU: v.SKU, Price: v.Price, WasPrice: v.CompareAtPrice, Currency: currency,
		Brand: parent.Vendor, Category: parent.ProductType, Description: parent.DescriptionHTML,
		Inactive: parent.Status == "ARCHIVED" || parent.Status == "DRAFT",
	}
	for _, picture := range append(v.Media.Nodes, parent.FeaturedMedia) {
		r.PictureURL = cmp.Or(r.PictureURL, picture.Preview.Image.URL)
	}
	if v.InventoryItem.Tracked {
		r.Book.At = time.Now()
		for _, level := range v.InventoryItem.InventoryLevel.Quantities {
			r.Book.Quantity += level.Quantity
		}
	}
	return r
}
