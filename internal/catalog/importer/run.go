package importer

import (
	"context"
	"maps"
	"slices"

	"shelfd/internal/catalog"
	"shelfd/internal/fault"
	"shelfd/store"
)

// batchRows is how many products are compared at a time.
const batchRows = 100

// run is one import.
type run struct {
	*Importer
	request Request
	layout  *layout
	report  *Report
	plan    *plan
	change  *store.CatalogChange
}

// each visits the file's products, and counts and notes its rows in report.
func (r *run) each(ctx context.Context, phase string, report *Report, visit func(candidate) error) error {
	prices := newPriceReader(r.layout, report, r.archive.Currency(), r.request.Decimal)
	reader := rowReader{layout: r.layout, report: report, prices: prices}
	total := r.report.Rows
	for row, err := range r.layout.Rows() {
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		report.Rows++
		if report.Rows > maxRows {
			return fault.New(fault.Unusable, "too_large", "The file has more than %d rows.", maxRows).
				WithFix("Split it.")
		}
		r.setProgress(phase, report.Rows, total)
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

func (r *run) read(ctx context.Context) error {
	err := r.each(ctx, "reading", r.report, func(c candidate) error {
		if len(r.report.Preview) < previewRows {
			r.report.Preview = append(r.report.Preview, c.Product)
		}
		return insertKeys(r.plan.incoming, int64(c.line), c.Entry)
	})
	if err != nil {
		return err
	}
	if len(r.report.Preview) == 0 {
		return r.noProducts()
	}
	return nil
}

func (r *run) noProducts() error {
	if len(r.report.Skipped) == 0 {
		return fault.New(fault.Unusable, "no_products", "The file has column names but no products.").
			WithFix("Export the products again.")
	}
	first := r.report.Skipped[0]
	return fault.New(fault.Unusable, "no_products",
		"Every row was skipped. Line %d: %s.", first.Examples[0].Line, first.Message).
		WithFix("Check that the columns are mapped rightly.")
}

func (r *run) match(ctx context.Context) error {
	r.setProgress("matching", 0, r.report.Rows)
	if err := r.plan.findDuplicates(ctx, r.report); err != nil {
		return err
	}
	var after int64
	for {
		entries, err := r.change.Identities(ctx, after, 10*batchRows)
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			break
		}
		for _, e := range entries {
			if err := insertKeys(r.plan.existing, e.ID, e); err != nil {
				return err
			}
			after = e.ID
		}
	}
	if after == 0 { // The catalogue is empty.
		return nil
	}
	return r.plan.match(ctx)
}

func (r *run) write(ctx context.Context) error {
	phase := "writing"
	if r.request.DryRun {
		phase = "comparing"
	}
	var pending []candidate
	// The first reading has made the notes already.
	err := r.each(ctx, phase, &Report{}, func(c candidate) error {
		pending = append(pending, c)
		if len(pending) < batchRows {
			return nil
		}
		err := r.writeBatch(ctx, pending)
		pending = pending[:0]
		return err
	})
	if err != nil || len(pending) == 0 {
		return err
	}
	return r.writeBatch(ctx, pending)
}

func (r *run) writeBatch(ctx context.Context, rows []candidate) error {
	targets, err := r.plan.targets(ctx, rows[0].line, rows[len(rows)-1].line)
	if err != nil {
		return err
	}
	stored, err := r.change.Stored(ctx, slices.AppendSeq([]int64{}, maps.Values(targets)))
	if err != nil {
		return err
	}
	for _, c := range rows {
		if targets[c.line] == repeated {
			continue
		}
		if old, ok := stored[targets[c.line]]; ok {
			c.Entry = r.layout.merge(old, c.Entry)
			if c.Same(old) {
				r.report.Unchanged++
				continue
			}
			r.report.Changed++
		} else {
			r.report.Added++
		}
		if err := r.put(ctx, c.Entry); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) put(ctx context.Context, e store.Entry) error {
	if r.request.DryRun {
		return nil
	}
	_, err := r.change.Put(ctx, e)
	return err
}

func (r *run) deactivate(ctx context.Context) error {
	if !r.request.DeactivateMissing {
		return nil
	}
	var after int64
	for {
		ids, err := r.plan.unmatched(ctx, after)
		if err != nil || len(ids) == 0 {
			return err
		}
		stored, err := r.change.Stored(ctx, ids)
		if err != nil {
			return err
		}
		for _, id := range ids {
			e := stored[id]
			if e.Inactive {
				continue
			}
			e.Inactive = true
			r.report.Deactivated++
			if err := r.put(ctx, e); err != nil {
				return err
			}
		}
		after = ids[len(ids)-1]
	}
}

func (r *run) publish(ctx context.Context) error {
	if r.request.DryRun {
		return nil
	}
	r.setProgress("finishing", r.report.Rows, r.report.Rows)
	for _, column := range r.layout.columns[fieldBrand] {
		if err := catalog.NoteBrandColumn(ctx, r.archive, r.layout.Header[column]); err != nil {
			return err
		}
	}
	return r.change.Publish(ctx)
}
