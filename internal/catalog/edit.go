package catalog

import (
	"context"

	"shelfd/internal/fault"
	"shelfd/store"
)

var errProductChanged = fault.New(fault.Conflict, "product_changed", "the product was changed after you read it").
	WithFix("read it again, and make your change to that")

// editedProduct is a product's new facts.
type editedProduct struct {
	store.Entry
	Was *store.Entry `json:"was,omitempty" doc:"The product as it was read. If given, and it has changed since, the answer is 409"`
}

// checkUnchanged must run within a change of the catalogue, so that no other can come between.
func (p *Products) checkUnchanged(ctx context.Context, id int64, was *store.Entry) error {
	if was == nil {
		return nil
	}
	now, err := p.archive.Entry(ctx, id)
	if err != nil {
		return err
	}
	now.ShopRef = "" // No caller is given it.
	if !now.Same(*was) || now.Picture != was.Picture {
		return errProductChanged
	}
	return nil
}

// removePicture takes away the picture that shows: an uploaded one, or else the address of a fetched one.
func (p *Products) removePicture(ctx context.Context, in productInput) error {
	id := int64(in.ID)
	before, err := p.archive.Entry(ctx, id)
	if err != nil {
		return err
	}
	if err := p.archive.SetPicture(ctx, id, store.Picture{}); err != nil {
		return err
	}
	after, err := p.archive.Entry(ctx, id)
	if err != nil || after.Picture == "" || after.Picture != before.Picture {
		return err
	}
	defer p.pictures.Wake()
	_, err = p.archive.EditProduct(ctx, id, func(e *store.Entry) error {
		stored := *e
		e.PictureURL = ""
		noteEdits(stored, e, p.archive.Currency())
		return nil
	})
	return err
}
