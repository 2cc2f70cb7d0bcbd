package importer

import (
	"cmp"
	"context"
	"slices"
	"time"

	"shelfd/internal/fault"
	"shelfd/internal/tabular"
	"shelfd/store"
)

// productFile is an open file, and how it is to be read.
type productFile struct {
	*layout
	request       Request
	storeCurrency string
	zone          *time.Location
	opened        time.Time
	// remembered says that corrections to an earlier file were applied.
	remembered bool
	// saleMayBePrice says that a product with no price takes the file's "Sale price" for it.
	saleMayBePrice bool
}

func (im *Importer) openFile(ctx context.Context, request Request) (*productFile, error) {
	f := &productFile{request: request, storeCurrency: im.archive.Currency(), zone: im.location(), opened: time.Now().UTC()}
	table, err := im.openCorrected(ctx, f)
	if err != nil {
		return nil, err
	}
	if err := im.findColumns(ctx, f, table); err != nil {
		table.Close()
		return nil, err
	}
	return f, nil
}

func (im *Importer) findColumns(ctx context.Context, f *productFile, table *tabular.Table) error {
	mapping, err := im.correctedMapping(ctx, f, table)
	if err != nil {
		return err
	}
	f.layout, err = newLayout(table, mapping, f.storeCurrency)
	if err != nil {
		return err
	}
	if !f.columns.Has(fieldName) && f.checkColumns() == nil {
		f.warnings = append(f.warnings, noteNoNames)
	}
	if f.mayHidePrice() {
		f.warnings = append(f.warnings, noteNoPrices)
	}
	if !f.hasOnlySalePrice() {
		return nil
	}
	products, err := im.archive.CountProducts(ctx)
	if err != nil {
		return err
	}
	if products > 0 {
		f.saleMayBePrice = true
		f.warnings = append(f.warnings, noteOnlySalePrice)
		return nil
	}
	// In a store's first file it can only be the price, and so it stays in the files that follow.
	mapping[fieldPrice] = []string{table.Header[f.columns[fieldSalePrice][0]]}
	f.layout, err = newLayout(table, mapping, f.storeCurrency)
	return err
}

func (f *productFile) covers(store.Entry) bool { return true }

func (f *productFile) brandColumns() (headers []string) {
	for _, column := range f.columns[fieldBrand] {
		headers = append(headers, f.Header[column])
	}
	return headers
}

func (f *productFile) each(ctx context.Context, report *Report, visit func(candidate) error) error {
	reader := f.newReader(report)
	for row, err := range f.Rows() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		report.Rows++
		if report.Rows > maxRows {
			return fault.New(fault.Unusable, "too_large", "The file has more than %d rows.", maxRows).
				WithFix("Split it.")
		}
		c, ok, err := reader.read(row)
		if err == nil && ok {
			err = visit(c)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *productFile) newReader(report *Report) *rowReader {
	has := f.columns.Has
	reader := &rowReader{
		layout:        f.layout,
		report:        report,
		prices:        newPriceReader(f.layout, report, f.storeCurrency, f.request.Decimal),
		dates:         &dateReader{layout: f.layout, zone: f.zone, now: f.opened, order: f.request.DateOrder},
		stockAt:       f.opened,
		hasHeadings:   f.productsHaveMore(),
		filledDown:    f.findFilledDown(),
		blankMeansOff: f.onlyTicksSales(),
		stated: stated{
			price: has(fieldPrice), sale: has(fieldSalePrice), wasPrice: has(fieldWasPrice), saleMayBePrice: f.saleMayBePrice,
			brand: has(fieldBrand), category: has(fieldCategory), description: has(fieldDescription), picture: has(fieldPicture),
			active: has(fieldActive) || has(fieldName), attributes: f.attributes,
		},
	}
	if saved := f.request.SavedAt; !saved.IsZero() && saved.Before(f.opened) {
		reader.stockAt = saved
	}
	reader.otherSKUs = slices.Concat(f.Fitting(fieldNamed(fieldSKU))...)
	return reader
}
