package sales

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"time"

	"shelfd/events"
	"shelfd/store"
)

// Sold is one line of a receipt that stands.
type Sold struct {
	// Product is empty for a tag whose product is not known.
	Product events.ProductKey
	// Quantity is negative for a refund.
	Quantity int
	// Time is the till's own, or else when shelfd learnt of the receipt.
	Time time.Time
}

// SoldSince lists what the tills sold and refunded from a time on. It reads the receipts and not the log,
// so a cancelled receipt, an undone import and a sale that moved to another item all leave no trace.
func (s *Service) SoldSince(ctx context.Context, since time.Time) ([]Sold, error) {
	const query = `SELECT min(ifnull(time_ms, learnt_ms), learnt_ms) AS counted, lines
		FROM receipts INDEXED BY receipts_by_time WHERE counted >= ?
		AND NOT EXISTS (SELECT 1 FROM receipts later WHERE later.id = receipts.id AND later.version > receipts.version)`
	var sold []Sold
	_, err := store.All(ctx, s.archive, query, func(rows *sql.Rows, _ *struct{}) error {
		var counted int64
		var text sql.RawBytes
		if err := rows.Scan(&counted, &text); err != nil {
			return err
		}
		var lines []storedLine
		err := json.Unmarshal(text, &lines)
		for _, line := range lines {
			sold = append(sold, Sold{s.productOf(line), line.Quantity, time.UnixMilli(counted)})
		}
		return err
	}, since.UnixMilli())
	if err != nil {
		return nil, fmt.Errorf("read the receipts: %w", err)
	}
	return sold, nil
}

func (s *Service) productOf(line storedLine) events.ProductKey {
	if len(line.Products) > 0 {
		return line.Products[0]
	}
	return s.archive.TagProduct(line.Tag)
}
