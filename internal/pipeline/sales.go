package pipeline

import (
	"context"

	"shelfd/events"
	"shelfd/store"
)

// Sell matches sales to items, and returns once their events are on disk. note, if not nil, runs in the same commit:
// it is how the caller remembers what it has handed in. After an error that commit may still come; Flush awaits it.
func (p *Pipeline) Sell(ctx context.Context, note func(*store.Tx) error, sales ...events.Sale) error {
	if err := p.sell(note, sales); err != nil {
		return err
	}
	return p.Flush(ctx)
}

func (p *Pipeline) sell(note func(*store.Tx) error, sales []events.Sale) error {
	p.mutex.Lock()
	defer p.unlockOrExit()
	for p.full() && p.refusal() == nil {
		p.room.Wait()
	}
	if err := p.refusal(); err != nil {
		return err
	}
	for _, sale := range sales {
		p.detector.Sell(p.now(), sale)
	}
	if note != nil {
		b := p.grow(1)
		b.notes = append(b.notes, note)
	}
	p.collect(nil)
	return nil
}
