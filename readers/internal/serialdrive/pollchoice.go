package serialdrive

import profiles "shelfd/firmware-profiles"

// maxStrikes is in how many passes the preferred poll may fail before the fallback takes its place.
const maxStrikes = 4

// roundOutcome is what one poll brought.
type roundOutcome struct{ tags, refused bool }

// pollChoice finds out whether a reader knows its profile's poll. Old firmware may take
// a longer command for another and report an empty shelf, so only a tag is proof.
// Until one comes, the poll and its fallback take turns.
type pollChoice struct {
	// chosen is nil while that is not known.
	chosen, preferred, fallback []string
	fallbacksTurn               bool
	failedThisPass              bool
	strikes                     int
}

func newPollChoice(commands profiles.Commands) *pollChoice {
	c := &pollChoice{preferred: commands.Poll, fallback: commands.FallbackPoll}
	if len(c.fallback) == 0 {
		c.settle(c.preferred)
	}
	return c
}

func (c *pollChoice) settle(commands []string) { c.chosen = commands }

// onTrial tells whether the next poll is one that the reader may not know.
func (c *pollChoice) onTrial() bool { return c.chosen == nil && !c.fallbacksTurn }

func (c *pollChoice) commands() []string {
	switch {
	case c.chosen != nil:
		return c.chosen
	case c.fallbacksTurn:
		return c.fallback
	}
	return c.preferred
}

// nextPass is called when each antenna has been polled.
func (c *pollChoice) nextPass() {
	if c.failedThisPass {
		c.strikes++
	}
	if c.chosen == nil && c.strikes == maxStrikes {
		c.settle(c.fallback)
	}
	c.failedThisPass = false
	c.fallbacksTurn = !c.fallbacksTurn
}

func (c *pollChoice) note(outcome roundOutcome) {
	switch {
	case c.chosen != nil:
	case c.onTrial() && outcome.tags:
		c.settle(c.preferred)
	case c.onTrial() && outcome.refused, c.fallbacksTurn && outcome.tags:
		c.failedThisPass = true
	}
}
