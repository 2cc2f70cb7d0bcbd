package wait

import "sync"

// Signal wakes all who wait for it, each time that it is fired. The zero value is ready for use.
type Signal struct {
	mutex sync.Mutex
	fired chan struct{}
}

// Next is closed at the next Fire. Take it before looking at what it announces, so as to miss nothing.
func (s *Signal) Next() <-chan struct{} {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.fired == nil {
		s.fired = make(chan struct{})
	}
	return s.fired
}

// Fire never blocks.
func (s *Signal) Fire() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.fired != nil {
		close(s.fired)
		s.fired = nil
	}
}
