package serialproto

// cursor walks a record's fields, so that its length is checked once, at the end.
type cursor struct {
	rest    []byte
	overrun bool
}

// take returns the next size bytes. Past the end it returns two zeros, enough
// for any number that is read from a field.
func (c *cursor) take(size int) []byte {
	if size > len(c.rest) {
		c.rest = nil
		c.overrun = true
		return []byte{0, 0}
	}
	field := c.rest[:size]
	c.rest = c.rest[size:]
	return field
}
