package serialproto

// What cut returns in place of a frame's size.
const (
	needMore = 0
	noFrame  = -1
)

// Stream cuts a device's bytes into messages, however they were split. It holds
// back at most one frame's worth of bytes. The messages that it returns last until its next call.
type Stream struct {
	Protocol Protocol
	pending  []byte
	skipped  int
	messages []Message
	scratch  scratch
}

// Skipped counts the bytes that were part of no frame.
func (s *Stream) Skipped() int { return s.skipped }

// Feed returns the messages that data completes.
func (s *Stream) Feed(data []byte) []Message {
	s.reset()
	s.pending = append(s.pending, data...)
	s.scan(false)
	return s.messages
}

// Idle is called when the line has gone quiet. A false start may claim a length
// that hides whole frames behind it, so it is given up if such a frame is there.
// A frame that is only late is kept.
func (s *Stream) Idle() []Message {
	s.reset()
	for at := 1; at < len(s.pending); at++ {
		if s.Protocol.cut(s.pending[at:]) > 0 {
			s.skipped += at
			s.pending = s.pending[at:]
			s.scan(false)
			at = 0
		}
	}
	return s.messages
}

// Drain returns what is left when no more bytes will come.
func (s *Stream) Drain() []Message {
	switch s.Protocol.(type) {
	case *textLine, *nexmosphere:
		if len(s.pending) > 0 {
			s.pending = append(s.pending, '\n')
		}
	}
	s.reset()
	s.scan(true)
	return s.messages
}

func (s *Stream) reset() {
	s.messages = s.messages[:0]
	s.scratch.reads = s.scratch.reads[:0]
}

func (s *Stream) scan(ended bool) {
	rest := s.pending
	for len(rest) > 0 {
		size := s.Protocol.cut(rest)
		if size == needMore && !ended {
			break
		}
		if size <= 0 {
			// No format escapes its start byte, so the next frame may begin anywhere.
			s.skipped++
			rest = rest[1:]
			continue
		}
		s.scratch.first = len(s.scratch.reads)
		switch message := s.Protocol.decode(rest[:size], &s.scratch); {
		case message.noise:
			s.skipped += size
		case len(message.Reads) > 0:
			s.messages = append(s.messages, message)
		}
		rest = rest[size:]
	}
	s.pending = append(s.pending[:0], rest...)
}

// sized is the common end of a cut: it waits for size bytes, then checks them.
func sized(buffer []byte, size int, valid func(frame []byte) bool) int {
	switch {
	case len(buffer) < size:
		return needMore
	case valid(buffer[:size]):
		return size
	}
	return noFrame
}
