package serialproto

import (
	"time"

	profiles "shelfd/firmware-profiles"
)

// tmClock joins a stream's timestamps, which start again at each cycle, into one time.
type tmClock struct {
	cycle time.Duration
	// cyclesEnded counts the keep-alives since the last tag.
	cyclesEnded int
	start, last time.Duration
}

// tmCycle reads the time on, and any time off, from the command that starts the stream.
func tmCycle(start string) time.Duration {
	const searchFlags, timeOn, timeOff = 11, 13, 15
	const hasTimeOff = 0x0400
	var command profiles.Hex
	if command.UnmarshalText([]byte(start)) != nil || len(command) < timeOff+2 {
		return time.Second
	}
	millis := u16(command[timeOn:])
	if u16(command[searchFlags:])&hasTimeOff != 0 {
		millis += u16(command[timeOff:])
	}
	return time.Duration(millis) * time.Millisecond
}

// at is never zero, which would mean no time at all.
func (c *tmClock) at(stamp time.Duration) time.Duration {
	if c.last-stamp > c.cycle/2 {
		c.cyclesEnded = max(c.cyclesEnded, 1) // its keep-alive was lost
	}
	// Firmware whose timestamps run on past a cycle needs no help.
	if stamp <= c.cycle {
		c.start += time.Duration(c.cyclesEnded) * c.cycle
	}
	c.cyclesEnded = 0
	c.last = stamp
	return time.Second + c.start + stamp
}
