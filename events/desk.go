package events

import (
	"cmp"
	"errors"
	"slices"
	"time"
)

// ErrNotADesk says that no shelf with the role of a desk has the id.
var ErrNotADesk = errors.New("the shelf is not a desk")

// DeskTag is a tag that a desk is seeing.
type DeskTag struct {
	Tag string
	// Since is when it came, and Reads is how often it has been reported since.
	Since time.Time
	Reads int
	// Shelf names the shelf that has it in stock at the same time, so that the desk may only overhear it.
	Shelf string
}

// DeskTags lists what a desk is seeing, in the order of coming. A tag is listed from its first read until three
// seconds after its last, or after an on-change reader has said that it left. The error is ErrNotADesk or ErrShelfUnseen.
func (d *Detector) DeskTags(now Moment, desk string) ([]DeskTag, error) {
	d.setClock(now)
	sh := d.shelves[desk]
	if sh == nil || sh.Role != RoleDesk {
		return nil, ErrNotADesk
	}
	if !sh.known() || sh.trial != nil {
		return nil, ErrShelfUnseen
	}
	var tags []DeskTag
	for _, s := range sh.field.tags {
		if !s.running(d.now) {
			continue
		}
		tag := DeskTag{Tag: s.tag, Since: d.wallAt(s.first), Reads: s.reads}
		if it := d.items[s.tag]; it != nil && it.stage == onShelf {
			tag.Shelf = it.shelf.ID
		}
		tags = append(tags, tag)
	}
	slices.SortFunc(tags, func(a, b DeskTag) int { return cmp.Or(a.Since.Compare(b.Since), cmp.Compare(a.Tag, b.Tag)) })
	return tags, nil
}

// seeAtDesk takes a read by a desk. The tag's item may be nil.
func (d *Detector) seeAtDesk(ant *antenna, r *Read, it *item) {
	if d.sight(ant, r) != nil && it != nil && it.stage == inHand {
		it.trip.untilDesk = d.now - it.since
	}
}

// lastAtDesk is when a desk last had an item in hand, or else when it was picked up. It is not missing meanwhile.
func (d *Detector) lastAtDesk(it *item) time.Duration {
	for _, desk := range d.byRole[RoleDesk] {
		if s := desk.field.tags[it.tag]; s != nil && s.present() {
			return d.now
		}
	}
	return it.since + it.trip.untilDesk
}
