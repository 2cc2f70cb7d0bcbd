package events

import (
	"encoding/json"
	"slices"
	"time"
)

// Restocking is a period in which handling is staff's own.
type Restocking struct {
	// By names who began it, and may be empty. Shelf is empty for every shelf.
	By, Shelf string
	Until     time.Time
}

// period is a Restocking, as it is saved.
type period struct {
	By    string `json:"by,omitempty"`
	Shelf string `json:"shelf,omitempty"`
	// Except lists the shelves that have left a store-wide period.
	Except []string  `json:"except,omitempty"`
	Until  time.Time `json:"until"`
	// ForMS is its length, which bounds it if the clock has stepped back.
	ForMS int64 `json:"for_ms"`
	end   time.Duration
}

func (p *period) memoKey() string {
	if p.By == "" {
		return restockMemo + p.Shelf
	}
	return restockMemo + string(encode([]string{p.By, p.Shelf}))
}

func (p *period) covers(sh *shelf) bool {
	return p.Shelf == sh.ID || p.Shelf == "" && !slices.Contains(p.Except, sh.ID)
}

// SetRestocking marks handling on a shelf as staff's own for a time from now, whoever had done so before.
// An empty shelf means all of them, and a time of zero ends it.
func (d *Detector) SetRestocking(now Moment, shelf string, until time.Duration) {
	d.setClock(now)
	d.endPeriods(func(p *period) bool { return shelf == "" || p.Shelf == shelf })
	if until > 0 {
		d.StartRestocking(now, "", shelf, until)
		return
	}
	for _, p := range d.periods {
		d.except(p, shelf)
	}
}

// StartRestocking begins one person's period at a shelf, or at all if shelf is empty. Other periods go on.
func (d *Detector) StartRestocking(now Moment, by, shelf string, length time.Duration) {
	d.setClock(now)
	d.endPeriods(func(p *period) bool { return p.By == by && p.Shelf == shelf || p.end <= d.now })
	p := &period{By: by, Shelf: shelf, Until: d.wall.Add(length), ForMS: length.Milliseconds(), end: d.now + length}
	d.periods = append(d.periods, p)
	d.saveMemo(p.memoKey(), p)
}

// FinishRestocking ends what StartRestocking began. With no such period, the shelf leaves that person's store-wide one.
func (d *Detector) FinishRestocking(now Moment, by, shelf string) {
	d.setClock(now)
	before := len(d.periods)
	d.endPeriods(func(p *period) bool { return p.By == by && p.Shelf == shelf })
	if len(d.periods) < before {
		return
	}
	for _, p := range d.periods {
		if p.By == by {
			d.except(p, shelf)
		}
	}
}

func (d *Detector) except(p *period, shelf string) {
	if p.Shelf == "" && !slices.Contains(p.Except, shelf) {
		p.Except = append(p.Except, shelf)
		d.saveMemo(p.memoKey(), p)
	}
}

func (d *Detector) endPeriods(ends func(*period) bool) {
	for _, p := range d.periods {
		if ends(p) {
			d.dropMemo(p.memoKey())
		}
	}
	d.periods = slices.DeleteFunc(d.periods, ends)
}

// restorePeriod takes the shelf from the memo's key, where format 1 had it.
func (d *Detector) restorePeriod(key string, m Memo) {
	var p period
	if json.Unmarshal(m.Value, &p) != nil {
		d.dropMemo(m.Key)
		return
	}
	if p.By == "" {
		p.Shelf = key
	}
	p.end = d.now + min(max(p.Until.Sub(d.wall), 0), time.Duration(p.ForMS)*time.Millisecond)
	d.periods = append(d.periods, &p)
}

// restockers counts the periods that cover a shelf now.
func (d *Detector) restockers(sh *shelf) (count int) {
	for _, p := range d.periods {
		if d.now < p.end && p.covers(sh) {
			count++
		}
	}
	return count
}

func (d *Detector) restocking(sh *shelf) bool { return d.restockers(sh) > 0 }

// restockings lists the periods that cover a shelf now, the last to end last.
func (d *Detector) restockings(sh *shelf) (all []Restocking) {
	for _, p := range d.periods {
		if d.now < p.end && p.covers(sh) {
			all = append(all, Restocking{By: p.By, Shelf: p.Shelf, Until: d.wallAt(p.end)})
		}
	}
	slices.SortStableFunc(all, func(a, b Restocking) int { return a.Until.Compare(b.Until) })
	return all
}
