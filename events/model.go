package events

import (
	"encoding/json"
	"time"
)

// unconfirmedWait is how long a reader has, after a change of model, to repeat any tag.
const unconfirmedWait = time.Minute

// model is what a reader's items and weights were last taken in as.
type model struct {
	Profile string   `json:"profile"`
	Reports ReadKind `json:"reports"`
}

func (r Reader) model() model { return model{Profile: r.Profile, Reports: r.Reports} }

// saveModel records a reader's model, so that a change is noticed across a restart too.
func (d *Detector) saveModel(dev *device) {
	if dev.known != dev.model() {
		dev.known = dev.model()
		d.saveMemo(modelMemo+dev.Name, dev.known)
	}
}

func (d *Detector) restoreModel(name string, m Memo) {
	dev := d.devices[name]
	if dev == nil || json.Unmarshal(m.Value, &dev.known) != nil {
		d.dropMemo(m.Key)
	}
}

// followModels carries what is known over to the readers that have another profile or way of reporting.
func (d *Detector) followModels() {
	for _, dev := range d.deviceList {
		if dev.known == dev.model() || dev.known == (model{}) {
			continue
		}
		dev.resume(d.now)
		dev.remodelledAt = d.now
		dev.proven = false
		dev.unrepeated = 0
		dev.streamGap = 0
		for _, it := range d.items {
			if it.home.device == dev {
				d.remodelItem(it, dev.Reports)
			}
		}
		if dev.known.Profile != dev.Profile {
			d.remodelScales(dev)
		}
		d.saveModel(dev)
	}
}

func (d *Detector) remodelItem(it *item, reports ReadKind) {
	if it.stage == candidate || reports == ReadTap || reports == ReadWeight {
		// The reader will never again say whether the item is there.
		d.forget(it)
		return
	}
	it.onChange = reports == ReadPresent
	it.setDoubted(it.onChange && it.stage == onShelf)
	it.rhythm = rhythm{}
	it.signals.relearn()
	if it.trip != nil {
		it.trip.inField = false
		it.trip.moved = false
	}
	d.touch(it)
	d.timers.set(it, d.now+recheck)
}

// remodelScales gives a scale a new zero, as another profile may have another, or drops one that weighs no more.
func (d *Detector) remodelScales(dev *device) {
	for _, ant := range dev.antennas {
		if ant == nil || ant.shelf.scale == nil || ant.shelf.scale.platformOf(ant) == nil {
			continue
		}
		if dev.Reports == ReadWeight {
			ant.shelf.scale.retare(ant)
		} else {
			d.dropPlatform(ant)
		}
	}
}

// unconfirmed reports whether an item's reader has repeated no tag since it was given a model that should.
// The model may be the wrong one, so the item's silence says nothing.
func (it *item) unconfirmed() bool {
	dev := it.home.device
	return dev.lastRepeat < dev.remodelledAt
}

// awaitConfirmation forgets an unconfirmed item in the end, since it was never seen to leave.
func (d *Detector) awaitConfirmation(it *item) (wait time.Duration) {
	if d.now-max(it.last, it.home.resumed) < unconfirmedWait {
		return recheck
	}
	d.forget(it)
	return 0
}
