package catalog

import (
	"cmp"
	"context"

	"shelfd/events/epc"
	"shelfd/internal/catalog/notation"
	"shelfd/internal/fault"
	"shelfd/internal/tagid"
	"shelfd/store"
)

// MaxTag is the size of the longest tag, in bytes.
const MaxTag = 256

// Tag gives a typed tag, or a spreadsheet's cell, the spelling that readers report.
func Tag(text string) string {
	text, _ = notation.Code(text)
	return tagid.Canonical(text)
}

// TrackedTag is Tag, unless the text is the number printed on a card that is tracked. Then it is that card's id.
func (r *Resolver) TrackedTag(ctx context.Context, text string) (string, error) {
	tag := Tag(text)
	cards := tagid.Bearers(tag)
	if len(cards) == 0 {
		return tag, nil
	}
	tracked, err := r.archive.FirstItemTag(ctx, append([]string{tag}, cards...))
	return cmp.Or(tracked, tag), err
}

// Tied is a tie that has been checked.
type Tied struct {
	store.Tie
	Known bool `json:"known" doc:"Whether the catalogue has the product. If not, a later import or a remote source may"`
}

// Tie checks a tie, and gives it as it is to be stored.
func (r *Resolver) Tie(ctx context.Context, text string, product Ref) (Tied, error) {
	tag := Tag(text)
	if tag == "" || len(tag) > MaxTag {
		return Tied{}, fault.InvalidField("tag", "%.40q is not a tag", text).
			WithFix("give its id as text, in at most %d bytes", MaxTag)
	}
	if gtin := epc.GTINOf(tag); gtin != "" {
		return Tied{}, fault.InvalidField("tag", "%s carries the GTIN %s and needs no tie", tag, gtin).
			WithFix("give the product that barcode")
	}
	keys, badBarcode := product.Keys()
	found, err := r.Resolve(ctx, keys)
	switch {
	case err != nil:
		return Tied{}, err
	case found != nil:
		return Tied{Tie: store.Tie{Tag: tag, Product: found[0]}, Known: true}, nil
	case badBarcode != nil:
		return Tied{}, badBarcode
	case len(keys) == 0:
		return Tied{}, fault.InvalidField("sku", "no product is named").WithFix("give its gtin, sku or key")
	}
	return Tied{Tie: store.Tie{Tag: tag, Product: keys[0]}}, nil
}

// Pipeline holds the items on the shelves.
type Pipeline interface {
	// Rekey has them take the products that their tags are now tied to, and returns once that is stored.
	Rekey(context.Context) error
}

// Ties changes which products tags are on.
type Ties struct {
	archive  *store.Store
	pipeline Pipeline
}

// NewTies makes a Ties, and has the items follow their ties when a product's codes change.
func NewTies(archive *store.Store, pipeline Pipeline) *Ties {
	archive.AddKeyKeeper(store.KeyKeeper{Moved: pipeline.Rekey})
	return &Ties{archive: archive, pipeline: pipeline}
}

// Set stores ties, and unties the tags whose Product is empty.
func (t *Ties) Set(ctx context.Context, ties ...store.Tie) error {
	// Once begun, the change is finished even if the caller goes away.
	ctx = context.WithoutCancel(ctx)
	if err := t.archive.SetTies(ctx, ties); err != nil {
		return err
	}
	return t.pipeline.Rekey(ctx)
}
