package catalog

import (
	"cmp"
	"context"
	"time"

	"github.com/shopspring/decimal"

	"shelfd/internal/plumbing/wait"
	"shelfd/store"
)

// saleCheck is how late a screen may learn that a timed sale has started or ended.
const saleCheck = 5 * time.Second

// SetSale gives a product a sale price, with dates or without. A sale with no price is none.
func SetSale(e *store.Entry, sale store.TimedSale) {
	e.SalePrice = ""
	e.TimedSale = store.TimedSale{}
	if sale.Price == "" || sale.Starts.IsZero() && sale.Ends.IsZero() {
		e.SalePrice = sale.Price
		return
	}
	e.TimedSale = sale
}

// Sale gives a stored product's sale price, with its dates if it has any.
func Sale(e store.Entry) store.TimedSale {
	sale := e.TimedSale
	sale.Price = cmp.Or(sale.Price, e.SalePrice)
	return sale
}

// CompareSale compares a stored product's sale price with its regular one. It gives -1 if either is missing.
func CompareSale(e store.Entry) int { return comparePrices(Sale(e).Price, e.Price) }

func comparePrices(a, b string) int {
	first, err := decimal.NewFromString(a)
	if err != nil {
		return -1
	}
	second, err := decimal.NewFromString(b)
	if err != nil {
		return -1
	}
	return first.Cmp(second)
}

// DropStaleWasPrice removes a was-price that shows no saving.
func DropStaleWasPrice(e *store.Entry) {
	if comparePrices(e.WasPrice, e.Price) <= 0 {
		e.WasPrice = ""
	}
}

// keepTimedSale lets a timed sale outlive an edit that leaves the sale price as it was shown, and still a saving.
func keepTimedSale(before store.Entry, e *store.Entry) {
	if before.TimedSale.Price == "" {
		return
	}
	// An editor that was opened before the sale ended still shows its price.
	now := time.Now()
	started := !now.Before(before.TimedSale.Starts)
	untouched := e.SalePrice == before.SalePriceAt(now) || started && e.SalePrice == before.TimedSale.Price
	if !untouched {
		e.TimedSale = store.TimedSale{}
		return
	}
	e.SalePrice = ""
	if CompareSale(*e) >= 0 {
		e.TimedSale = store.TimedSale{}
	}
}

// Run tells the screens when a timed sale starts or ends. It looks at the clock, which may be set meanwhile.
func (p *Products) Run(ctx context.Context) error {
	checked := time.Now()
	for wait.For(ctx, saleCheck) {
		now := time.Now()
		// After a failure, the next look covers this stretch too.
		if p.archive.TurnSales(ctx, checked, now) == nil {
			checked = now
		}
	}
	return nil
}
