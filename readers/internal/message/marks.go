package message

import (
	"github.com/cespare/xxhash/v2"

	profiles "shelfd/firmware-profiles"
)

// firstSetYear tells a clock that was set from one that counts from each boot.
const firstSetYear = 2020

// Mark identifies a record that carries its own time or counter, so that a repeat of it can be known.
type Mark struct {
	// First and End bound the record's reads in the batch.
	First, End int
	Digest     uint64
	// Dated is false for a counter or an unset clock, which may start again.
	Dated bool
}

func stampSlots(settings profiles.Message, paths *paths) (slots []slot) {
	for _, path := range settings.Stamps {
		slots = append(slots, paths.add(path))
	}
	for _, rule := range settings.JSON {
		slots = append(slots, paths.add(rule.Time))
	}
	return slots
}

// mark notes the record just decoded, if it is stamped.
func (d *Decoder) mark(record []byte, first, end int) {
	var stamped, dated bool
	for _, slot := range d.stampSlots {
		if value := d.paths.values[slot]; value.set() && len(value.raw) > 0 {
			at, ok := parseTime(value.raw)
			stamped = true
			if ok && at.Year() >= firstSetYear {
				dated = true
			}
		}
	}
	if stamped && first < end {
		d.Marks = append(d.Marks, Mark{First: first, End: end, Digest: xxhash.Sum64(record), Dated: dated})
	}
}
