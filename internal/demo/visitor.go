package demo

import (
	"slices"
	"sync"
	"time"

	"shelfd/internal/demo/shop"
)

const (
	// mostInHand is as many as a kiosk compares.
	mostInHand = 3
	// longestHold puts a forgotten item back before it would go missing.
	longestHold = missingAfter - 10*time.Second
	// leftAloneFor keeps shoppers away after the visitor's last move.
	leftAloneFor = 15 * time.Second
)

// visitor is the person at the demo's buttons, who stands at the first shelf.
type visitor struct {
	shop *shop.Shop

	mutex           sync.Mutex
	hand            []shop.Item
	lifted, stirred time.Time
}

// lift takes a product that is not in hand yet. It is false if the hand is full or the shelf has no other.
func (v *visitor) lift(now time.Time) bool {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.shop.ReturnPocketed() // it would share the kiosk
	for _, product := range v.shop.Shelves[0].Products {
		inHand := slices.ContainsFunc(v.hand, func(item shop.Item) bool { return item.Product == product })
		if inHand || len(v.hand) == mostInHand {
			continue
		}
		if item, ok := v.shop.Lift(product); ok {
			if len(v.hand) == 0 {
				v.lifted = now
			}
			v.hand = append(v.hand, item)
			v.stirred = now
			return true
		}
	}
	return false
}

func (v *visitor) putBack(now time.Time) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	v.emptyHand(now)
}

func (v *visitor) emptyHand(now time.Time) {
	for _, item := range v.hand {
		v.shop.Put(v.shop.Shelves[0], item)
	}
	v.hand = nil
	v.stirred = now
}

// playing reports whether shoppers should keep away. It also ends a hold that has lasted too long.
func (v *visitor) playing(now time.Time) bool {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	if len(v.hand) > 0 && now.Sub(v.lifted) > longestHold {
		v.emptyHand(now)
	}
	return len(v.hand) > 0 || now.Sub(v.stirred) < leftAloneFor
}

func (v *visitor) holding() []string {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	names := []string{}
	for _, item := range v.hand {
		names = append(names, item.Product.Name)
	}
	return names
}
