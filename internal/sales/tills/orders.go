package tills

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"shelfd/internal/fault"
	"shelfd/internal/sales"
	"shelfd/internal/sales/tills/pos"
)

const (
	// overlap is asked for again at each poll, since a search lists a change some time after it was made.
	overlap = 5 * time.Minute
	// settling is how long after a change another may still get the same time.
	settling = 5 * time.Second
)

// orders takes a till's orders. Its cursor moves only after their receipts are on disk, and Sales drops repeats.
type orders struct {
	*link
	progress progress
	located  bool
	// taken saves reading an order again. It has each one's last change.
	taken map[string]pos.Change
	// sweepAt is when to look further back than the overlap. The first poll does not, so as to catch up soon.
	sweepAt time.Time
}

// poll returns nil once all that the till has is stored.
func (o *orders) poll(ctx context.Context) error {
	if err := o.prepare(ctx); err != nil {
		return err
	}
	sweep := !o.sweepAt.IsZero() && !time.Now().Before(o.sweepAt)
	back := overlap
	if sweep {
		back = o.client.Lateness()
	}
	query := pos.Query{Since: later(o.progress.cursor.Add(-back), o.progress.began), Known: o.known}
	if err := o.client.Orders(ctx, query, func(batch pos.Batch) error { return o.take(ctx, batch) }); err != nil {
		return err
	}
	if sweep {
		o.sweepAt = time.Now().Add(o.pace.sweep)
		maps.DeleteFunc(o.taken, func(_ string, change pos.Change) bool { return change.Time.Before(query.Since) })
	} else if o.sweepAt.IsZero() {
		o.sweepAt = time.Now()
	}
	return nil
}

func (o *orders) prepare(ctx context.Context) (err error) {
	if o.progress.began.IsZero() {
		o.progress, err = loadProgress(ctx, o.options.Store, o.Place())
		if err != nil {
			return err
		}
		o.update(func(s *Status) {
			s.LastSale = o.progress.lastSale
			s.LocationName = cmp.Or(s.LocationName, o.progress.locationName)
		})
	}
	if !o.located {
		if err := o.locate(ctx); err != nil {
			return err
		}
	}
	if o.progress.began.IsZero() {
		return o.begin(ctx)
	}
	return nil
}

func (o *orders) locate(ctx context.Context) error {
	locations, err := o.client.Locations(ctx)
	// A token may be good for orders alone.
	if fault.HasCode(err, pos.CodePermission) {
		o.located = true
		return nil
	} else if err != nil {
		return err
	}
	location, err := findLocation(locations, o.LocationID())
	if err != nil {
		return err
	}
	o.located = true
	o.update(func(s *Status) { s.LocationName = location.Name })
	return nil
}

// begin starts a new till with the present day, by the vendor's clock: a box with a wrong date would fetch years.
func (o *orders) begin(ctx context.Context) error {
	now, err := vendorTime(ctx, o.client)
	if err != nil {
		return err
	}
	year, month, day := now.Add(-overlap).In(o.zone).Date()
	morning := time.Date(year, month, day, 0, 0, 0, 0, o.zone)
	return o.advance(ctx, progress{began: morning, cursor: morning})
}

// vendorTime asks for orders, and reads none.
func vendorTime(ctx context.Context, client pos.Client) (now time.Time, err error) {
	enough := errors.New("enough")
	query := pos.Query{Since: time.Now(), Known: func(pos.Change) bool { return true }}
	err = client.Orders(ctx, query, func(batch pos.Batch) error {
		now = batch.Now
		return enough
	})
	if errors.Is(err, enough) {
		return now, nil
	}
	return now, err
}

func (o *orders) known(change pos.Change) bool {
	last, found := o.taken[change.Order]
	return found && last.Version == change.Version && last.Time.Equal(change.Time)
}

func (o *orders) take(ctx context.Context, batch pos.Batch) error {
	receipts, err := giveIDs(ctx, o.options.Store, o.Kind, batch.Receipts)
	if err != nil {
		return err
	}
	outcomes, err := o.options.Sales.Hear(ctx, receipts...)
	if err != nil {
		return err
	}
	next := o.progress
	next.locationName = o.snapshot().LocationName
	for i, outcome := range outcomes {
		if outcome.Repeated {
			continue
		}
		if isSale(receipts[i]) {
			next.lastSale = time.Now()
		}
		o.update(func(s *Status) {
			s.Receipts++
			s.SkippedLines += outcome.Skipped
			s.LastSale = next.lastSale
		})
	}
	for _, change := range batch.Changes {
		// A time in the future would hide every order until then.
		if !change.Time.After(batch.Now.Add(settling)) {
			next.cursor = later(next.cursor, change.Time)
		}
		if batch.Now.Sub(change.Time) > settling {
			o.taken[change.Order] = change
		}
	}
	return o.advance(ctx, next)
}

// advance writes only what has changed, so a quiet till costs the flash nothing.
func (o *orders) advance(ctx context.Context, next progress) error {
	if next == o.progress {
		return nil
	}
	if err := saveProgress(ctx, o.options.Store, o.Place(), next); err != nil {
		return err
	}
	o.progress = next
	return nil
}

func isSale(receipt sales.Receipt) bool {
	return !receipt.Cancelled && slices.ContainsFunc(receipt.Lines, func(line sales.Line) bool { return *line.Quantity > 0 })
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
