package events

import (
	"hash/maphash"
	"iter"
)

const (
	// warmBatch is how many look-ups are fetched from memory together.
	warmBatch = 32
	// warmItems is how many items no longer stay in the cache by themselves.
	warmItems = 1000
)

// index finds an item by its tag. In a large store a look-up's cost is mostly
// the wait for memory, and unlike a map this table can overlap those waits.
type index struct {
	seed maphash.Seed
	// slots are probed in order from a tag's hash. Their number is a power of two, and at most half are taken.
	slots []indexSlot
	count int
	// warmth keeps the compiler from dropping warm's loads.
	warmth byte
}

type indexSlot struct {
	hash uint64
	item *item
}

func newIndex() index { return index{seed: maphash.MakeSeed(), slots: make([]indexSlot, 64)} }

func (x *index) start(hash uint64) int { return int(hash & uint64(len(x.slots)-1)) }

func (x *index) after(i int) int { return (i + 1) & (len(x.slots) - 1) }

// locate gives the tag's slot, or the empty one where it would go.
func (x *index) locate(tag string) int {
	hash := maphash.String(x.seed, tag)
	for i := x.start(hash); ; i = x.after(i) {
		if s := x.slots[i]; s.item == nil || s.hash == hash && s.item.tag == tag {
			return i
		}
	}
}

func (x *index) get(tag string) *item {
	i := x.locate(tag)
	return x.slots[i].item
}

// add takes an item whose tag is not in the index.
func (x *index) add(it *item) {
	if x.count++; 2*x.count > len(x.slots) {
		old := x.slots
		x.slots = make([]indexSlot, 2*len(old))
		for _, s := range old {
			if s.item != nil {
				x.place(s)
			}
		}
	}
	x.place(indexSlot{maphash.String(x.seed, it.tag), it})
}

func (x *index) place(s indexSlot) {
	i := x.start(s.hash)
	for x.slots[i].item != nil {
		i = x.after(i)
	}
	x.slots[i] = s
}

// remove places the rest of the item's run again, so that the hole hides none of it.
func (x *index) remove(it *item) {
	i := x.locate(it.tag)
	x.slots[i] = indexSlot{}
	x.count--
	for i = x.after(i); x.slots[i].item != nil; i = x.after(i) {
		s := x.slots[i]
		x.slots[i] = indexSlot{}
		x.place(s)
	}
}

// all yields every item. None may be added or removed meanwhile.
func (x *index) all() iter.Seq[*item] {
	return func(yield func(*item) bool) {
		for _, s := range x.slots {
			if s.item != nil && !yield(s.item) {
				return
			}
		}
	}
}

// warm brings the items of up to warmBatch reads into the cache. Each loop is
// short and its turns are independent, so the processor runs many at once.
func (x *index) warm(reads []Read) {
	var hashes [warmBatch]uint64
	var items [warmBatch]*item
	var sum byte
	for i := range reads {
		hashes[i] = maphash.String(x.seed, reads[i].Tag)
	}
	for _, hash := range hashes[:len(reads)] {
		sum += byte(x.slots[x.start(hash)].hash)
	}
	found := items[:0]
	for _, hash := range hashes[:len(reads)] {
		i := x.start(hash)
		for x.slots[i].item != nil && x.slots[i].hash != hash {
			i = x.after(i)
		}
		if it := x.slots[i].item; it != nil {
			found = append(found, it)
		}
	}
	for _, it := range found {
		sum += byte(it.phase) + byte(it.rhythm.gaps) + it.links.one.reads + byte(it.shiftedAt) + byte(len(it.tag))
	}
	for _, it := range found {
		sum += it.tag[0] + it.tag[len(it.tag)-1]
	}
	x.warmth = sum
}
