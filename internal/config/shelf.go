package config

import "time"

// Detector is the [detector] table.
type Detector struct {
	MissingAfter Duration `toml:"missing_after"`
	VisitGap     Duration `toml:"visit_gap"`
}

func defaultDetector() Detector {
	return Detector{MissingAfter: Duration{10 * time.Minute}, VisitGap: Duration{30 * time.Second}}
}

func (d Detector) check() error {
	return first(d.MissingAfter.checkWithin("missing_after", time.Second, 30*day), d.VisitGap.checkWithin("visit_gap", 100*time.Millisecond, time.Hour))
}

// Shelf is a [[shelf]] entry.
type Shelf struct {
	ID        string   `toml:"id" json:"id"`
	Name      string   `toml:"name,omitempty" json:"name,omitempty"`
	Antennas  []string `toml:"antennas" json:"antennas"`
	ItemGrams float64  `toml:"item_grams,omitempty" json:"item_grams,omitempty"`
	// Product is the key of what a weighed shelf holds.
	Product string `toml:"product,omitempty" json:"product,omitempty"`
}

// Key is the shelf's id.
func (s Shelf) Key() string { return s.ID }

func (s Shelf) check(Config) error { return checkLabel("name", s.Name) }
