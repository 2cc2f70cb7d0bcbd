package catalog

import (
	"context"
	"io"
	"strconv"

	"shelfd/events"
	"shelfd/internal/httpapi"
	"shelfd/internal/tagid"
	"shelfd/store"
	"shelfd/web"
)

// Routes serves the products.
func (p *Products) Routes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("GET /api/v1/products", web.RoleStaff, "List or search the catalogue, in the order of ids", p.list),
		httpapi.Created("POST /api/v1/products", web.RoleStaff, "Add a product; 409 while an import runs", p.add),
		httpapi.JSON("GET /api/v1/products/{id}", web.RoleStaff, "One product", p.get),
		httpapi.JSON("PUT /api/v1/products/{id}", web.RoleStaff, "Replace a product's facts", p.replace),
		httpapi.Command("DELETE /api/v1/products/{id}", web.RoleStaff, "Remove a product", p.remove),
		httpapi.JSON("PUT /api/v1/products/{id}/picture", web.RoleStaff, "Upload a product's picture", p.putPicture),
		httpapi.Command("DELETE /api/v1/products/{id}/picture", web.RoleStaff,
			"Remove the uploaded picture, or else the address of the fetched one", p.removePicture),
	}
}

// ProductPage is one page of the catalogue.
type ProductPage struct {
	Products []store.Entry `json:"products"`
	Total    *int          `json:"total,omitempty" doc:"The whole catalogue, on the first page only"`
	Next     int64         `json:"next,omitempty" doc:"The value of after for the next page, if there may be one"`
}

type pageSize struct {
	Limit int `query:"limit" default:"100" minimum:"1" maximum:"1000"`
}

type searchInput struct {
	pageSize
	Words string `query:"q" doc:"Words of a name, brand, SKU or barcode"`
	After int64  `query:"after" doc:"The next of the page before"`
}

func (p *Products) list(ctx context.Context, in searchInput) (ProductPage, error) {
	entries, full, err := p.archive.EntryPage(ctx, in.Words, in.After, in.Limit)
	if err != nil {
		return ProductPage{}, err
	}
	page := ProductPage{Products: entries}
	if full {
		page.Next = entries[len(entries)-1].ID
	}
	if in.After != 0 {
		return page, nil
	}
	total, err := p.archive.CountProducts(ctx)
	page.Total = &total
	return page, err
}

// productID takes a path that is no id for a product that is not there.
type productID int64

func (id *productID) UnmarshalText(text []byte) error {
	n, err := strconv.ParseInt(string(text), 10, 64)
	if err != nil || n < 1 {
		return store.ErrNoProduct
	}
	*id = productID(n)
	return nil
}

type productInput struct {
	ID productID `path:"id"`
}

func (p *Products) get(ctx context.Context, in productInput) (store.Entry, error) {
	return p.archive.Entry(ctx, int64(in.ID))
}

func (p *Products) add(ctx context.Context, in httpapi.Body[store.Entry]) (store.Entry, error) {
	return p.save(ctx, 0, in.Body, nil)
}

type replaceInput struct {
	productInput
	Body editedProduct `doc:"id, key, other_gtin, timed_sale, book_stock and picture are ignored. With neither style nor options, both stay"`
}

func (p *Products) replace(ctx context.Context, in replaceInput) (store.Entry, error) {
	return p.save(ctx, int64(in.ID), in.Body.Entry, in.Body.Was)
}

func (p *Products) remove(ctx context.Context, in productInput) error {
	defer p.pictures.Wake()
	return p.archive.DeleteProduct(ctx, int64(in.ID))
}

type pictureInput struct {
	productInput
	Body io.Reader `doc:"JPEG, PNG, GIF, WebP, AVIF or SVG, of up to 8 MiB; a photo of up to 32 MiB is shrunk"`
}

func (p *Products) putPicture(ctx context.Context, in pictureInput) (store.Entry, error) {
	if err := p.pictures.Upload(ctx, int64(in.ID), in.Body); err != nil {
		return store.Entry{}, err
	}
	return p.get(ctx, in.productInput)
}

// Routes serves the ties.
func (t *Ties) Routes() []httpapi.Route {
	return []httpapi.Route{
		httpapi.JSON("GET /api/v1/ties", web.RoleStaff, "List the tags that are tied to products", t.list),
		httpapi.JSON("GET /api/v1/ties/unknown", web.RoleStaff,
			"The tags on shelves and in hands whose product is not known, the last lifted first", t.listUnknown),
		httpapi.JSON("PUT /api/v1/ties/{tag}", web.RoleStaff, "Tie a tag to a product", t.tie),
		httpapi.Command("DELETE /api/v1/ties/{tag}", web.RoleStaff, "Untie a tag", t.untie),
	}
}

// TiePage is one page of the ties.
type TiePage struct {
	Ties []store.Tie `json:"ties"`
	Next string      `json:"next,omitempty" doc:"The value of after for the next page, if there may be one"`

	Products map[events.ProductKey]events.Product `json:"products,omitempty" doc:"Those that the catalogue has, by key"`
}

type tiesInput struct {
	pageSize
	After string `query:"after" doc:"The next of the page before"`
}

func (t *Ties) list(ctx context.Context, in tiesInput) (TiePage, error) {
	ties, err := t.archive.Ties(ctx, in.After, in.Limit)
	if err != nil {
		return TiePage{}, err
	}
	products, fitted, err := t.archive.TiedProducts(ctx, ties)
	if err != nil {
		return TiePage{}, err
	}
	page := TiePage{Ties: ties[:fitted], Products: products}
	if fitted == in.Limit || fitted < len(ties) {
		page.Next = ties[fitted-1].Tag
	}
	return page, nil
}

// UnknownTags is the items that the catalogue cannot name.
type UnknownTags struct {
	Tags []store.UnknownTag `json:"tags"`
}

func (t *Ties) listUnknown(ctx context.Context, in pageSize) (UnknownTags, error) {
	tags, err := t.archive.UnknownTags(ctx, in.Limit)
	return UnknownTags{Tags: tags}, err
}

type tagInput struct {
	Tag string `path:"tag"`
}

type tieInput struct {
	tagInput
	Body Ref
}

func (t *Ties) tie(ctx context.Context, in tieInput) (Tied, error) {
	tied, err := NewResolver(t.archive).Tie(ctx, in.Tag, in.Body)
	if err != nil {
		return Tied{}, err
	}
	return tied, t.Set(ctx, tied.Tie)
}

func (t *Ties) untie(ctx context.Context, in tagInput) error {
	tag := Tag(in.Tag)
	untied := []store.Tie{{Tag: tag}}
	for _, number := range tagid.Printed(tag) {
		untied = append(untied, store.Tie{Tag: number})
	}
	return t.Set(ctx, untied...)
}
