package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"shelfd/events"
	"shelfd/internal/app"
	"shelfd/internal/catalog"
	"shelfd/internal/demo/shop"
	"shelfd/internal/plumbing/wait"
	"shelfd/internal/sales"
)

const (
	// settleFor lets the detector catch up on the tags that are read least.
	settleFor          = 2 * time.Second
	betweenShoppers    = 4 * time.Second
	shoppersPerTending = 5
	glanceEvery        = 100 * time.Millisecond
)

// present is the live stage. It tells the appliance of no movement: the radios do.
type present struct {
	ctx       context.Context
	appliance *app.App
	visitor   *visitor
	settled   chan<- struct{}
	receipts  int
}

func (p *present) run() {
	people := shop.People{Shop: p.visitor.shop, Stage: p, Dice: rand.New(rand.NewPCG(rand.Uint64(), 0))}
	phones := people.Shop.Shelves[0].Products
	p.settle()
	if p.Wait(glanceEvery) {
		people.Compare(phones[0], phones[2])
	}
	for shoppers := 1; p.ctx.Err() == nil; {
		if !p.Wait(betweenShoppers) {
			continue
		}
		if untended := people.Untended(); shoppers%shoppersPerTending == 0 && len(untended) > 0 {
			people.Tend(untended[people.Dice.IntN(len(untended))])
		} else {
			people.Browse()
		}
		shoppers++
	}
}

// settle waits until the detector knows the phones at rest. One lifted sooner would stay in the field unnoticed.
func (p *present) settle() {
	defer close(p.settled)
	for wait.For(p.ctx, glanceEvery) {
		detection, _ := p.appliance.Pipeline.Detection(p.visitor.shop.Shelves[0].ID)
		if detection.Method == events.ByMovement {
			wait.For(p.ctx, settleFor)
			return
		}
	}
}

func (p *present) Wait(length time.Duration) bool {
	for until := time.Now().Add(length); wait.For(p.ctx, glanceEvery) && !p.visitor.playing(time.Now()); {
		if time.Now().After(until) {
			return true
		}
	}
	return false
}

func (p *present) Moved(shop.Item, *shop.Shelf, bool) {}

func (p *present) Sell(item shop.Item) {
	p.receipts++
	line := sales.Line{Ref: catalog.Ref{GTIN: item.Product.Key().GTIN()}, Tag: tagAtTill(item)}
	_, err := p.appliance.Sales.Take(p.ctx, sales.Receipt{ID: fmt.Sprintf("till-%d", p.receipts), Lines: []sales.Line{line}})
	if err != nil && p.ctx.Err() == nil {
		p.appliance.Log.Warn("the simulated till's sale was refused", "error", err)
	}
}

func (p *present) Restock(shelf *shop.Shelf, length time.Duration) {
	err := p.appliance.Pipeline.SetRestocking(p.ctx, shelf.ID, length)
	if err != nil && p.ctx.Err() == nil {
		p.appliance.Log.Warn("the simulated staff cannot start restocking", "error", err)
	}
}
