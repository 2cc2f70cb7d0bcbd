package store

import (
	"context"
	"time"
)

// TimedSale is a sale price that holds from Starts until just before Ends. Either may be zero.
type TimedSale struct {
	Price  string    `json:"price"`
	Starts time.Time `json:"starts,omitzero"`
	Ends   time.Time `json:"ends,omitzero"`
}

func (s TimedSale) equal(o TimedSale) bool {
	return s.Price == o.Price && s.Starts.Equal(o.Starts) && s.Ends.Equal(o.Ends)
}

// SalePriceAt is the sale price that holds at a moment, or empty.
func (e Entry) SalePriceAt(now time.Time) string {
	sale := e.TimedSale
	if sale.Price == "" {
		return e.SalePrice
	}
	if now.Before(sale.Starts) || !sale.Ends.IsZero() && !now.Before(sale.Ends) {
		return ""
	}
	return sale.Price
}

// TurnSales moves CatalogVersion on if a timed sale started or ended between two moments, given in either order.
func (s *Store) TurnSales(ctx context.Context, from, to time.Time) error {
	const query = `SELECT EXISTS (SELECT 1 FROM catalog WHERE timed_starts > ?1 AND timed_starts <= ?2)
		OR EXISTS (SELECT 1 FROM catalog WHERE timed_ends > ?1 AND timed_ends <= ?2)`
	var turned bool
	err := s.reads.QueryRowContext(ctx, query, min(from.Unix(), to.Unix()), max(from.Unix(), to.Unix())).Scan(&turned)
	if turned {
		s.catalog.version.Add(1)
	}
	return err
}
