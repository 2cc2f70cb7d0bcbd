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
	for i := range r.Compared {
		products = append(products, &r.Compared[i].A, &r.Compared[i].B)
	}
	return slices.DeleteFunc(products, func(product *events.Product) bool { return product.Key == "" })
}

func (s *Service) describeProducts(ctx context.Context, products []*events.Product) error {
	keys := make([]events.ProductKey, len(products))
	for i, product := range products {
		keys[i] = product.Key
	}
	catalogue, err := s.store.Products(ctx, keys)
	if err != nil {
		return err
	}
	named, err := lookup.LastNames(ctx, s.store, keys)
	if err != nil {
		return err
	}
	for _, product := range products {
		if listed, found := catalogue[product.Key]; found {
			*product = *listed.Summary()
		} else {
			*product = named[product.Key]
		}
	}
	return nil
}
