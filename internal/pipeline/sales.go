package pipeline

import (
	"context"
	"fmt"

	"shelfd/events"
	"shelfd/store"
)

// Sell takes sales and returns, once they are on disk, how many were new.
// A sale whose id was taken before changes nothing, so after an error all may be sent again.
func (p *Pipeline) Sell(ctx context.Context, sales ...events.Sale) (taken int, err error) {
	for _, sale := range sales {
		isNew, err := p.sell(ctx, sale)
		if err != nil {
			return taken, err
		}
		if isNew {
			taken++
		}
	}
	return taken, p.Flush(ctx)
}

// HasSale says whether a sale with this id has been taken.
func (p *Pipeline) HasSale(ctx context.Context, id string) (bool, error) {
	// An id leaves unsaved only after its commit, so looking there first misses none.
	p.mutex.Lock()
	known := p.unsaved[id]
	p.mutex.Unlock()
	if known {
		return true, nil
	}
	err := p.options.Store.DB().QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM sales WHERE id = ?)`, id).Scan(&known)
	if err != nil {
		return false, fmt.Errorf("look for sale %q: %w", id, err)
	}
	return known, nil
}

func (p *Pipeline) sell(ctx context.Context, sale events.Sale) (isNew bool, err error) {
	p.selling.Lock()
	defer p.selling.Unlock()
	if known, err := p.HasSale(ctx, sale.ID); err != nil || known {
		return false, err
	}

	p.mutex.Lock()
	defer p.unlockOrExit()
	for p.full() && p.refusal() == nil {
		p.room.Wait()
	}
	if err := p.refusal(); err != nil {
		return false, err
	}
	p.detector.Sell(p.now(), sale)
	b := p.grow(1)
	b.sales, p.unsaved[sale.ID] = append(b.sales, sale.ID), true
	p.collect(nil)
	return true, nil
}

func saveSales(tx *store.Tx, ids []string) error {
	for _, id := range ids {
		if _, err := tx.Exec(`INSERT INTO sales VALUES (?)`, id); err != nil {
			return err
		}
	}
	return nil
}
