package shelves

import (
	"slices"

	"shelfd/events"
)

// passed is an item that is in a fitting room or has left by an exit.
type passed struct {
	events.Item
	events.Passage
}

// lying reports whether the item is in its fitting room now.
func (p passed) lying() bool { return p.Fitting && p.State == events.ItemOnShelf }

// beingTried reports whether a shopper is thought to have the item, in a fitting room or on the way out of it.
func (p passed) beingTried() bool { return p.lying() && !p.Abandoned || p.Fitting && p.Held() }

// notePassage files an item with its shelf and, while it is tried on, with the shelf that it came from.
func (m *Model) notePassage(item events.Item) {
	p := passed{item, item.Passage()}
	if p.Passage == (events.Passage{}) {
		return
	}
	m.edit(item.Shelf).passed[item.Tag] = p
	if p.beingTried() && p.Origin != "" {
		m.edit(p.Origin).lent[item.Tag] = item.Product
	}
}

func (m *Model) dropPassage(shelf *contents, tag string) {
	if origin := shelf.passed[tag].Origin; origin != "" {
		delete(m.edit(origin).lent, tag)
	}
	delete(shelf.passed, tag)
}

// broughtIn lists what a shopper has in a fitting room.
func (c *contents) broughtIn() (lifts []lift) {
	for _, p := range c.passed {
		if p.lying() && !p.Abandoned && p.Product != "" {
			lifts = append(lifts, lift{p.Product, p.Shelf, p.Since})
		}
	}
	return lifts
}

// takesPlan reports whether things can belong in a place.
func takesPlan(role events.Role) bool { return role.OnFloor() || role == events.RoleStockroom }

func (m *Model) role(shelf string) events.Role {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.edit(shelf).status.role
}

// noteTries marks on a shelf's lines what is being tried on, and what has been left behind.
func noteTries(shelf *Shelf, from *shelfSnapshot, all products) {
	if len(from.passed)+len(from.lent) == 0 {
		return
	}
	lines := map[events.ProductKey]*Stock{}
	for i := range shelf.Stock {
		lines[shelf.Stock[i].Product.Key] = &shelf.Stock[i]
	}
	for _, product := range from.lent {
		if line := lines[all.get(product).Key]; line != nil {
			line.Trying++
		}
	}
	for _, p := range from.passed {
		if line := lines[all.get(p.Product).Key]; line != nil && p.lying() && p.Abandoned {
			line.Abandoned++
			line.origins = append(line.origins, p.Origin)
			slices.Sort(line.origins)
		}
	}
}

// abandonedTasks asks for what has lain in a fitting room to be put away: where it is planned, or else where it came from.
func abandonedTasks(v *view, room *Shelf, homes homes) (tasks []Task) {
	for i, line := range room.Stock {
		if line.Abandoned == 0 {
			continue
		}
		task := stockTask(Misplaced, room, &room.Stock[i], line.Abandoned)
		task.Belongs, _ = homes.send(line.Product.Key, line.Abandoned)
		if len(task.Belongs) == 0 {
			task.Belongs = v.named(slices.Compact(slices.Clone(line.origins)))
		}
		tasks = append(tasks, task)
	}
	return tasks
}

// named leaves out the shelves that are no more.
func (v *view) named(ids []string) (names []ShelfName) {
	for _, id := range ids {
		if shelf := v.byID[id]; shelf != nil {
			names = append(names, shelf.named())
		}
	}
	return names
}

// Supply says where a refill can come from. It is empty in a shop with no stockroom.
type Supply struct {
	FetchFrom       []Place `json:"fetch_from,omitempty" doc:"The stockrooms that have the product, the fullest first"`
	NoneInStockroom bool    `json:"none_in_stockroom,omitempty" doc:"Every stockroom can be seen, and none has it"`
	SoldOut         bool    `json:"sold_out,omitempty" doc:"Every place can be seen, and none has one to sell"`
}

// addSupplies says of each refill on the shop floor where to fetch it from.
func addSupplies(v *view, refills []Task) {
	isStockroom := func(shelf *Shelf) bool { return shelf.Role == events.RoleStockroom }
	if len(refills) == 0 || !slices.ContainsFunc(v.shelves, isStockroom) {
		return
	}
	stockroomsSeen := true
	allSeen := true
	for _, shelf := range v.shelves {
		if shelf.Role.ForSale() && (!shelf.Known || shelf.Uncalibrated) {
			allSeen = false
			stockroomsSeen = stockroomsSeen && !isStockroom(shelf)
		}
	}
	wanted := make([]events.Product, len(refills))
	for i, task := range refills {
		wanted[i].Key = task.Product.Key
	}
	places := v.places(wanted...)
	for i := range refills {
		task := &refills[i]
		if isStockroom(v.byID[task.Shelf.ID]) {
			continue
		}
		stocked := slices.DeleteFunc(slices.Clone(places[task.Product.Key]), func(p Place) bool {
			return p.Quantity+p.InHand == 0 || !v.byID[p.Shelf.ID].Role.ForSale()
		})
		task.SoldOut = allSeen && len(stocked) == 0
		task.FetchFrom = slices.DeleteFunc(stocked, func(p Place) bool { return !isStockroom(v.byID[p.Shelf.ID]) })
		slices.SortStableFunc(task.FetchFrom, func(a, b Place) int { return b.Quantity - a.Quantity })
		task.NoneInStockroom = stockroomsSeen && len(task.FetchFrom) == 0
	}
}
