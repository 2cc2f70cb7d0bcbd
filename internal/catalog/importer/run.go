package importer

import (
	"context"
	"maps"
	"slices"

	"shelfd/internal/tabular"
	"shelfd/store"
)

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
	reader := rowReader{layout: r.layout, report: report, prices: newPriceReader(r.layout, report, r.archive.Currency(), r.request.Decimal)}
	total := r.report.Rows
	for row, err := range r.layout.Rows() {
		if err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		if report.Rows++; report.Rows > maxRows {
			return tabular.Faultf("too_large", "Split it.", "The file has more than %d rows", maxRows)
		}
		r.tell(phase, report.Rows, total)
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
		return r.plan.incoming.add(ctx, int64(c.line), c.Entry)
	})
	if err != nil {
		return err
	}
	if len(r.report.Preview) == 0 {
		return r.noProducts()
	}
	return r.plan.incoming.flush(ctx)
}

func (r *run) noProducts() error {
	if len(r.report.Skipped) == 0 {
		return tabular.Faultf("no_products", "Export the products again.", "The file has column names but no products")
	}
	first := r.report.Skipped[0]
	return tabular.Faultf("no_products", "Check that the columns are mapped rightly.",
		"Every row was skipped. Line %d: %s", first.Examples[0].Line, first.Message)
}

func (r *run) match(ctx context.Context) error {
	r.tell("matching", 0, r.report.Rows)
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
			if err := r.plan.existing.add(ctx, e.ID, e); err != nil {
				return err
			}
			after = e.ID
		}
	}
	if err := r.plan.existing.flush(ctx); err != nil || after == 0 {
		return err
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
		if pending = append(pending, c); len(pending) < batchRows {
			return nil
		}
		defer func() { pending = pending[:0] }()
		return r.writeSome(ctx, pending)
	})
	if err != nil || len(pending) == 0 {
		return err
	}
	return r.writeSome(ctx, pending)
}

func (r *run) writeSome(ctx context.Context, rows []candidate) error {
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
		if old, ok := stored[targets[c.line]]; !ok {
			r.report.Added++
		} else if c.Entry = r.layout.merge(old, c.Entry); c.Same(old) {
			r.report.Unchanged++
			continue
		} else {
			r.report.Changed++
		}
		if err := r.put(ctx, c.Entry); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) put(ctx context.Context, e store.Entry) (err error) {
	if !r.request.DryRun {
		_, err = r.change.Put(ctx, e)
	}
	return err
}

func (r *run) deactivate(ctx context.Context) error {
	for after := int64(0); r.request.DeactivateMissing; {
		ids, err := r.plan.unmatched(ctx, after)
		if err != nil || len(ids) == 0 {
			return err
		}
		stored, err := r.change.Stored(ctx, ids)
		if err != nil {
			return err
		}
		for _, after = range ids {
			if e := stored[after]; !e.Inactive {
				e.Inactive = true
				r.report.Deactivated++
				if err := r.put(ctx, e); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (r *run) publish(ctx context.Context) error {
	if r.request.DryRun {
		return nil
	}
	r.tell("finishing", r.report.Rows, r.report.Rows)
	return r.change.Publish(ctx)
}
