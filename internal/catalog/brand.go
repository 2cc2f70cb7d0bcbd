package catalog

import (
	"context"

	"shelfd/internal/tabular"
	"shelfd/store"
)

const doubtfulBrandSetting = "doubtful_brand_column"

// NoteBrandColumn is told of each column from which an import takes brands, before the import shows.
// Shops fill "Vendor" with the maker or with their supplier, and the file does not say which.
func NoteBrandColumn(ctx context.Context, archive *store.Store, header string) error {
	if tabular.Fold(header) != "vendor" {
		return nil
	}
	return archive.Write(ctx, func(tx *store.Tx) error { return tx.SetSetting(doubtfulBrandSetting, header) })
}

// DoubtfulBrandColumn names a column that has given brands and may hold suppliers, or is empty.
func DoubtfulBrandColumn(ctx context.Context, archive *store.Store) (string, error) {
	return archive.Setting(ctx, doubtfulBrandSetting)
}
