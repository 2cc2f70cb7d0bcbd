package httpapi

import (
	"strconv"

	"shelfd/internal/fault"
)

// Limit is a page size that is cut down to the route's maximum, where an integer parameter would be refused.
type Limit string

// Within gives the page size, or usual if none was asked for.
func (l Limit) Within(usual, most int) (int, error) {
	if l == "" {
		return usual, nil
	}
	limit, _ := strconv.ParseUint(string(l), 10, 64) // zero if it is no number
	if limit == 0 {
		return 0, fault.New(fault.Invalid, "bad_limit", "limit is %.20q", l).WithFix("give a number from 1 to %d", most)
	}
	return int(min(limit, uint64(most))), nil
}
