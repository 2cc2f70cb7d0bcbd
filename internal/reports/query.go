package reports

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"shelfd/events"
	"shelfd/internal/plumbing/sqlrows"
)

// MaxRows is the most rows in one ranked list.
const MaxRows = 20_000

// Report sums a period, with at most limit rows in each ranked list. It reads
// only roll-ups, so its cost follows the number of products, not of events.
func (s *Service) Report(ctx context.Context, period Period, limit int) (*Report, error) {
	return s.Grouped(ctx, period, limit, ByProduct)
}

// Grouped is Report with a choice of what its rows stand for.
func (s *Service) Grouped(ctx context.Context, period Period, limit int, by Grouping) (*Report, error) {
	limit = min(limit, MaxRows)
	report := &Report{Period: period, TimeZone: s.storeZone().String(), Today: s.Today()}
	report.Behind = s.freshen(ctx)
	sums := map[dimension]map[string]Figures{}
	err := s.sum(ctx, report, sums, limit)
	if err == nil && by == ByStyle {
		err = s.regroup(ctx, report, sums, limit)
	}
	if err != nil {
		return nil, fmt.Errorf("read the totals: %w", err)
	}
	if err := s.describe(ctx, report); err != nil {
		return nil, fmt.Errorf("name the products: %w", err)
	}
	return report, nil
}

// Today is the date in the store.
func (s *Service) Today() Day { return DayOf(s.options.Now(), s.storeZone()) }

func (s *Service) sum(ctx context.Context, report *Report, sums map[dimension]map[string]Figures, limit int) error {
	// One snapshot makes the tables agree with each other.
	db, err := s.store.DB().BeginTx(ctx, &sql.TxOptions{ReadOnly: true})
	if err != nil {
		return err
	}
	defer func() { _ = db.Rollback() }()

	for _, by := range dimensions() {
		if sums[by], err = sumBy(ctx, db, by, report.Period); err != nil {
			return err
		}
	}
	outNow, err := s.addOutages(ctx, db, report.Period, sums[byProduct])
	if err != nil {
		return err
	}
	report.fill(sums, outNow, limit)
	if report.Days, err = dayRows(ctx, db, report.Period); err != nil {
		return err
	}
	report.Compared, err = pairRows(ctx, db, report.Period, limit)
	return err
}

func (r *Report) fill(sums map[dimension]map[string]Figures, outNow map[string]bool, limit int) {
	r.Total = sums[byStore][""]
	r.Hours = hourRows(sums[byHour])
	r.HoldTimes = holdRows(sums[byHold])
	r.rankProducts(sums[byProduct], outNow, limit)
	r.OutOfStock = productRows(sums[byProduct], outNow, limit, byTimeOut)
	r.Tried, r.TriedOn, r.TriedBought = triedRows(sums[byTried], limit)
	delete(sums[byShelf], "") // sales that were matched to no shelf
	r.Shelves = []ShelfRow{}
	for _, shelf := range rank(sums[byShelf], limit, byPickUps) {
		r.Shelves = append(r.Shelves, ShelfRow{Shelf: shelf, Figures: sums[byShelf][shelf]})
	}
}

func (r *Report) rankProducts(sums map[string]Figures, outNow map[string]bool, limit int) {
	r.Products = productRows(sums, outNow, limit, byPickUps)
	r.PickUpsSold = pickUpsSold(sums)
	r.SeldomBought = productRows(sums, outNow, limit, byLostSales(r.Total.PickedUp, r.PickUpsSold))
}

func productRows(sums map[string]Figures, outNow map[string]bool, limit int, score func(string, Figures) int64) []ProductRow {
	rows := []ProductRow{}
	for _, key := range rank(sums, limit, score) {
		rows = append(rows, ProductRow{events.Product{Key: events.ProductKey(key)}, sums[key], outNow[key]})
	}
	return rows
}

const figureColumns = `picked_up, holds, held_ms, sold, returned, out_ms`

func scanFigures[K string | Day](rows *sql.Rows) (key K, f Figures, err error) {
	err = rows.Scan(&key, &f.PickedUp, &f.Holds, &f.HeldMS, &f.Sold, &f.Returned, &f.OutMS)
	return key, f, err
}

func sumBy(ctx context.Context, db sqlrows.Querier, by dimension, period Period) (map[string]Figures, error) {
	sums := map[string]Figures{}
	const query = `SELECT key, ` + figureColumns + ` FROM report_totals WHERE dimension = ? AND period` + sqlrows.InList
	return sums, sqlrows.Each(ctx, db, query, func(rows *sql.Rows) error {
		key, figures, err := scanFigures[string](rows)
		sums[key] = sums[key].plus(figures)
		return err
	}, string(by), sqlrows.JSONList(period.cover()))
}

func dayRows(ctx context.Context, db sqlrows.Querier, period Period) ([]DayRow, error) {
	sums := map[Day]Figures{}
	const query = `SELECT period, ` + figureColumns + ` FROM report_totals WHERE dimension = ? AND period BETWEEN ? AND ?`
	err := sqlrows.Each(ctx, db, query, func(rows *sql.Rows) error {
		day, figures, err := scanFigures[Day](rows)
		sums[day] = figures
		return err
	},
		string(byStore), int(period.From), int(period.To))
	var days []DayRow
	for day := period.From; day <= period.To; day = day.plus(1) {
		days = append(days, DayRow{day, sums[day]})
	}
	return days, err
}

// addOutages adds the outages that have not ended, and returns their products.
func (s *Service) addOutages(ctx context.Context, db sqlrows.Querier, period Period, sums map[string]Figures) (map[string]bool, error) {
	outNow := map[string]bool{}
	now := s.options.Now()
	zone := s.storeZone()
	const query = `SELECT product, since_ms FROM report_stock WHERE shelves = 0`
	return outNow, sqlrows.Each(ctx, db, query, func(rows *sql.Rows) error {
		var product string
		var since int64
		if err := rows.Scan(&product, &since); err != nil {
			return err
		}
		outNow[product] = true
		splitOutage(time.UnixMilli(since), now, zone, func(day Day, out time.Duration) {
			if period.From <= day && day <= period.To {
				sums[product] = sums[product].plus(Figures{OutMS: out.Milliseconds()})
			}
		})
		return nil
	})
}

func pairRows(ctx context.Context, db sqlrows.Querier, period Period, limit int) ([]PairRow, error) {
	pairs := []PairRow{}
	const query = `SELECT a, b, sum(visits) AS together, sum(a_wins), sum(b_wins) FROM report_pairs
		WHERE period` + sqlrows.InList + ` GROUP BY a, b ORDER BY together DESC, a, b LIMIT ?`
	err := sqlrows.Each(ctx, db, query, func(rows *sql.Rows) error {
		var pair PairRow
		err := rows.Scan(&pair.A.Key, &pair.B.Key, &pair.Visits, &pair.AWins, &pair.BWins)
		if pair.BWins > pair.AWins {
			pair = PairRow{pair.B, pair.A, pair.Visits, pair.BWins, pair.AWins}
		}
		pairs = append(pairs, pair)
		return err
	}, sqlrows.JSONList(period.cover()), limit)
	return pairs, err
}
