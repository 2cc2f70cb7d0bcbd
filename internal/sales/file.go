package sales

import (
	"context"
	"slices"

	"shelfd/events"
	"shelfd/internal/catalog/upload"
	"shelfd/internal/fault"
	"shelfd/internal/tabular"
)

// maxRows bounds a file, whose sales are all read before any is stored.
const maxRows = 200_000

// Report says what a sales export did, or what a dry run would do.
type Report struct {
	DryRun bool           `json:"dry_run"`
	File   tabular.Layout `json:"file"`
	tabular.Usage
	Rows     int          `json:"rows"`
	Sales    int          `json:"sales" doc:"New receipts"`
	Refunds  int          `json:"refunds" doc:"New refunds"`
	Repeated int          `json:"repeated" doc:"Receipts that had been taken before"`
	Skipped  upload.Notes `json:"skipped"`
	Warnings upload.Notes `json:"warnings"`
}

// Import takes the sales in a till's export. Receipts that were taken before are left out, so exports may overlap.
func (s *Service) Import(ctx context.Context, request upload.Request) (*Report, error) {
	table, columns, err := request.Open(fields)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	j, err := newJournal(table, columns, request.File, s.zone.Load())
	if err != nil {
		return nil, err
	}
	report := &Report{
		DryRun: request.DryRun, File: table.Layout, Usage: table.Usage(columns),
		Skipped: upload.Notes{}, Warnings: upload.Notes{},
	}
	sales, err := s.read(ctx, j, report)
	if err != nil {
		return nil, err
	}
	sales, err = s.dropRepeated(ctx, sales, report)
	if err != nil || request.DryRun {
		return report, err
	}
	// A refund can only follow its sale, and exports often put the newest first.
	slices.SortStableFunc(sales, func(a, b events.Sale) int { return a.Time.Compare(b.Time) })
	for batch := range slices.Chunk(sales, receiptsPerCommit) {
		var versions []version
		for _, sale := range batch {
			versions = append(versions, version{id: sale.ID, moment: moment{time: sale.Time}, lines: sale.Lines})
		}
		if _, err := s.enter(ctx, versions); err != nil {
			return nil, err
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
		i = len(r.sales)
		r.index[id] = i
		r.sales = append(r.sales, events.Sale{ID: id, Time: entry.time})
	}
	r.sales[i].Lines = append(r.sales[i].Lines, line)
}

func (s *Service) read(ctx context.Context, j *journal, report *Report) ([]events.Sale, error) {
	all := receipts{index: map[string]int{}}
	resolver := newFinder(s.archive)
	for row, err := range j.Rows() {
		if err != nil {
			return nil, err
		}
		report.Rows++
		if report.Rows > maxRows {
			return nil, fault.New(fault.Unusable, "too_large", "The file has more than %d rows.", maxRows).
				WithFix("Export a shorter period.")
		}
		entry, ok := j.read(row, report)
		if !ok {
			continue
		}
		line, known, err := entry.resolve(ctx, resolver)
		switch {
		case fault.HasCode(err, "invalid"):
			report.Skipped.Add(noteBadLine, row.Line, err.Error())
			continue
		case err != nil:
			return nil, err
		case !known && entry.Key != "":
			report.Skipped.Add(noteNoProduct, row.Line, "")
			continue
		case !known:
			report.Warnings.Add(upload.UnknownProduct, row.Line, string(line.Products[0]))
		}
		all.add(entry.id, entry, line)
		if entry.refundedLater {
			line.Quantity = -line.Quantity
			all.add(entry.id+refundSuffix, entry, line)
		}
	}
	return all.sales, nil
}

func (s *Service) dropRepeated(ctx context.Context, sales []events.Sale, report *Report) ([]events.Sale, error) {
	var fresh []events.Sale
	for _, sale := range sales {
		taken, err := s.ledger.versions(ctx, []string{sale.ID})
		switch {
		case err != nil:
			return nil, err
		case len(taken) > 0:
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
