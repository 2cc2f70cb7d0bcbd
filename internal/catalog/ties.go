package catalog

import (
	"context"
	"encoding/json"
	"io"

	"shelfd/events"
	"shelfd/events/epc"
	"shelfd/internal/tabular"
	"shelfd/internal/tagid"
	"shelfd/store"
)

// MaxTag is the size of the longest tag, in bytes.
const MaxTag = 256

// Tag gives a typed tag, or a spreadsheet's cell, the spelling that readers report.
func Tag(text string) string {
	text, _ = tabular.Code(text)
	return tagid.Canonical(text)
}

// TrackedTag is Tag, unless the text is the number printed on a card that is tracked. Then it is that card's id.
func TrackedTag(ctx context.Context, archive *store.Store, text string) (string, error) {
	tag := Tag(text)
	cards := tagid.Bearers(tag)
	if len(cards) == 0 {
		return tag, nil
	}
	candidates, _ := json.Marshal(append([]string{tag}, cards...)) // strings always encode
	err := archive.DB().QueryRowContext(ctx, `SELECT coalesce(
		(SELECT tag FROM json_each(?) c JOIN items ON tag = c.value ORDER BY c.key LIMIT 1), ?)`,
		string(candidates), tag).Scan(&tag)
	return tag, err
}

// Ties changes which products tags are on.
type Ties struct {
	Archive *store.Store
	// Changed is called after a change, for the items on the shelves to take their new products.
	Changed func(context.Context) error
}

// Tied is a tie that has been made.
type Tied struct {
	store.Tie
	// Known says whether the catalogue has the product. If not, a later import or a remote source may.
	Known bool `json:"known"`
}

// Tie ties one tag.
func (t Ties) Tie(ctx context.Context, tag string, product Ref) (Tied, error) {
	tied, err := t.check(ctx, NewResolver(t.Archive), tag, product)
	if err != nil {
		return Tied{}, err
	}
	return tied, t.set(ctx, tied.Tie)
}

// Untie makes a tag unknown again.
func (t Ties) Untie(ctx context.Context, tag string) error {
	tag = Tag(tag)
	untied := []store.Tie{{Tag: tag}}
	for _, number := range tagid.Printed(tag) {
		untied = append(untied, store.Tie{Tag: number})
	}
	return t.set(ctx, untied...)
}

func (t Ties) set(ctx context.Context, ties ...store.Tie) error {
	// Once begun, the change is finished even if the caller goes away.
	ctx = context.WithoutCancel(ctx)
	if err := t.Archive.SetTies(ctx, ties); err != nil {
		return err
	}
	return t.Changed(ctx)
}

func (t Ties) check(ctx context.Context, products *Resolver, text string, product Ref) (Tied, error) {
	tag := Tag(text)
	if tag == "" || len(tag) > MaxTag {
		return Tied{}, Invalidf("tag", "%.40q is not a tag; give its id as text, in at most %d bytes", text, MaxTag)
	}
	if gtin := epc.GTINOf(tag); gtin != "" {
		return Tied{}, Invalidf("tag", "%s carries the GTIN %s and needs no tie; give the product that barcode", tag, gtin)
	}
	keys, unsound := product.Keys()
	found, err := products.Resolve(ctx, keys)
	switch {
	case err != nil:
		return Tied{}, err
	case found != nil:
		return Tied{store.Tie{Tag: tag, Product: found[0]}, true}, nil
	case unsound != nil:
		return Tied{}, unsound
	case len(keys) == 0:
		return Tied{}, Invalidf("sku", "no product is named; give its gtin, sku or key")
	}
	return Tied{store.Tie{Tag: tag, Product: keys[0]}, false}, nil
}

// TieReport says what a file of ties did, or would do.
type TieReport struct {
	DryRun bool           `json:"dry_run"`
	File   tabular.Layout `json:"file"`
	tabular.Usage
	Added     int           `json:"added"`
	Changed   int           `json:"changed"`
	Unchanged int           `json:"unchanged"`
	Skipped   tabular.Notes `json:"skipped"`
	Warnings  tabular.Notes `json:"warnings"`
}

func (r *TieReport) count(before, after events.ProductKey) {
	switch before {
	case "":
		r.Added++
	case after:
		r.Unchanged++
	default:
		r.Changed++
	}
}

// Import ties the tags in a table. Nothing is written until all of it has been read.
func (t Ties) Import(ctx context.Context, file *io.SectionReader, request tabular.Request) (TieReport, error) {
	report := TieReport{DryRun: request.DryRun, Skipped: tabular.Notes{}, Warnings: tabular.Notes{}}
	rows, columns, err := request.Open(file, tieFields())
	if err != nil {
		return report, err
	}
	defer rows.Close()
	report.File, report.Usage = rows.Layout, rows.Usage(columns)
	if !columns.Has("tag") {
		return report, rows.NeedsColumns("the tag", "tag")
	}
	if !columns.Has("gtin") && !columns.Has("sku") {
		return report, rows.NeedsColumns("the product's barcode or SKU", "sku")
	}
	changes, err := t.read(ctx, rows, columns, &report)
	if err != nil || request.DryRun || len(changes) == 0 {
		return report, err
	}
	return report, t.set(ctx, changes...)
}
