package bench

import (
	"context"
	"fmt"

	"shelfd/events"
	"shelfd/events/epc"
	"shelfd/store"
)

// itemsOfProduct is how many tags in a row belong to one product.
const itemsOfProduct = 10

// tagOf is the SGTIN-96 of the nth item, under the company prefix that GS1 keeps for examples.
func tagOf(n int) string {
	const header, filter, partition, company = 0x30, 1, 5, 614141
	product := uint64(n / itemsOfProduct)
	high := uint64(header)<<56 | filter<<53 | partition<<50 | company<<26 | product<<6
	return fmt.Sprintf("%016X%08X", high, n)
}

func tagsUpTo(count int) []string {
	tags := make([]string, count)
	for n := range tags {
		tags[n] = tagOf(n)
	}
	return tags
}

// productOf is the product of the nth item.
func productOf(n int) events.Product {
	gtin := epc.GTINOf(tagOf(n))
	number := n / itemsOfProduct
	return events.Product{
		Key: events.ProductKey(gtin), GTIN: gtin, Name: fmt.Sprintf("Article %05d", number),
		Price: fmt.Sprintf("%d.90", 5+number%200), Category: fmt.Sprint("Range ", number%20),
	}
}

// stockCatalogue enters the products of so many items.
func stockCatalogue(ctx context.Context, archive *store.Store, items int) error {
	var products []events.Product
	for n := 0; n < items; n += itemsOfProduct {
		products = append(products, productOf(n))
	}
	_, err := archive.AddProducts(ctx, products...)
	return err
}
