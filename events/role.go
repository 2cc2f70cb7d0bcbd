package events

// Role says what kind of place a shelf is. The empty role is RoleShelf.
type Role string

// The roles of a shelf.
const (
	RoleShelf       Role = "shelf"
	RoleDisplay     Role = "display"
	RoleStockroom   Role = "stockroom"
	RoleFittingRoom Role = "fitting_room"
	RoleExit        Role = "exit"
	RoleDesk        Role = "desk"
)

// Roles lists every role.
func Roles() []Role {
	return []Role{RoleShelf, RoleDisplay, RoleStockroom, RoleFittingRoom, RoleExit, RoleDesk}
}

// OnFloor reports whether a lift from such a place is a shopper's pick-up.
func (r Role) OnFloor() bool { return r == "" || r == RoleShelf || r == RoleDisplay }

// HoldsItems reports whether tags that are read at such a place become its items.
func (r Role) HoldsItems() bool { return r != RoleExit && r != RoleDesk }

// ForSale reports whether the items at such a place are stock that can be sold.
func (r Role) ForSale() bool { return r.HoldsItems() && r != RoleDisplay }
