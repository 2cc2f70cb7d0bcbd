package demo

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/demo/shop"
)

const (
	historyDays = 14
	// lastScenesTake is the time kept, before the demo starts, for leaving staff something to do.
	lastScenesTake = 45 * time.Minute
	openingHour    = 9
	// stirFor is how long after a change the detector may still have something to say of it.
	stirFor = 8 * time.Second
)

// footfall is the usual number of visits in an hour of the week.
func footfall(at time.Time) float64 {
	hourly := []float64{2, 3, 4, 7, 7, 4, 4, 6, 9, 8, 5, 2}
	daily := []float64{time.Sunday: 1.25, 0.75, 0.8, 0.9, 0.95, 1.15, 1.6}
	if hour := at.Hour() - openingHour; hour >= 0 && hour < len(hourly) {
		return hourly[hour] * daily[at.Weekday()]
	}
	return 0
}

// past is the stage of the history. A real detector watches it on a fast clock, so every story is one that it could tell.
type past struct {
	shop     *shop.Shop
	detector *events.Detector
	now      events.Moment
	stirred  time.Duration
	receipts int

	log    []events.Event
	items  map[string]events.Item
	scales map[string]events.Scale
	// ranges is the products that each shelf's last kept count found.
	ranges map[string][]events.ProductKey
}

// playHistory plays the two weeks up to end, and leaves the shop as they left it.
func playHistory(s *shop.Shop, c config.Config, end time.Time) events.Changes {
	first := end.AddDate(0, 0, -historyDays)
	p := newPast(s, c, time.Date(first.Year(), first.Month(), first.Day(), openingHour-1, 0, 0, 0, first.Location()))
	people := shop.People{Shop: s, Stage: p, Dice: rand.New(rand.NewPCG(14, 1))}
	tendAll := func() {
		for _, shelf := range s.Shelves {
			people.Tend(shelf)
		}
	}
	for stop := end.Add(-lastScenesTake); p.now.Wall.Before(stop); {
		hour := p.now.Wall
		if hour.Hour() == openingHour-1 {
			tendAll()
		}
		visits := int(footfall(hour) * (0.7 + 0.6*people.Dice.Float64()))
		for i := 0; i < visits && p.now.Wall.Before(stop); i++ {
			people.Browse()
			gap := time.Duration((0.3+people.Dice.Float64())*float64(time.Hour)) / time.Duration(visits+1)
			p.Wait(min(gap, stop.Sub(p.now.Wall)))
		}
		p.Wait(min(hour.Add(time.Hour).Sub(p.now.Wall), stop.Sub(p.now.Wall)))
	}
	tendAll()
	p.leaveWork(people)
	s.WriteOff()
	return p.changes(end)
}

func newPast(s *shop.Shop, c config.Config, start time.Time) *past {
	p := &past{
		shop: s, now: events.Moment{Wall: start},
		items: map[string]events.Item{}, scales: map[string]events.Scale{}, ranges: map[string][]events.ProductKey{},
	}
	settings := c.DetectorSettings()
	settings.KeyOf = keyOfTag
	for _, reader := range c.Readers {
		settings.Readers = append(settings.Readers, events.Reader{Name: reader.Name, Life: events.LifeWill})
	}
	p.detector = events.NewDetector(p.now, settings, events.State{})
	for _, shelf := range s.Shelves {
		p.detector.Observe(p.now, shelf.Reader, []events.Read{{Kind: events.ReadAlive}})
		if shelf.Weighed() {
			p.Moved(shop.Item{}, shelf, false)
		}
	}
	p.Wait(stirFor)
	return p
}

// leaveWork gives the to-do list a task of each kind.
func (p *past) leaveWork(people shop.People) {
	phones := p.shop.Shelves[0]
	cases := p.shop.Shelves[1]
	audio := p.shop.Shelves[2]
	watches := p.shop.Shelves[3]
	cables := p.shop.Shelves[6]
	people.SellDown(cases.Products[3], 0)
	people.SellDown(audio.Products[0], 2)
	people.SellDown(cables.Products[0], 1)
	people.Abandon(watches.Products[2], nil)
	people.Steal(audio.Products[1])
	p.Wait(missingAfter + stirFor)
	for _, product := range []*shop.Product{cases.Products[0], cables.Products[1], phones.Products[3]} {
		people.Abandon(product, watches)
	}
	p.Wait(stirFor)
	p.log = append(p.log, events.Event{
		Time: events.Time{Time: p.now.Wall}, Kind: events.Alert, Query: untidyShelf,
		Shelf: watches.ID, Row: json.RawMessage(fmt.Sprintf(`{"shelf":%q}`, watches.ID)),
	})
	p.Wait(time.Minute)
}

func (p *past) Wait(length time.Duration) bool {
	for until := p.now.Elapsed + length; p.now.Elapsed < until; {
		step := 10 * time.Minute
		if quiet := p.now.Elapsed - p.stirred; quiet < stirFor {
			step = time.Second
		} else if quiet < 2*missingAfter {
			step = 10 * time.Second
		}
		step = min(step, until-p.now.Elapsed)
		p.now = events.Moment{Elapsed: p.now.Elapsed + step, Wall: p.now.Wall.Add(step)}
		p.detector.Advance(p.now)
		p.collect()
	}
	return true
}

func (p *past) Moved(item shop.Item, shelf *shop.Shelf, present bool) {
	read := events.Read{Kind: events.ReadAbsent, Tag: item.Tag, Antenna: shelf.Antenna}
	if shelf.Weighed() {
		read = events.Read{
			Kind: events.ReadWeight, Antenna: shelf.Antenna, Grams: p.shop.Grams(shelf),
			Stable: true, HasStable: true, Sparse: true,
		}
	} else if present {
		read.Kind = events.ReadPresent
	}
	p.detector.Observe(p.now, shelf.Reader, []events.Read{read})
	p.stirred = p.now.Elapsed
}

func (p *past) Sell(item shop.Item) {
	p.receipts++
	line := events.SaleLine{Tag: tagAtTill(item), Products: []events.ProductKey{item.Product.Key()}, Quantity: 1}
	p.detector.Sell(p.now, events.Sale{ID: fmt.Sprintf("simulated-%d", p.receipts), Lines: []events.SaleLine{line}})
	p.stirred = p.now.Elapsed
}

func (p *past) Restock(shelf *shop.Shelf, length time.Duration) {
	p.detector.SetRestocking(p.now, shelf.ID, length)
}

func (p *past) collect() {
	changes := p.detector.Drain()
	for _, event := range changes.Events {
		if event.Kind != events.StockCount || p.rangeChanged(event) {
			p.log = append(p.log, event)
		}
	}
	for _, item := range changes.Items {
		p.items[item.Tag] = item
	}
	for _, scale := range changes.Scales {
		p.scales[scale.Shelf] = scale
	}
}

// rangeChanged picks the counts that reports need. The rest would treble the history's size, and slow the start.
func (p *past) rangeChanged(count events.Event) bool {
	var found []events.ProductKey
	for _, line := range count.Counts {
		found = append(found, line.Product.Key)
	}
	before := p.ranges[count.Shelf]
	p.ranges[count.Shelf] = found
	return !slices.Equal(before, found)
}

func (p *past) changes(end time.Time) events.Changes {
	changes := events.Changes{Events: p.log}
	for _, item := range p.items {
		if item.State != events.ItemMissing {
			item.Detail = nil // the live readers repeat their tags, which the past's did not
		} else if end.Sub(item.Since) >= 24*time.Hour {
			continue // staff have written off the older losses
		}
		changes.Items = append(changes.Items, item)
	}
	for _, scale := range p.scales {
		changes.Scales = append(changes.Scales, scale)
	}
	return changes
}
