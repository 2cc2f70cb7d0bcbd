package device

import (
	"slices"
	"time"
)

const (
	// A thing that happens repeatedTimes, each within repeatedWithin of the last, is worth a warning.
	repeatedTimes  = 3
	repeatedWithin = 2 * time.Minute
)

// warning is a Fault that does not stop the reader.
type warning struct {
	Fault
	// until is zero for a warning that stays until it is cleared.
	until time.Time
	// needed is how many more times its cause must happen before it is shown.
	needed int
}

func (w warning) expired(now time.Time) bool { return !w.until.IsZero() && now.After(w.until) }

// warnings holds at most one warning of each code.
type warnings []warning

func (w *warnings) set(added warning) {
	w.remove(added.Code)
	*w = append(*w, added)
}

func (w *warnings) remove(code string) {
	*w = slices.DeleteFunc(*w, func(old warning) bool { return old.Code == code })
}

func (w *warnings) repeat(now time.Time, fault Fault) {
	needed := repeatedTimes
	for _, old := range *w {
		if old.Code == fault.Code && !old.expired(now) {
			needed = old.needed
		}
	}
	w.set(warning{Fault: fault, until: now.Add(repeatedWithin), needed: max(needed-1, 0)})
}

func (w *warnings) shown(now time.Time) []Fault {
	faults := []Fault{}
	for _, one := range *w {
		if one.needed == 0 && !one.expired(now) {
			faults = append(faults, one.Fault)
		}
	}
	return faults
}

// Warn shows a warning until ClearWarning, replacing one with the same code.
func (s *Session) Warn(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warnings.set(warning{Fault: fault})
}

// WarnIfRepeated notes a thing that is harmless once. The warning shows while it keeps happening.
func (s *Session) WarnIfRepeated(fault Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warnings.repeat(time.Now(), fault)
}

// ClearWarning withdraws the warning with this code, if there is one.
func (s *Session) ClearWarning(code string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.warnings.remove(code)
}
