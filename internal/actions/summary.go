package actions

import (
	"context"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/reports"
	"shelfd/internal/shelves"
)

const (
	maxRanked = 3
	noon      = 12
)

// summary is a day's or a week's figures, and what is to do now.
type summary struct {
	reports.Period
	PickedUp     int64          `json:"picked_up"`
	Sold         int64          `json:"sold"`
	MostHandled  []ranked       `json:"most_handled"`
	SeldomBought []ranked       `json:"seldom_bought"`
	Todo         shelves.Counts `json:"todo"`
}

type ranked struct {
	Product  events.Product `json:"product"`
	PickedUp int64          `json:"picked_up"`
}

// summarise covers the day so far, or in the morning the day before. A week is the seven days that end so.
func (s *Service) summarise(ctx context.Context, schedule config.Schedule, at time.Time) (*occurrence, error) {
	last := time.Date(at.Year(), at.Month(), at.Day(), 0, 0, 0, 0, time.UTC)
	if at.Hour() < noon {
		last = last.AddDate(0, 0, -1)
	}
	first := last
	if schedule.Weekly {
		first = last.AddDate(0, 0, -6)
	}
	period := reports.Period{From: reports.DayOf(first, time.UTC), To: reports.DayOf(last, time.UTC)}
	// One more than is ranked, because items of no known product share a row.
	report, err := s.options.Reports.Report(ctx, period, maxRanked+1)
	if err != nil {
		return nil, err
	}
	todo, err := s.options.Shelves.Counts(ctx)
	if err != nil {
		return nil, err
	}
	o := occurs(config.Trigger(kindSummary), at)
	o.Summary = &summary{
		Period: period, PickedUp: report.Total.PickedUp, Sold: report.Total.Sold,
		MostHandled: rank(report.Products), SeldomBought: rank(report.SeldomBought), Todo: todo,
	}
	return o, nil
}

func rank(rows []reports.ProductRow) []ranked {
	all := []ranked{}
	for _, row := range rows {
		if row.PickedUp > 0 && row.Product.OwnKey() != "" && len(all) < maxRanked {
			all = append(all, ranked{*row.Product.Summary(), row.PickedUp})
		}
	}
	return all
}
