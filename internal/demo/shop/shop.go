package shop

import (
	"slices"
	"sync"
	"time"
)

// Item is one unit of a product. On a weighed shelf nothing reads its tag.
type Item struct {
	Tag     string
	Product *Product
}

// Held is an item in the hand of somebody who stands at its shelf.
type Held struct {
	Item
	Since time.Time
}

// Shop knows where every item is. It is safe for concurrent use.
type Shop struct {
	Layout

	mutex  sync.Mutex
	stock  map[*Shelf][]Item
	held   []Held
	serial int
	// pocketed is the latest item that somebody walked off with.
	pocketed Item
}

// New makes the shop, with bare shelves.
func New() (*Shop, error) {
	layout, err := loadLayout()
	return &Shop{Layout: layout, stock: map[*Shelf][]Item{}}, err
}

// On lists the items on a shelf.
func (s *Shop) On(shelf *Shelf) []Item {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.Clone(s.stock[shelf])
}

// Grams is the load on a weighed shelf.
func (s *Shop) Grams(shelf *Shelf) float64 { return float64(len(s.On(shelf))) * shelf.ItemGrams }

// Take lifts an item of a product from a shelf, if one is there.
func (s *Shop) Take(shelf *Shelf, product *Product) (Item, bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	i := slices.IndexFunc(s.stock[shelf], func(item Item) bool { return item.Product == product })
	if i < 0 {
		return Item{}, false
	}
	item := s.stock[shelf][i]
	s.stock[shelf] = slices.Delete(s.stock[shelf], i, i+1)
	return item, true
}

// Lift takes a product from its own shelf, and stays there with it.
func (s *Shop) Lift(product *Product) (Item, bool) {
	item, ok := s.Take(product.home, product)
	if ok {
		s.mutex.Lock()
		defer s.mutex.Unlock()
		s.held = append(s.held, Held{item, time.Now()})
	}
	return item, ok
}

// HeldAt lists the items in hand at a shelf.
func (s *Shop) HeldAt(shelf *Shelf) []Held {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return slices.DeleteFunc(slices.Clone(s.held), func(held Held) bool { return held.Product.home != shelf })
}

// release ends an item's stay in a hand at its shelf.
func (s *Shop) release(item Item) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.held = slices.DeleteFunc(s.held, func(held Held) bool { return held.Item == item })
}

// Put sets an item down on a shelf.
func (s *Shop) Put(shelf *Shelf, item Item) {
	s.release(item)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.stock[shelf] = append(s.stock[shelf], item)
}

// ReturnPocketed puts back the latest item that somebody walked off with.
func (s *Shop) ReturnPocketed() {
	if item := s.pocket(Item{}); item.Product != nil {
		s.Put(item.Product.home, item)
	}
}

// WriteOff makes sure that nothing pocketed so far comes back.
func (s *Shop) WriteOff() { s.pocket(Item{}) }

func (s *Shop) pocket(item Item) (earlier Item) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	earlier = s.pocketed
	s.pocketed = item
	return earlier
}

func (s *Shop) unpack(product *Product) Item {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.serial++
	return Item{product.tag(s.serial), product}
}

// count is how many of a product are on its own shelf.
func (s *Shop) count(product *Product) int { return s.countOn(product.home, product) }

func (s *Shop) countOn(shelf *Shelf, product *Product) int {
	return len(slices.DeleteFunc(s.On(shelf), func(item Item) bool { return item.Product != product }))
}
