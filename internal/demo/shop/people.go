package shop

import (
	"math/rand/v2"
	"slices"
	"time"
)

const (
	chanceOfWalkingOff = 0.016
	// chanceOfBeingSeen is that of an unpaid item being read at the door.
	chanceOfBeingSeen  = 0.5
	chanceOfMisplacing = 0.04
	// shortestLook is long enough for a pick-up not to be taken for missed reads.
	shortestLook = 6 * time.Second
	// restockingFor covers one round of staff at a shelf.
	restockingFor = 30 * time.Second
)

// Stage is the time and place in which people act: the past, at once, or the present, at their own pace.
type Stage interface {
	// Wait lets time pass. False asks the person to put everything back and step away.
	Wait(time.Duration) bool
	// Moved tells that an item has come to a shelf, or left it.
	Moved(item Item, shelf *Shelf, present bool)
	// Sell rings an item up at the till.
	Sell(Item)
	// Restock sets a shelf's restocking mode. Zero ends it.
	Restock(*Shelf, time.Duration)
}

// People are the shoppers and staff. They act one at a time, so that a kiosk tells one story.
type People struct {
	Shop  *Shop
	Stage Stage
	Dice  *rand.Rand
}

// Browse is one shopper's visit to a shelf.
func (p People) Browse() {
	products := p.products()
	first := p.choose(products)
	wanted := []*Product{first}
	for chance := 0.5; len(wanted) < min(3, len(first.home.Products)) && p.Dice.Float64() < chance; chance /= 2 {
		isWanted := func(other *Product) bool { return slices.Contains(wanted, other) }
		others := slices.DeleteFunc(slices.Clone(first.home.Products), isWanted)
		wanted = append(wanted, p.choose(others))
	}
	p.Compare(wanted...)
}

// Compare is a shopper who lifts each of the products, and may leave with one.
func (p People) Compare(products ...*Product) {
	var hand []Item
	staying := true
	for _, product := range products {
		item, ok := p.Shop.Lift(product)
		if !ok {
			continue
		}
		p.Stage.Moved(item, product.home, false)
		hand = append(hand, item)
		staying = p.linger(3*time.Second, time.Second)
		if !staying {
			break
		}
	}
	if len(hand) == 0 {
		return
	}
	staying = staying && p.linger(shortestLook, 7*time.Second)
	p.Dice.Shuffle(len(hand), func(i, j int) { hand[i], hand[j] = hand[j], hand[i] })
	for _, item := range hand[1:] {
		p.put(item.Product.home, item)
		staying = staying && p.linger(time.Second, time.Second)
	}
	if favourite := hand[0]; !staying || !p.carryOff(favourite) {
		p.put(favourite.Product.home, favourite)
	}
}

// carryOff reports whether the item ends up anywhere but its own shelf.
func (p People) carryOff(item Item) bool {
	p.Shop.release(item)
	roll := p.Dice.Float64()
	tagged := !item.Product.Weighed()
	switch {
	case roll < chanceOfWalkingOff && tagged:
		if p.Dice.Float64() < chanceOfBeingSeen {
			p.walkOut(item)
		}
		p.Shop.pocket(item)
	case roll < chanceOfWalkingOff+chanceOfMisplacing && tagged:
		unfit := func(s *Shelf) bool { return s.Weighed() || s == item.Product.home }
		others := slices.DeleteFunc(slices.Clone(p.Shop.Shelves), unfit)
		p.put(others[p.Dice.IntN(len(others))], item)
	case 1-roll < item.Product.chanceOfSale() && p.linger(3*time.Second, time.Second):
		p.Stage.Sell(item)
		p.walkOut(item)
	default:
		return false
	}
	return true
}

// walkOut carries an item through the exit.
func (p People) walkOut(item Item) {
	if item.Product.Weighed() {
		return
	}
	p.Stage.Wait(3 * time.Second)
	p.put(p.Shop.Exit, item)
	p.Stage.Wait(time.Second)
	p.take(p.Shop.Exit, item.Product)
}

// Steal has a shopper leave with a product and not pay.
func (p People) Steal(product *Product) {
	if item, ok := p.take(product.home, product); ok {
		p.walkOut(item)
	}
}

// fill brings a product's spares from the stockroom, and the rest of what its shelf lacks from a delivery.
func (p People) fill(product *Product) {
	for range product.Full - p.Shop.count(product) {
		item, ok := p.take(p.Shop.Stockroom, product)
		if ok {
			p.Stage.Wait(3 * time.Second)
		} else {
			item = p.Shop.unpack(product)
		}
		p.put(product.home, item)
	}
	for range product.home.Spares - p.Shop.countOn(p.Shop.Stockroom, product) {
		p.put(p.Shop.Stockroom, p.Shop.unpack(product))
	}
}

// Tend is a member of staff who takes strays home from a shelf, and fills what is low.
func (p People) Tend(shelf *Shelf) {
	strays, low := p.work(shelf)
	if len(strays)+len(low) == 0 {
		return
	}
	p.Stage.Restock(shelf, restockingFor)
	defer p.Stage.Restock(shelf, 0)
	for _, product := range low {
		p.fill(product)
	}
	for _, stray := range strays {
		if item, ok := p.take(shelf, stray.Product); ok {
			p.Stage.Wait(shortestLook)
			p.put(item.Product.home, item)
		}
	}
	p.Stage.Wait(4 * time.Second)
}

// Untended lists the shelves at which staff have work.
func (p People) Untended() []*Shelf {
	return slices.DeleteFunc(slices.Clone(p.Shop.Shelves), func(shelf *Shelf) bool {
		strays, low := p.work(shelf)
		return len(strays)+len(low) == 0
	})
}

func (p People) work(shelf *Shelf) (strays []Item, low []*Product) {
	strays = slices.DeleteFunc(p.Shop.On(shelf), func(item Item) bool { return item.Product.home == shelf })
	hasEnough := func(product *Product) bool { return p.Shop.count(product) >= product.RefillBelow() }
	low = slices.DeleteFunc(slices.Clone(shelf.Products), hasEnough)
	return strays, low
}

// SellDown has shoppers buy a product until only so many are left.
func (p People) SellDown(product *Product, left int) {
	for range p.Shop.count(product) - left {
		if item, ok := p.take(product.home, product); ok {
			p.linger(20*time.Second, 10*time.Second)
			p.Stage.Sell(item)
			p.walkOut(item)
			p.linger(time.Minute, 15*time.Second)
		}
	}
}

// Abandon has a shopper carry a product to another shelf or, given none, to where no reader hears it.
func (p People) Abandon(product *Product, shelf *Shelf) {
	if item, ok := p.take(product.home, product); ok && p.linger(20*time.Second, 10*time.Second) && shelf != nil {
		p.put(shelf, item)
	}
}

func (p People) products() (all []*Product) {
	for _, shelf := range p.Shop.Shelves {
		all = append(all, shelf.Products...)
	}
	return all
}

func (p People) choose(products []*Product) *Product {
	var tickets []*Product
	for _, product := range products {
		tickets = append(tickets, slices.Repeat([]*Product{product}, product.Appeal)...)
	}
	return tickets[p.Dice.IntN(len(tickets))]
}

// linger waits for least, and for a further time that is mostly short and now and then long.
func (p People) linger(least, usual time.Duration) bool {
	return p.Stage.Wait(least + time.Duration(min(p.Dice.ExpFloat64(), 5)*float64(usual)))
}

func (p People) take(shelf *Shelf, product *Product) (Item, bool) {
	item, ok := p.Shop.Take(shelf, product)
	if ok {
		p.Stage.Moved(item, shelf, false)
	}
	return item, ok
}

func (p People) put(shelf *Shelf, item Item) {
	p.Shop.Put(shelf, item)
	p.Stage.Moved(item, shelf, true)
}
