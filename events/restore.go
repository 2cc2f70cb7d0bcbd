package events

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

// restartGrace is the least time that an item in hand has after a restart, for queued news of it to arrive.
const restartGrace = 3 * time.Second

// restore takes up saved state. Details that cannot be read cost only what they held.
func (d *Detector) restore(saved State) {
	d.restoredAt = d.now
	for _, m := range saved.Memos {
		d.restoreMemo(m)
	}
	for _, it := range saved.Items {
		d.restoreItem(it)
	}
	for _, s := range saved.Scales {
		d.restoreScale(s)
	}
	d.followModels()
	for _, sh := range d.shelfList {
		d.configureScale(sh)
		sh.stock.changedAt = d.now
		for i, h := range sh.visit.items {
			if it := d.items[h.Tag]; h.Tag != "" && (it == nil || it.stage != inHand || it.shelf != sh) {
				sh.visit.items[i].InHand = 0
			}
		}
	}
}

func (d *Detector) restoreMemo(m Memo) {
	if name, ok := strings.CutPrefix(m.Key, readerMemo); ok {
		if dev := d.savedDevice(name); dev == nil || json.Unmarshal(m.Value, &dev.announced) != nil {
			d.dropMemo(m.Key)
		}
	} else if name, ok := strings.CutPrefix(m.Key, modelMemo); ok {
		d.restoreModel(name, m)
	} else if id, ok := strings.CutPrefix(m.Key, stockMemo); ok {
		_ = json.Unmarshal(m.Value, &d.shelf(id).stock.sent)
	} else if id, ok := strings.CutPrefix(m.Key, visitMemo); ok {
		d.restoreVisit(d.shelf(id), m)
	} else if id, ok := strings.CutPrefix(m.Key, restockMemo); ok {
		d.restorePeriod(id, m)
	} else if strings.HasPrefix(m.Key, saleMemo) {
		d.restoreOpenSale(m)
	}
}

// savedDevice is nil for a reader that is no longer set up. Settings without
// any reader are more likely a mistake than a wish to forget the whole store.
func (d *Detector) savedDevice(name string) *device {
	if d.devices[name] == nil && len(d.settings.Readers) == 0 {
		d.addDevice(Reader{Name: name})
	}
	return d.devices[name]
}

func (d *Detector) savedAntenna(name string) *antenna {
	reader, number, ok := ParseAntenna(name)
	if !ok || d.savedDevice(reader) == nil {
		return nil
	}
	return d.antenna(d.devices[reader], number)
}

// savedHome falls back on the item's shelf, which may have other antennas now.
func (d *Detector) savedHome(antennaName, shelfID string) *antenna {
	if ant := d.savedAntenna(antennaName); ant != nil {
		return ant
	}
	if sh := d.shelves[shelfID]; sh != nil && len(sh.antennas) > 0 {
		return sh.antennas[0]
	}
	return d.savedAntenna(shelfID)
}

// ago is a saved time on the detector's clock. The wall clock may have stepped, so its age is bounded.
func (d *Detector) ago(t time.Time, limit time.Duration) time.Duration {
	return d.now - min(max(d.wall.Sub(t), 0), max(limit, 0))
}

func (d *Detector) restoreItem(saved Item) {
	var detail itemDetail
	_ = json.Unmarshal(saved.Detail, &detail)
	home := d.savedHome(detail.Antenna, saved.Shelf)
	p := stage(slices.Index([]ItemState{ItemOnShelf, ItemInHand, ItemMissing, ItemSold}, saved.State) + 1)
	if home == nil || p == candidate || saved.Tag == "" {
		saved.State = ItemForgotten
		d.out.Items = append(d.out.Items, saved)
		return
	}
	it := &item{
		tag: saved.Tag, product: saved.Product, stage: p, home: home, shelf: home.shelf, onChange: detail.OnChange,
		since: d.ago(saved.Since, forgetAfter-24*time.Hour), last: never, shiftedAt: never, rivalSince: never,
		doubted: detail.OnChange && p == onShelf, rhythm: rhythm{before: float32(detail.PatienceMS) / 1000},
	}
	if p != onShelf {
		it.trip = &trip{
			left: it.since - time.Duration(detail.LeftMS)*time.Millisecond, trustAt: never, returnAt: never, deafUntil: never,
			moved: detail.Moved, restocking: detail.Restocking, sale: detail.Sale, guessed: detail.Guessed,
			unseen: detail.Unseen, blind: time.Duration(detail.BlindMS) * time.Millisecond, overdue: detail.Overdue, claim: detail.Claim,
		}
		if detail.TrustMS > 0 {
			it.trip.trustAt = it.since + time.Duration(detail.TrustMS)*time.Millisecond
		}
	}
	d.restorePassage(it, detail.Passage)
	if p == inHand && !detail.Overdue {
		it.since = d.ago(saved.Since, d.settings.MissingAfter-restartGrace)
	}
	if d.settings.KeyOf != nil {
		it.product = d.keyOf(it.tag)
	}
	// Listing an item marks it for saving, unless it looks marked already.
	unchanged := it.shelf.ID == saved.Shelf && it.product == saved.Product
	it.unsaved = unchanged
	d.items[it.tag] = it
	d.list(it)
	it.unsaved = !unchanged
	d.timers.set(it, d.now+recheck)
	d.followRole(it)
}

func (d *Detector) restoreScale(saved Scale) {
	var detail savedScale
	_ = json.Unmarshal(saved.Detail, &detail)
	if !detail.HasBase {
		return
	}
	sh := d.shelf(saved.Shelf)
	s := &scale{
		scaleDetail: detail.scaleDetail, product: saved.Product, itemGrams: saved.ItemGrams, quantity: saved.Quantity,
		lifts: detail.Lifts, savedBase: detail.Base, unseen: true,
	}
	for i := range s.lifts {
		s.lifts[i].at = d.ago(s.lifts[i].Since, d.settings.MissingAfter)
	}
	for _, name := range detail.Antennas {
		if ant := d.savedAntenna(name); ant != nil {
			s.platforms = append(s.platforms, &platform{antenna: ant})
		}
	}
	sh.scale = s
	d.count(sh, s.product, s.quantity)
}
