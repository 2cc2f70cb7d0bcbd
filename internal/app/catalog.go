package app

import (
	"context"

	"shelfd/internal/catalog"
	"shelfd/internal/catalog/importer"
	"shelfd/internal/catalog/pictures"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/sales"
)

func (a *App) openCatalog(context.Context) error {
	uploads, err := upload.OpenSpool(a.Store.Dir())
	if err != nil {
		return err
	}
	productPictures := pictures.New(a.Store, a.file.Catalog, a.Log)
	ties := catalog.NewTies(a.Store, a.Pipeline)
	a.Sales = sales.New(a.Store, a.Pipeline, uploads)
	a.add("pictures", productPictures)
	a.add("products", catalog.NewProducts(a.Store, productPictures))
	a.add("ties", ties)
	a.add("imports", importer.New(a.Store, uploads, ties, productPictures))
	a.add("sales", a.Sales)
	return nil
}
