package events

import "time"

const (
	wheelTick  = 50 * time.Millisecond
	wheelSlots = 1024
)

// wheel holds one timer an item, at a constant cost to set and to fire. A timer
// beyond its horizon fires early, so whoever is woken checks the time itself.
type wheel struct {
	slots [wheelSlots]*item
	// tick is the slot being emptied.
	tick int64
}

// timer links an item into a slot.
type timer struct {
	next *item
	prev **item
}

func (w *wheel) start(now time.Duration) { w.tick = int64(now / wheelTick) }

func (w *wheel) set(it *item, at time.Duration) {
	w.clear(it)
	tick := min(max(int64((at+wheelTick-1)/wheelTick), w.tick+1), w.tick+wheelSlots-1)
	head := &w.slots[tick&(wheelSlots-1)]
	it.timer = timer{next: *head, prev: head}
	if *head != nil {
		(*head).timer.prev = &it.timer.next
	}
	*head = it
}

func (w *wheel) clear(it *item) {
	t := it.timer
	if t.prev == nil {
		return
	}
	*t.prev = t.next
	if t.next != nil {
		t.next.timer.prev = t.prev
	}
	it.timer = timer{}
}

// pop removes and returns an item whose timer is due, or nil.
func (w *wheel) pop(now time.Duration) *item {
	last := int64(now / wheelTick)
	w.tick = max(w.tick, last-wheelSlots)
	for {
		if it := w.slots[w.tick&(wheelSlots-1)]; it != nil {
			w.clear(it)
			return it
		}
		if w.tick >= last {
			return nil
		}
		w.tick++
	}
}
