package events

import (
	"encoding/json"
	"time"
)

// ItemState is where an item is in its life.
type ItemState string

// The states of an item.
const (
	ItemOnShelf ItemState = "on_shelf"
	ItemInHand  ItemState = "in_hand"
	ItemMissing ItemState = "missing"
	ItemSold    ItemState = "sold"
	// ItemForgotten, in a State of changes, deletes the item.
	ItemForgotten ItemState = "forgotten"
)

// Item is the lasting state of one tagged item.
type Item struct {
	Tag     string
	Product ProductKey
	// Shelf is where the item is, or was last.
	Shelf string
	State ItemState
	// Since is when the item entered its state.
	Since time.Time
	// Detail is the detector's own.
	Detail json.RawMessage
}

// Held reports whether a shopper is thought to have the item. One in the state ItemInHand
// may instead be with staff, have been found gone after an outage, or have been away too long.
func (it Item) Held() bool {
	if it.State != ItemInHand {
		return false
	}
	var detail itemDetail
	_ = json.Unmarshal(it.Detail, &detail)
	return !detail.Restocking && !detail.Unseen && !detail.Overdue
}

// Scale is the lasting state of a shelf that is weighed.
type Scale struct {
	Shelf   string
	Product ProductKey
	// Quantity is on the shelf and InHand is with shoppers. Both are zero until ItemGrams is known.
	Quantity, InHand int
	ItemGrams        float64
	// Detail is the detector's own.
	Detail json.RawMessage
}

// Memo is any other lasting state, such as an open visit. A nil Value deletes it.
type Memo struct {
	Key   string
	Value json.RawMessage
}

// State is what must outlive a restart: all of it, or the part that changed.
type State struct {
	Items  []Item
	Scales []Scale
	Memos  []Memo
}

// Changes is what the detector decided. Its events and state are stored together or not at all.
type Changes struct {
	Events []Event
	State
}

// Empty reports whether there is nothing to store.
func (c Changes) Empty() bool {
	return len(c.Events)+len(c.Items)+len(c.Scales)+len(c.Memos) == 0
}
