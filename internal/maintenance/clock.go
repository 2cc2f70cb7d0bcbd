package maintenance

import "time"

// earliestDate precedes every release, so an earlier clock has never been set.
var earliestDate = time.Date(2026, time.January, 1, 0, 0, 0, 0, time.UTC)

// Clock is the box's time of day, and how far to trust it.
type Clock struct {
	Time time.Time `json:"time"`
	// Synchronized means that the system keeps the clock right from the network.
	Synchronized bool `json:"synchronized"`
	// Plausible is false for a date that cannot be today.
	Plausible bool `json:"plausible"`
}

// ReadClock looks at the box's clock.
func ReadClock() Clock {
	now := time.Now()
	return Clock{Time: now, Synchronized: clockSynchronized(), Plausible: now.After(earliestDate)}
}
