package shelves

import (
	"slices"
	"time"

	"shelfd/events"
)

// locatedAtOnce keeps the pipeline's wait for the model short.
const locatedAtOnce = 2000

// Holding is what one place has of one product, under the key by which its items are tracked.
type Holding struct {
	Shelf   string
	Role    events.Role
	Product events.ProductKey
	// Resting are on the shelf. Unconfirmed is how many of them nothing vouches for: all, while it cannot be seen.
	Resting, Unconfirmed int
	// Held are with shoppers. Away are off the shelf and not yet missing, or wait for word from a till.
	Held, Away, Missing int
	// Weighed says that a scale counts it, and Unmeasured that the scale cannot do so now.
	Weighed, Unmeasured bool
}

// Holdings lists all that is not sold, and the places for stock that cannot be seen.
func (m *Model) Holdings() (holdings []Holding, unknown []ShelfName) {
	all := m.takeSnapshot()
	for _, named := range all.names {
		shelf := all.shelves[named.ID]
		holdings = append(holdings, shelf.holdings(named.ID)...)
		if !shelf.status.known && shelf.status.role.ForSale() {
			unknown = append(unknown, named)
		}
	}
	return holdings, unknown
}

func (s *shelfSnapshot) holdings(id string) (holdings []Holding) {
	held := map[events.ProductKey]int{}
	for _, item := range s.inHand {
		held[item.Product]++
	}
	for _, counted := range s.lines {
		h := Holding{Shelf: id, Role: s.status.role, Product: counted.product, Resting: counted.onShelf}
		h.Held = held[counted.product]
		h.Missing = s.lost[counted.product]
		h.Away = counted.items - h.Resting - h.Held - h.Missing
		holdings = append(holdings, h)
	}
	if scale := s.scale; scale != nil {
		_, unconfirmed := s.status.unconfirmed[scale.Product]
		holdings = append(holdings, Holding{
			Shelf: id, Role: s.status.role, Product: scale.Product, Resting: scale.Quantity, Held: scale.InHand,
			Weighed: true, Unmeasured: scale.ItemGrams == 0 || !s.status.known || unconfirmed,
		})
	}
	for i, h := range holdings {
		holdings[i].Unconfirmed = h.Resting
		if s.status.known {
			holdings[i].Unconfirmed = min(s.status.unconfirmed[h.Product], h.Resting)
		}
	}
	return holdings
}

// isLost holds for a missing item, unless its sale may be on its way.
func (c *contents) isLost(tag string) bool {
	_, missing := c.missing[tag]
	return missing && !c.passed[tag].AwaitsSale
}

// Standing says under which of a Holding's numbers an item is.
type Standing int

// An Untracked tag is sold, or no shelf has had it.
const (
	Untracked Standing = iota
	Resting
	InHand
	Away
	Lost
)

// TagStanding is what the shelves know of a tag.
type TagStanding struct {
	Standing Standing
	Shelf    string
	Product  events.ProductKey
	// LostAt is when a Lost item went missing.
	LostAt time.Time
}

// Locate visits each of some tags with its standing.
func (m *Model) Locate(tags []string, visit func(tag string, at TagStanding)) {
	found := make([]TagStanding, locatedAtOnce)
	for some := range slices.Chunk(tags, locatedAtOnce) {
		m.mutex.Lock()
		for i, tag := range some {
			found[i] = m.locate(tag)
		}
		m.mutex.Unlock()
		for i, tag := range some {
			visit(tag, found[i])
		}
	}
}

func (m *Model) locate(tag string) TagStanding {
	counted := m.lineOf[tag]
	if counted == nil {
		return TagStanding{}
	}
	at := TagStanding{Standing: Resting, Shelf: counted.shelf, Product: counted.product}
	shelf := m.shelves[counted.shelf]
	_, held := shelf.inHand[tag]
	item, missing := shelf.missing[tag]
	switch {
	case held:
		at.Standing = InHand
	case shelf.isLost(tag):
		at.Standing = Lost
		at.LostAt = item.Since
	case missing, shelf.away[tag]:
		at.Standing = Away
	}
	return at
}
