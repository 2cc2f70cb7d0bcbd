package standing

import (
	"slices"
	"time"

	"shelfd/internal/query/sandbox"
)

const (
	// maxRowsAtOnce keeps a query's commit short, since pick-ups wait for the same writer.
	maxRowsAtOnce = 5000
	maxRowBytes   = 64 << 10

	// Each alert spends one credit. A query that has none left is flooding the log.
	maxCredit       = 20_000
	creditPerChange = 10
	creditPerSecond = 10

	codeFlood = "too_many_alerts"
)

// output keeps a query from flooding the log.
type output struct {
	// onReads marks a query whose changes earn nothing, since reads come by the thousand.
	onReads    bool
	credit     float64
	creditedAt time.Duration
}

// allow takes the rows of an evaluation of so many changes.
func (o *output) allow(rows []string, changes int, at time.Duration) error {
	earned := creditPerSecond * (at - o.creditedAt).Seconds()
	if !o.onReads {
		earned += creditPerChange * float64(changes)
	}
	o.credit = min(o.credit+earned, maxCredit) - float64(len(rows))
	o.creditedAt = at
	switch {
	case len(rows) > maxRowsAtOnce:
		return flood("the query made more than %d alerts at once", maxRowsAtOnce)
	case o.credit < 0 && o.onReads:
		return flood("the query keeps making more than %d alerts a second", creditPerSecond)
	case o.credit < 0:
		return flood("the query keeps making more than %d alerts an event", creditPerChange)
	case slices.ContainsFunc(rows, func(row string) bool { return len(row) > maxRowBytes }):
		return sandbox.TooLarge("a row is larger than %d KiB", maxRowBytes>>10)
	}
	return nil
}

func flood(format string, limit int) error {
	return sandbox.Fault(codeFlood, format, limit).WithFix("narrow or group the query, and prefer ISTREAM to RSTREAM")
}

// without is the difference of two bags: a row that is in rows three times and in others once is left twice.
func without(rows, others []string) (left []string) {
	if len(rows) == 0 || len(others) == 0 {
		return rows
	}
	counts := make(map[string]int, len(others))
	for _, row := range others {
		counts[row]++
	}
	for _, row := range rows {
		counts[row]--
		if counts[row] < 0 {
			left = append(left, row)
		}
	}
	return left
}
