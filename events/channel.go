package events

// maxChannels is above the 50 of the largest hop table. A reader that shows more has its table started afresh.
const maxChannels = 64

// channelTable numbers the carriers that a reader uses, in the order first seen.
type channelTable struct {
	carriers [maxChannels]float32
	count    uint8
	// current is the last one used.
	current uint8
}

func (t *channelTable) number(r *Read) uint8 {
	carrier := float32(r.FreqMHz)
	if carrier <= 0 {
		carrier = -float32(r.Channel)
	}
	if t.carriers[t.current] == carrier {
		return t.current
	}
	for i := range t.count {
		if t.carriers[i] == carrier {
			t.current = i
			return i
		}
	}
	t.current = t.count % maxChannels
	t.count = t.current + 1
	t.carriers[t.current] = carrier
	return t.current
}

// channelOffsets holds a resting tag's phase on each channel of a hopping reader.
// Phases of two channels are unrelated, but a tag that moves turns them all alike,
// so what is left of each after its own offset can be followed from hop to hop.
type channelOffsets struct {
	of [maxChannels]angle
	// known has a bit for each channel that has an offset.
	known uint64
}

// hop takes the change of phase on entering a channel, and gives the part that the channel's offset does not explain.
// The offset takes up a quarter of that part, since surroundings change, or all of it if the offset is in doubt.
func (c *channelOffsets) hop(channel uint8, change angle, doubtful bool) (step angle, known bool) {
	known = c.known&(1<<channel) != 0
	c.known |= 1 << channel
	step = change - c.of[channel]
	if known && !doubtful {
		c.of[channel] += step / 4
	} else {
		c.of[channel] = change
	}
	return step, known
}
