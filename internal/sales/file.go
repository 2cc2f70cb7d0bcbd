package sales

import (
	"context"
	"time"

	"shelfd/internal/catalog/upload"
	"shelfd/internal/fault"
	"shelfd/internal/tabular"
)

// Request is a till's export, and what a person says about it.
type Request struct {
	upload.Request
	Answers
}

// Answers is what a file may not say by itself.
type Answers struct {
	Name      string      `query:"name" doc:"The file's name, for the list of imports"`
	DateOrder DateOrder   `query:"date_order" doc:"dmy, mdy or ymd. A 422 with the code ambiguous_date lists those that fit in choices"`
	Day       Day         `query:"day" doc:"The day of the rows that have no date, as 2026-04-28"`
	Summary   SummaryRule `query:"summary" doc:"replace or merge: whether the products that a day's summary no longer has are taken back"`
}

// Day is a date such as 2026-04-28.
type Day string

// UnmarshalText refuses any other spelling.
func (d *Day) UnmarshalText(text []byte) error {
	if _, err := time.Parse(time.DateOnly, string(text)); err != nil {
		return fault.InvalidField("day", "day is a date such as 2026-04-28, not %.20q", text)
	}
	*d = Day(text)
	return nil
}

// Report says what a sales export did, or what a dry run would do.
type Report struct {
	DryRun bool           `json:"dry_run"`
	Import int64          `json:"import,omitempty" doc:"The id by which to undo it. Absent if nothing changed"`
	File   tabular.Layout `json:"file"`
	tabular.Usage
	System    string    `json:"system,omitempty" doc:"The shop system whose export it was recognised as"`
	DateOrder DateOrder `json:"date_order,omitempty" doc:"How the dates were read, if they do not start with the year"`
	Period
	Rows    int `json:"rows"`
	Undated int `json:"undated" doc:"Receipts with no date, which count on the day of the import"`
	Counts
	Skipped  upload.Notes `json:"skipped"`
	Warnings upload.Notes `json:"warnings"`
}

// Period is the days that a file covers, in the store's time zone. It is empty if the file has no dates.
type Period struct {
	FirstDay string `json:"first_day,omitempty"`
	LastDay  string `json:"last_day,omitempty"`
}

// Counts sorts a file's receipts by what became of them. In a summary, each product's total for a day is one.
type Counts struct {
	Sales     int `json:"sales" doc:"New receipts"`
	Refunds   int `json:"refunds" doc:"New refunds"`
	Repeated  int `json:"repeated" doc:"Receipts that had been taken before"`
	Corrected int `json:"corrected" doc:"Receipts that had been taken before, and now have other items"`
	Cancelled int `json:"cancelled" doc:"Receipts that had been taken before, and are now taken back"`
}

// Import takes the sales in a till's export. Receipts that were taken before are left out, so exports may overlap.
func (s *Service) Import(ctx context.Context, request Request) (*Report, error) {
	zone := s.zone.Load()
	j, err := openJournal(request, zone)
	if err != nil {
		return nil, err
	}
	defer j.Close()
	report := &Report{
		DryRun: request.DryRun, File: j.Layout, Usage: j.Usage(j.columns), System: j.layout.Title,
		Skipped: upload.Notes{}, Warnings: upload.Notes{},
	}
	entries, err := j.entries(ctx, newFinder(s.archive), report)
	if err != nil {
		return nil, err
	}
	report.DateOrder, err = s.chooseOrder(ctx, entries, j.naming, request.DateOrder)
	if err != nil {
		return nil, err
	}
	drafts := gather(entries, j.naming, report.DateOrder)
	report.describe(drafts, zone)
	if !request.DryRun {
		s.importing.Lock()
		defer s.importing.Unlock()
	}
	if err := newIntake(s.ledger, request.Answers, report).take(ctx, drafts); err != nil {
		return nil, err
	}
	return report, nil
}

// chooseOrder asks how to read the dates, unless they show it, or the file is one that was taken before and adds nothing.
func (s *Service) chooseOrder(ctx context.Context, entries []entry, n naming, chosen DateOrder) (DateOrder, error) {
	orders, err := dateOrders(entries, chosen, time.Now())
	if err != nil {
		return "", err
	}
	if len(orders) == 1 {
		return orders[0], nil
	}
	var known []DateOrder
	for _, order := range orders {
		trial := Report{DryRun: true}
		if err := newIntake(s.ledger, Answers{}, &trial).take(ctx, gather(entries, n, order)); err != nil {
			return "", err
		}
		if trial.Sales+trial.Refunds+trial.Corrected+trial.Cancelled == 0 && len(trial.Warnings) == 0 {
			known = append(known, order)
		}
	}
	if len(known) == 1 || len(known) == len(orders) {
		return known[0], nil
	}
	return "", askForOrder(entries, orders)
}

// describe needs the drafts oldest first.
func (r *Report) describe(drafts []*draft, zone *time.Location) {
	for r.Undated < len(drafts) && drafts[r.Undated].time.IsZero() {
		r.Undated++
	}
	if dated := drafts[r.Undated:]; len(dated) > 0 {
		r.FirstDay = dated[0].time.In(zone).Format(time.DateOnly)
		r.LastDay = dated[len(dated)-1].time.In(zone).Format(time.DateOnly)
	}
}
