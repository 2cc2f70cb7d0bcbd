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

// SetSalesHeard says whether the sales of one source, such as a till, are arriving and up to date.
// While those of any source are not, nothing goes missing. A restart forgets it.
func (p *Pipeline) SetSalesHeard(source string, heard bool) {
	p.mutex.Lock()
	defer p.unlockOrExit()
	if heard {
		delete(p.unheard, source)
	} else {
		p.unheard[source] = true
	}
	p.detector.SetSalesHeard(p.now(), len(p.unheard) == 0)
}
