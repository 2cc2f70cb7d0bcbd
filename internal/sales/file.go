package sales

import (
	"context"
	"errors"
	"io"
	"slices"

	"shelfd/events"
	"shelfd/internal/catalog"
	"shelfd/internal/tabular"
)

// maxRows bounds a file, whose sales are all read before any is stored.
const maxRows = 200_000

// Report says what a sales export did, or what a dry run would do.
type Report struct {
	DryRun bool           `json:"dry_run"`
	File   tabular.Layout `json:"file"`
	tabular.Usage
	Rows int `json:"rows"`
	// Sales and Refunds count the new receipts, and Repeated those that had been taken before.
	Sales    int           `json:"sales"`
	Refunds  int           `json:"refunds"`
	Repeated int           `json:"repeated"`
	Skipped  tabular.Notes `json:"skipped"`
	Warnings tabular.Notes `json:"warnings"`
}

// Import takes the sales in a till's export. Receipts that were taken before are left out, so exports may overlap.
func (in Intake) Import(ctx context.Context, file *io.SectionReader, request tabular.Request) (Report, error) {
	rows, columns, err := request.Open(file, fields())
	if err != nil {
		return Report{}, err
	}
	defer rows.Close()
	j, err := newJournal(rows, columns, file, in.Zone())
	if err != nil {
		return Report{}, err
	}
	report := Report{DryRun: request.DryRun, File: rows.Layout, Usage: rows.Usage(columns), Skipped: tabular.Notes{}, Warnings: tabular.Notes{}}
	sales, err := in.read(ctx, j, &report)
	if err == nil {
		sales, err = in.newOnes(ctx, sales, &report)
	}
	if err != nil || request.DryRun {
		return report, err
	}
	// A refund can only follow its sale, and exports often put the newest first.
	slices.SortStableFunc(sales, func(a, b events.Sale) int { return a.Time.Compare(b.Time) })
	// Small turns keep pick-ups from queueing behind the file.
	for some := range slices.Chunk(sales, 50) {
		if _, err := in.Sell(ctx, some...); err != nil {
			return report, err
		}
	}
	return report, nil
}

// receipts gathers lines by receipt, wherever in the file they stand.
type receipts struct {
	sales []events.Sale
	index map[string]int
}

func (r *receipts) add(id string, entry entry, line events.SaleLine) {
	i, ok := r.index[id]
	if !ok {
		i, r.index[id] = len(r.sales), len(r.sales)
		r.sales = append(r.sales, events.Sale{ID: id, Time: entry.time})
	}
	r.sales[i].Lines = append(r.sales[i].Lines, line)
}

func (in Intake) read(ctx context.Context, j *journal, report *Report) ([]events.Sale, error) {
	all, products := receipts{index: map[string]int{}}, catalog.NewResolver(in.Archive)
	for row, err := range j.Rows() {
		if err != nil {
			return nil, err
		}
		if report.Rows++; report.Rows > maxRows {
			return nil, tabular.Faultf("too_large", "Export a shorter period.", "The file has more than %d rows", maxRows)
		}
		entry, ok := j.read(row, report)
		if !ok {
			continue
		}
		line, known, err := in.resolve(ctx, products, entry.Line)
		if invalid, ok := errors.AsType[*catalog.Invalid](err); ok {
			report.Skipped.Add(tabular.Note{Code: "bad_line", Message: "The row makes no sale"}, row.Line, invalid.Message)
			continue
		} else if err != nil {
			return nil, err
		}
		if !known && entry.Key != "" {
			report.Skipped.Add(noteNoProduct(), row.Line, "")
			continue
		} else if !known {
			report.Warnings.Add(catalog.UnknownProduct(), row.Line, string(line.Products[0]))
		}
		all.add(entry.id, entry, line)
		if entry.refundedLater {
			line.Quantity = -line.Quantity
			all.add(entry.id+refundSuffix, entry, line)
		}
	}
	return all.sales, nil
}

func (in Intake) newOnes(ctx context.Context, sales []events.Sale, report *Report) (fresh []events.Sale, _ error) {
	for _, sale := range sales {
		var taken bool
		if err := in.Archive.DB().QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM sales WHERE id = ?)`, sale.ID).Scan(&taken); err != nil {
			return nil, err
		}
		switch {
		case taken:
			report.Repeated++
			continue
		case sale.Lines[0].Quantity < 0:
			report.Refunds++
		default:
			report.Sales++
		}
		fresh = append(fresh, sale)
	}
	return fresh, nil
}
