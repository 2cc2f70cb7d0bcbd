package events

import "time"

const (
	// flappingDrops is how many drops of a connection, each within steadyAfter of the last, make a reader flap.
	flappingDrops = 5
	steadyAfter   = 30 * time.Second

	flappingReason = "its connection keeps dropping"
)

// flapping reports whether the reader's connection keeps dropping. What it reads still counts,
// but it is shown as down and its shelves as unknown, and its returns make no events.
func (dev *device) flapping() bool { return dev.drops >= flappingDrops }

// dropConnection is lose for a loss that the connection itself reports.
func (d *Detector) dropConnection(dev *device, reason string) {
	if dev.state == StateUp {
		dev.drops++
		dev.lastDrop = d.now
	}
	if dev.flapping() {
		reason = flappingReason
	}
	d.lose(dev, reason)
}

// forgetDrops ends the flapping of a reader that has stayed up, or stayed down.
func (d *Detector) forgetDrops(dev *device) {
	if dev.drops == 0 || d.now-dev.lastDrop < steadyAfter {
		return
	}
	dev.drops = 0
	if dev.state == StateUp {
		d.setState(dev, StateUp, "")
	}
}
