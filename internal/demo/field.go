package demo

import (
	"hash/crc32"
	"math"
	"math/rand/v2"
	"time"

	"shelfd/internal/demo/shop"
	"shelfd/readers/sim"
)

const (
	// carrierKHz is the one European channel that the readers stay on.
	carrierKHz = 865_700
	// wavelength is in metres.
	wavelength = 299_792.458 / carrierKHz
	// lossPerMetre, in dB, is how fast a lifted item's signal falls.
	lossPerMetre = 12
)

// inventory is one round of a reader. The first shelf's field reaches the phones that people hold there.
func inventory(s *shop.Shop, reader string) (tags []sim.SerialTag) {
	for _, shelf := range s.Places() {
		if shelf.Reader != reader {
			continue
		}
		for _, item := range s.On(shelf) {
			tags = appendRead(tags, shelf, item, 0)
		}
		if shelf == s.Shelves[0] {
			for _, held := range s.HeldAt(shelf) {
				tags = appendRead(tags, shelf, held.Item, reach(time.Since(held.Since)))
			}
		}
	}
	return tags
}

// reach is how many metres a hand has taken an item from its place. It lifts for about a second, and is never still.
func reach(held time.Duration) float64 {
	t := held.Seconds()
	sway := 0.05*math.Sin(2.3*t) + 0.02*math.Sin(5.9*t)
	return (0.4 + sway) * (1 - math.Exp(-t*t))
}

// appendRead gives each tag a signal of its own, which wavers. The weaker are missed more often.
func appendRead(tags []sim.SerialTag, shelf *shop.Shelf, item shop.Item, lifted float64) []sim.SerialTag {
	weakness := float64(crc32.ChecksumIEEE([]byte(item.Tag+shelf.ID))) / math.MaxUint32
	if rand.Float64() < 0.03+0.15*weakness {
		return tags
	}
	dbm := -46 - 18*weakness - lossPerMetre*lifted + 1.2*rand.NormFloat64()
	metres := 0.3 + weakness + lifted
	phase := 4*math.Pi*metres/wavelength + 0.04*rand.NormFloat64()
	return append(tags, sim.SerialTag{
		ID:      item.Tag,
		Antenna: shelf.Antenna,
		RSSI:    math.Round(2*dbm) / 2,
		Phase:   math.Mod(phase, 2*math.Pi),
	})
}
