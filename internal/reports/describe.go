package reports

import (
	"cmp"
	"context"
	"slices"

	"shelfd/events"
	"shelfd/internal/catalog/lookup"
)

// lookupSize bounds how many full catalogue entries are in memory at once.
const lookupSize = 500

// describe gives the report's shelves and products the names that they have today.
func (s *Service) describe(ctx context.Context, report *Report) error {
	shelfNames := s.settings.Load().shelfNames
	for i := range report.Shelves {
		row := &report.Shelves[i]
		row.Name = cmp.Or(shelfNames[row.Shelf], row.Shelf)
	}
	for products := range slices.Chunk(report.mentioned(), lookupSize) {
		if err := s.describeProducts(ctx, products); err != nil {
			return err
		}
	}
	return nil
}

func (r *Report) mentioned() []*events.Product {
	var products []*events.Product
	for _, rows := range [][]ProductRow{r.Products, r.SeldomBought, r.OutOfStock} {
		for i := range rows {
			products = append(products, &rows[i].Product)
		}
	}
	for i := range r.Tried {
		products = append(products, &r.Tried[i].Product)
	}
	for i := range r.Compared {
		products = append(products, &r.Compared[i].A, &r.Compared[i].B)
	}
	return slices.DeleteFunc(products, func(product *events.Product) bool { return product.Key == "" })
}

// describeProducts turns files into products.
func (s *Service) describeProducts(ctx context.Context, products []*events.Product) error {
	files := make([]events.ProductKey, len(products))
	for i, product := range products {
		files[i] = product.Key
	}
	filed, err := s.filedUnder(ctx, files)
	if err != nil {
		return err
	}
	var ids []int64
	for _, each := range filed {
		ids = append(ids, each.product)
	}
	catalogue, err := s.store.Summaries(ctx, ids)
	if err != nil {
		return err
	}
	named, err := lookup.LastNames(ctx, s.store, files)
	if err != nil {
		return err
	}
	for _, product := range products {
		last := filed[product.Key]
		listed, isListed := catalogue[last.product]
		switch {
		case isListed && product.Style != "":
			*product = events.Product{Style: product.Style, Name: listed.Name, Brand: listed.Brand, Category: listed.Category}
		case isListed:
			*product = listed.Product
		case last.key != "":
			*product = *last.key.Product()
			product.Name = last.Name.Name
			product.Variant = last.Variant
		default:
			*product = named[product.Key]
		}
	}
	return nil
}
