package config

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"shelfd/events"
	"shelfd/events/epc"
)

const (
	maxShelfAntennas = 64
	minItemGrams     = 0.1
	maxItemGrams     = 1e6
)

// Detector is the [detector] table.
type Detector struct {
	MissingAfter Duration `toml:"missing_after"`
	VisitGap     Duration `toml:"visit_gap"`
}

func defaultDetector() Detector {
	return Detector{MissingAfter: Duration{events.DefaultMissingAfter}, VisitGap: Duration{events.DefaultVisitGap}}
}

func (d Detector) check() error {
	return cmp.Or(d.MissingAfter.checkWithin("missing_after", time.Second, 30*day), d.VisitGap.checkWithin("visit_gap", 100*time.Millisecond, time.Hour))
}

// ShelfList is the list of shelves.
var ShelfList = List[Shelf]{
	Table: "shelf", Plural: "shelves", keyName: "id", limit: 5000,
	In: func(l *Lists) *[]Shelf { return &l.Shelves },
}

// Shelf is a [[shelf]] entry.
type Shelf struct {
	ID        string   `toml:"id" json:"id"`
	Name      string   `toml:"name,omitempty" json:"name,omitempty"`
	Antennas  []string `toml:"antennas" json:"antennas"`
	ItemGrams float64  `toml:"item_grams,omitempty" json:"item_grams,omitempty"`
	// Product is what a weighed shelf holds: a barcode, a SKU or a product's key.
	Product string `toml:"product,omitempty" json:"product,omitempty"`
	// IgnoreMovement makes a pick-up only of an item that leaves the field.
	IgnoreMovement bool `toml:"ignore_movement,omitempty" json:"ignore_movement,omitempty"`
	// Role is empty for an ordinary shelf.
	Role events.Role `toml:"role,omitempty" json:"role,omitempty"`
}

// Key is the shelf's id.
func (s Shelf) Key() string { return s.ID }

// ProductKey is the key that Product names.
func (s Shelf) ProductKey() events.ProductKey {
	if gtin, err := epc.GTIN(s.Product); err == nil {
		return events.ProductKey(gtin)
	}
	if s.Product == "" || strings.HasPrefix(s.Product, "sku:") || strings.HasPrefix(s.Product, "name:") {
		return events.ProductKey(s.Product)
	}
	return events.SKUKey(s.Product)
}

func (s Shelf) check(earlier Config) error {
	if s.Role != "" && !slices.Contains(events.Roles(), s.Role) {
		return Wrong("role", "%.40q is not a role", s.Role).
			WithFix("choose shelf, display, stockroom, fitting_room, exit or desk")
	}
	if s.ItemGrams != 0 && !(s.ItemGrams >= minItemGrams && s.ItemGrams <= maxItemGrams) {
		return Wrong("item_grams", "%v is not an item's weight", s.ItemGrams).
			WithFix("give grams from %v to %.0f, or leave it out and the shelf learns it", minItemGrams, maxItemGrams)
	}
	return cmp.Or(checkLabel("name", s.Name), checkLabel("product", s.Product), s.checkAntennas(earlier.Shelves))
}

func (s Shelf) checkAntennas(earlier []Shelf) error {
	if len(s.Antennas) > maxShelfAntennas {
		return Wrong("antennas", "a shelf may have %d", maxShelfAntennas).WithFix("split it in two")
	}
	for i, name := range s.Antennas {
		if reader, number, ok := events.ParseAntenna(name); !ok || name != reader+"/"+strconv.Itoa(number) {
			return Wrong("antennas", "%q is not an antenna", name).
				WithFix(`write a reader's name and a port from 1 to 256, such as "r1/1"`)
		}
		if slices.Contains(s.Antennas[:i], name) {
			return Wrong("antennas", "%q is listed twice", name).WithFix("remove one")
		}
		for _, other := range earlier {
			if slices.Contains(other.Antennas, name) {
				return Wrong("antennas", "%q is on the shelf %q already", name, other.ID).
					WithFix("take it off one of them").WithReason("antenna_taken", cmp.Or(other.Name, other.ID))
			}
		}
	}
	return nil
}

// checkShelfReaders catches a misspelt reader in a file. A file with no readers
// may mean those added in the browser, where a shelf can also outlive its reader.
func (c Config) checkShelfReaders() error {
	return ShelfList.Each(c, func(s Shelf) error {
		for _, name := range s.Antennas {
			reader, _, _ := events.ParseAntenna(name)
			if len(c.Readers) > 0 && !slices.ContainsFunc(c.Readers, func(r Reader) bool { return r.Name == reader }) {
				return Wrong("antennas", "the file has no reader %q", reader).
					WithFix("fix the name, or add a [[reader]] with it")
			}
		}
		return nil
	})
}

// ReaderNames lists the readers that shelves name, and then the others.
func (c Config) ReaderNames() (names []string) {
	for _, shelf := range c.Shelves {
		for _, antenna := range shelf.Antennas {
			if reader, _, ok := events.ParseAntenna(antenna); ok && !slices.Contains(names, reader) {
				names = append(names, reader)
			}
		}
	}
	for _, reader := range c.Readers {
		if !slices.Contains(names, reader.Name) {
			names = append(names, reader.Name)
		}
	}
	return names
}

// DetectorSettings is the detector's share of the config. The caller adds Readers and KeyOf.
func (c Config) DetectorSettings() events.Settings {
	settings := events.Settings{MissingAfter: c.Detector.MissingAfter.Duration, VisitGap: c.Detector.VisitGap.Duration}
	for _, s := range c.Shelves {
		settings.Shelves = append(settings.Shelves, events.Shelf{
			ID: s.ID, Antennas: s.Antennas, ItemGrams: s.ItemGrams, Product: s.ProductKey(), IgnoreMovement: s.IgnoreMovement,
			Role: s.Role,
		})
	}
	return settings
}
