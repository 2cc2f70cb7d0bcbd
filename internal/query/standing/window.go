package standing

import "time"

// window is the events that a query takes from one of its windows, oldest first.
type window struct {
	extent
	held []entry
}

type entry struct {
	seq int64
	// number counts every event but alerts, taken or not.
	number int64
	at     time.Duration
}

// expiry is when the oldest event will leave a RANGE window.
func (w *window) expiry() (at time.Duration, due bool) {
	if w.span == 0 || len(w.held) == 0 {
		return 0, false
	}
	return w.held[0].at + w.span, true
}

// displaces reports whether the event with this number pushes the oldest out of a ROWS window.
func (w *window) displaces(number int64) bool {
	return w.rows > 0 && len(w.held) > 0 && number-w.held[0].number >= w.rows
}

// low is a seq that the window's events follow.
func (w *window) low(through int64) int64 {
	if len(w.held) == 0 {
		return through
	}
	return w.held[0].seq - 1
}

type windows []*window

func (ws windows) lows(through int64) []int64 {
	lows := make([]int64, len(ws))
	for i, w := range ws {
		lows[i] = w.low(through)
	}
	return lows
}

func (ws windows) size() (events int) {
	for _, w := range ws {
		events += len(w.held)
	}
	return events
}

// nextExpiry gives the window that loses an event first, or nil.
func (ws windows) nextExpiry() (first *window, at time.Duration) {
	for _, w := range ws {
		if expiry, due := w.expiry(); due && (first == nil || expiry < at) {
			first = w
			at = expiry
		}
	}
	return first, at
}
