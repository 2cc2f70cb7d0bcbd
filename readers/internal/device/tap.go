package device

import (
	"slices"
	"time"

	"shelfd/events"
)

// Traffic is either bytes from a device or the reads made of them. Its slices are only borrowed.
type Traffic struct {
	Time  time.Time
	Topic string
	Bytes []byte
	Reads []events.Read
}

type tap struct{ see func(Traffic) }

// Tap shows see all of the reader's traffic until stop is called. It runs on
// the reader's goroutines, so it must be quick, and a call under way may outlast stop.
func (s *Session) Tap(see func(Traffic)) (stop func()) {
	added := &tap{see}
	s.editTaps(func(taps []*tap) []*tap { return append(taps, added) })
	return func() {
		s.editTaps(func(taps []*tap) []*tap { return slices.DeleteFunc(taps, func(t *tap) bool { return t == added }) })
	}
}

// Received shows the taps bytes as they came from the device. Transports call it before decoding.
func (s *Session) Received(topic string, data []byte) {
	if taps := s.taps.Load(); taps != nil {
		show(*taps, Traffic{Time: time.Now(), Topic: topic, Bytes: data})
	}
}

func (s *Session) editTaps(edit func([]*tap) []*tap) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var taps []*tap
	if old := s.taps.Load(); old != nil {
		taps = slices.Clone(*old)
	}
	taps = edit(taps)
	if len(taps) == 0 {
		s.taps.Store(nil)
		return
	}
	s.taps.Store(&taps)
}

func show(taps []*tap, traffic Traffic) {
	for _, tap := range taps {
		tap.see(traffic)
	}
}
