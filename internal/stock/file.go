package stock

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"unicode"

	"shelfd/internal/catalog"
	"shelfd/internal/catalog/notation"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/fault"
	"shelfd/internal/tabular"
)

var fileFields = []tabular.Field{
	{Name: "tag", Headers: upload.TagHeaders},
	{Name: "gtin", Headers: upload.GTINHeaders},
	{Name: "sku", Headers: upload.SKUHeaders + ",code,scan,コード,product,item"},
	{Name: "quantity", Headers: "counted,counted quantity,quantity counted,counted qty,qty counted,physical count,actual,quantity,qty,count," +
		"units,pcs,実棚数,実棚数量,棚卸数,棚卸数量,実数,数量,個数,gezählt,menge,anzahl,quantité,cantidad,quantità,количество,aantal"},
}

var (
	errTooManyRows = fault.New(fault.Unusable, "too_large", "The file has more than %d rows.", maxEntries).WithFix("Split it.")
	noteNoQuantity = upload.Note{
		Code: "each_row_one", Message: "No column of quantities was found, so each row counts as one item",
		Fix: "If the file has one, choose it.",
	}
)

// FileReport says what a file added to a count, or would add.
type FileReport struct {
	DryRun bool           `json:"dry_run"`
	File   tabular.Layout `json:"file"`
	tabular.Usage
	Rows int `json:"rows"`
	Taken
}

// countFile is a table of tags, or of products with their quantities.
type countFile struct {
	*tabular.Table
	columns tabular.Columns
}

func (f countFile) hasCodes() bool {
	return slices.ContainsFunc([]string{"tag", "gtin", "sku"}, f.columns.Has)
}

// openFile takes a table with column names, or the bare list that a scanner saves.
func (s *Service) openFile(ctx context.Context, request upload.Request) (f countFile, err error) {
	if f.Table, f.columns, err = request.Open(fileFields); err != nil {
		return f, err
	}
	named, _ := f.Find(fileFields, nil) // Only a mapping can make Find fail.
	if request.HeaderRow == 0 && len(named) == 0 && s.isBare(ctx, f.Table) {
		f.Close()
		request.HeaderRow = tabular.NoHeader
		if f.Table, f.columns, err = request.Open(fileFields); err != nil {
			return f, err
		}
	}
	if request.HeaderRow == tabular.NoHeader {
		s.findBareColumns(f, request.Mapping)
	}
	if !f.hasCodes() {
		defer f.Close()
		return f, f.NeedsColumns("the tag, barcode or SKU", "sku")
	}
	return f, nil
}

// isBare tells a first row of data from column names. Its code may be of something unknown, but then it has digits.
func (s *Service) isBare(ctx context.Context, table *tabular.Table) bool {
	const fewestDigits = 4
	return slices.ContainsFunc(table.Header, func(cell string) bool {
		digits := 0
		for _, letter := range cell {
			if unicode.IsDigit(letter) {
				digits++
			}
		}
		key, _, _ := catalog.NewResolver(s.archive).Scanned(ctx, catalog.Ref{SKU: cell}) // an error comes again with the rows
		return digits >= fewestDigits || key != ""
	})
}

// findBareColumns takes the first column for the code, and a second for the quantity. With more, only tags are beyond doubt.
func (s *Service) findBareColumns(f countFile, mapping tabular.Mapping) {
	isTag := func(code string) bool { return namesOneItem(s.archive, catalog.Tag(code)) }
	var used []int
	for column := range f.Header {
		if len(f.Values(column)) > 0 {
			used = append(used, column)
		}
	}
	switch {
	case f.hasCodes(), len(used) == 0:
	case slices.ContainsFunc(f.Values(used[0]), isTag):
		f.columns["tag"] = used[:1]
	case len(used) <= 2:
		f.columns["gtin"] = used[:1]
	}
	if _, chosen := mapping["quantity"]; !chosen && len(used) == 2 && f.columns.FieldOf(used[1]) == "" {
		f.columns["quantity"] = used[1:]
	}
}

func (s *Service) takeFile(ctx context.Context, count int64, request upload.Request, batch Batch) (*FileReport, error) {
	if _, err := s.openCount(ctx, count); err != nil {
		return nil, err
	}
	f, err := s.openFile(ctx, request)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	report := &FileReport{DryRun: request.DryRun, File: f.Layout, Usage: f.Usage(f.columns)}
	in := s.newIntake(batch)
	for row, err := range f.Rows() {
		if err != nil {
			return nil, err
		}
		report.Rows++
		if report.Rows > maxEntries {
			return nil, errTooManyRows
		}
		if err := in.addRow(ctx, f, row); err != nil {
			return nil, err
		}
	}
	if len(in.quantities) > 0 && !f.columns.Has("quantity") && len(f.Header) > len(f.columns) {
		in.Warnings.AddForFile(noteNoQuantity)
	}
	ref := in.digest()
	if request.DryRun {
		earlier, err := s.findBatches(ctx, count, `AND ref = ?`, ref)
		report.Taken = in.Taken
		report.Repeated = len(earlier) > 0
		return report, err
	}
	report.Taken, err = s.finish(ctx, count, ref, in)
	return report, err
}

// digest is the same for a file that is sent twice, though it may have been saved again between.
func (in *intake) digest() string {
	held := in.entries()
	slices.Sort(held.Tags)
	hash := sha256.New()
	_, _ = fmt.Fprint(hash, in.Batch.Totals, held) // a hash takes all; maps are printed in order
	return fmt.Sprintf("file:%x", hash.Sum(nil))
}

func (in *intake) addRow(ctx context.Context, f countFile, row tabular.Row) error {
	if f.Overflows(row) {
		in.Skipped.Add(upload.Overflow, row.Line, "")
		return nil
	}
	tag := f.columns.Get(row, "tag")
	ref := catalog.Ref{GTIN: f.columns.Get(row, "gtin"), SKU: f.columns.Get(row, "sku")}
	// A handheld writes tags and barcodes in one column. The number beside a tag is how often it was read.
	code := cmp.Or(tag, ref.GTIN, ref.SKU)
	if isTag, err := in.addTag(ctx, code); isTag || err != nil {
		return err
	}
	ref.SKU = cmp.Or(ref.SKU, ref.GTIN)
	if tag != "" {
		ref = catalog.Ref{SKU: tag}
	}
	if !f.columns.Has("quantity") {
		return in.addProduct(ctx, row.Line, ref, 1)
	}
	cell := f.columns.Get(row, "quantity")
	quantity, whole := notation.ParseCount(cell, 0)
	if !whole || quantity < 0 || quantity > maxQuantity {
		in.Skipped.Add(noteBadQuantity, row.Line, cmp.Or(cell, code))
		return nil
	}
	return in.addProduct(ctx, row.Line, ref, quantity)
}
