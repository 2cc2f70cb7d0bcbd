package bench

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"shelfd/events"
	"shelfd/internal/app"
	"shelfd/internal/plumbing/disk"
	"shelfd/store"
)

const (
	// A history is a year of one store, so more events mean busier days.
	historyLength  = 365 * 24 * time.Hour
	historyItems   = 10_000
	historyShelves = 200
	itemsOfShelf   = historyItems / historyShelves
	historyBatch   = 5000
	// historyEventBytes is a generous size for an event with its index and totals.
	historyEventBytes = 800
)

// history gives the folder of an archive with so many events, and builds it unless it was kept.
func (b *Bench) history(ctx context.Context, parent string, count int) (dir string, err error) {
	dir = filepath.Join(parent, fmt.Sprint("history-", count))
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	need := int64(count) * historyEventBytes
	if space, err := disk.Measure(parent); err == nil && space.FreeBytes < need+need/2 {
		return "", fmt.Errorf("%d events need %s free in %s; free some space, or leave out --full",
			count, humanize.Bytes(uint64(need+need/2)), parent)
	}
	b.Progress(fmt.Sprintf("building a history of %s events", humanize.Comma(int64(count))))
	unfinished, err := os.MkdirTemp(parent, "unfinished-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(unfinished)
	a, err := b.openAppliance(ctx, scratchConfig(unfinished), app.Options{})
	if err != nil {
		return "", err
	}
	if err := errors.Join(writeHistory(ctx, a, count), a.close()); err != nil {
		return "", err
	}
	return dir, os.Rename(unfinished, dir)
}

func writeHistory(ctx context.Context, a *appliance, count int) error {
	if err := stockCatalogue(ctx, a.Store, historyItems); err != nil {
		return err
	}
	past := newPast(count)
	for written := 0; written < count; {
		var batch []events.Event
		for len(batch) < min(historyBatch, count-written) {
			batch = append(batch, past.visit()...)
		}
		err := a.Store.Write(ctx, func(tx *store.Tx) error { return tx.Append(batch) })
		if err := errors.Join(ctx.Err(), err); err != nil {
			return err
		}
		written += len(batch)
	}
	for n, tag := range past.tags {
		read := events.Read{Kind: events.ReadPresent, Tag: tag, Antenna: 1 + n/itemsOfShelf}
		a.Pipeline.Submit(events.Report{Reader: "r", Reads: []events.Read{read}})
	}
	return errors.Join(a.Pipeline.Flush(ctx), a.Reports.CatchUp(ctx), a.Shelves.CatchUp(ctx))
}

// past makes up a year of visits.
type past struct {
	dice     *rand.Rand
	now      time.Time
	step     time.Duration
	tags     []string
	products []events.Product
}

func newPast(count int) *past {
	p := &past{
		dice: rand.New(rand.NewPCG(1, 2)), tags: tagsUpTo(historyItems),
		now: time.Now().Add(-historyLength), step: historyLength / time.Duration(count),
	}
	for n := range historyItems {
		p.products = append(p.products, productOf(n))
	}
	return p
}

// visit lifts two items of one shelf. One lift in five ends in a sale.
func (p *past) visit() (visit []events.Event) {
	shelf := p.dice.IntN(historyShelves)
	interest := events.Event{Kind: events.Interest}
	for range 2 {
		n := shelf*itemsOfShelf + p.dice.IntN(itemsOfShelf)
		lift := events.Event{Kind: events.PickedUp, Tag: p.tags[n], Product: &p.products[n], Quantity: 1}
		end := lift
		end.Kind = events.PutBack
		end.HeldMS = 1 + p.dice.Int64N(60_000)
		if p.dice.IntN(5) == 0 {
			end.Kind = events.Sold
		}
		visit = append(visit, lift, end)
		interest.Items = append(interest.Items, events.Handled{
			Tag:     end.Tag,
			Product: end.Product,
			HeldMS:  end.HeldMS,
			Outcome: end.Kind,
		})
	}
	visit = append(visit, interest)
	for i := range visit {
		p.now = p.now.Add(p.step)
		visit[i].Time.Time = p.now
		visit[i].Shelf = fmt.Sprint("r/", 1+shelf)
	}
	return visit
}
