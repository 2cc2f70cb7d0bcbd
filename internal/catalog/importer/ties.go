package importer

import (
	"context"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/fault"
	"shelfd/internal/tabular"
	"shelfd/store"
)

const fieldTag = "tag"

var tieFields = []tabular.Field{
	{Name: fieldTag, Headers: upload.TagHeaders},
	{Name: fieldGTIN, Headers: upload.GTINHeaders},
	{Name: fieldSKU, Headers: upload.SKUHeaders + ",product,item"},
}

var (
	noteBadTie      = upload.Note{Code: "bad_tie", Message: "The row makes no tie"}
	noteRepeatedTag = upload.Note{Code: "repeated_tag", Message: "An earlier row has the same tag, and counts"}
)

// TieReport says what a file of ties did, or would do.
type TieReport struct {
	DryRun bool           `json:"dry_run"`
	File   tabular.Layout `json:"file"`
	tabular.Usage
	Added     int          `json:"added"`
	Changed   int          `json:"changed"`
	Unchanged int          `json:"unchanged"`
	Skipped   upload.Notes `json:"skipped"`
	Warnings  upload.Notes `json:"warnings"`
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

// importTies ties the tags in a table. Nothing is written until all of it has been read.
func (im *Importer) importTies(ctx context.Context, request upload.Request) (*TieReport, error) {
	table, columns, err := request.Open(tieFields)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	if !columns.Has(fieldTag) {
		return nil, table.NeedsColumns("the tag", fieldTag)
	}
	if !columns.Has(fieldGTIN) && !columns.Has(fieldSKU) {
		return nil, table.NeedsColumns("the product's barcode or SKU", fieldSKU)
	}
	report := &TieReport{
		DryRun: request.DryRun, File: table.Layout, Usage: table.Usage(columns),
		Skipped: upload.Notes{}, Warnings: upload.Notes{},
	}
	changes, err := im.readTies(ctx, table, columns, report)
	if err != nil {
		return nil, err
	}
	if request.DryRun || len(changes) == 0 {
		return report, nil
	}
	return report, im.ties.Set(ctx, changes...)
}

// readTies gives the ties that are new or different.
func (im *Importer) readTies(
	ctx context.Context, table *tabular.Table, columns tabular.Columns, report *TieReport,
) ([]store.Tie, error) {
	var changes []store.Tie
	resolver := catalog.NewResolver(im.archive)
	seen := map[string]bool{}
	for row, err := range table.Rows() {
		if err != nil {
			return nil, err
		}
		product := catalog.Ref{GTIN: columns.Get(row, fieldGTIN), SKU: columns.Get(row, fieldSKU)}
		tied, err := resolver.Tie(ctx, columns.Get(row, fieldTag), product)
		switch {
		case table.Overflows(row):
			report.Skipped.Add(upload.Overflow, row.Line, row.Cell(0))
		case fault.HasCode(err, "invalid"):
			report.Skipped.Add(noteBadTie, row.Line, err.Error())
		case err != nil:
			return nil, err
		case seen[tied.Tag]:
			report.Skipped.Add(noteRepeatedTag, row.Line, tied.Tag)
		case len(seen) == store.MaxTies:
			return nil, store.ErrTooManyTies
		default:
			seen[tied.Tag] = true
			before := im.archive.TagProduct(tied.Tag)
			report.count(before, tied.Product)
			if before != tied.Product {
				changes = append(changes, tied.Tie)
			}
			if !tied.Known {
				report.Warnings.Add(upload.UnknownProduct, row.Line, string(tied.Product))
			}
		}
	}
	return changes, nil
}
