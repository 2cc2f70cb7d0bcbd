package events

import (
	"maps"
	"slices"
	"strings"
	"time"
)

// guestTime is how long after it was last read in a trial a new tag makes no stock,
// since the installer still has it in hand. Each such read renews it for all of them.
const guestTime = 30 * time.Second

// Wave is the latest tag that was waved at one antenna.
type Wave struct {
	Antenna, Shelf, Tag string
	Time                time.Time
	// RSSI is the strongest signal of that tag there, in dBm, if HasRSSI.
	RSSI    float64
	HasRSSI bool
}

// StartWave lets an installer find a reader's antennas by waving a tag at them, and reports whether there is
// such a reader. For length, or ten minutes at most, all shelves of the reader change nothing, as in a test.
func (d *Detector) StartWave(now Moment, reader string, length time.Duration) bool {
	d.setClock(now)
	dev := d.devices[reader]
	if dev == nil {
		return false
	}
	dev.waveUntil = d.now + min(length, maxTrialTime)
	for _, ant := range dev.antennas {
		if ant != nil {
			ant.wave = Wave{}
			d.syncTrial(ant.shelf)
		}
	}
	return true
}

// EndWave ends what StartWave began.
func (d *Detector) EndWave(now Moment, reader string) { d.StartWave(now, reader, 0) }

// Waves lists the reader's antennas that have heard a tag which is new, or in a hand,
// the latest first. It also reports whether the wave is still running.
func (d *Detector) Waves(reader string) (waves []Wave, running bool) {
	dev := d.devices[reader]
	if dev == nil || d.now >= dev.waveUntil {
		return nil, false
	}
	for _, ant := range dev.antennas {
		if ant != nil && ant.wave.Tag != "" {
			wave := ant.wave
			wave.Shelf = ant.shelf.ID
			waves = append(waves, wave)
		}
	}
	slices.SortStableFunc(waves, func(a, b Wave) int { return b.Time.Compare(a.Time) })
	return waves, true
}

func (d *Detector) noteWave(ant *antenna, r *Read) {
	if d.now >= ant.device.waveUntil || r.Kind == ReadAbsent || d.rests(r.Tag) {
		return
	}
	w := &ant.wave
	if w.Tag != r.Tag {
		*w = Wave{Antenna: ant.name, Tag: strings.Clone(r.Tag)}
	}
	w.Time = d.wall
	if r.HasRSSI && (!w.HasRSSI || r.RSSI > w.RSSI) {
		w.RSSI = r.RSSI
		w.HasRSSI = true
	}
}

// rests reports whether a tag is stock that lies on its shelf, as far as any trial there knows.
func (d *Detector) rests(tag string) bool {
	it := d.items[tag]
	if it == nil || it.stage != onShelf {
		return false
	}
	if t := it.shelf.trial; t != nil {
		it = t.detector.items[tag]
	}
	return it != nil && it.stage == onShelf
}

// guests are the tags that were new in a trial. They are no stock, on any shelf, until a while after it.
type guests struct {
	// at holds the antenna at which an on-change reader says that each is, or nil.
	at    map[string]*antenna
	until time.Duration
}

func (d *Detector) admitGuest(tag string) {
	g := &d.guests
	g.until = d.now + guestTime
	if !g.has(tag) && len(g.at) < maxCandidates {
		g.at[strings.Clone(tag)] = nil
	}
}

func (g *guests) has(tag string) bool {
	_, ok := g.at[tag]
	return ok
}

// take notes a read of a guest, and reports whether it was one.
func (g *guests) take(ant *antenna, r *Read) bool {
	if len(g.at) == 0 || !g.has(r.Tag) {
		return false
	}
	if r.Kind == ReadPresent {
		g.at[strings.Clone(r.Tag)] = ant
	} else if r.Kind == ReadAbsent && g.at[r.Tag] == ant {
		g.at[strings.Clone(r.Tag)] = nil
	}
	return true
}

// dismissGuests makes stock of those that have stayed.
func (d *Detector) dismissGuests() {
	if len(d.guests.at) == 0 || d.now < d.guests.until {
		return
	}
	at := d.guests.at
	d.guests.at = map[string]*antenna{}
	for _, tag := range slices.Sorted(maps.Keys(at)) {
		if ant := at[tag]; ant != nil && !ant.device.removed {
			d.observeShelf(ant, &Read{Kind: ReadPresent, Tag: tag})
		}
	}
}
