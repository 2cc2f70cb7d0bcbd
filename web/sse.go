package web

import (
	"bufio"
	"net/http"
	"time"
)

// KeepAliveEvery is how often a quiet stream should send something, so that
// proxies keep it open and a vanished client is found.
const KeepAliveEvery = 15 * time.Second

// Stream writes server-sent events.
type Stream struct {
	w       *bufio.Writer
	control *http.ResponseController
}

// NewStream sends the headers at once.
func NewStream(w http.ResponseWriter) *Stream {
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("X-Accel-Buffering", "no")
	s := &Stream{w: bufio.NewWriter(w), control: http.NewResponseController(w)}
	s.write("retry: 1000\n\n")
	_ = s.Flush() // the next Flush reports it too
	return s
}

// Send adds one event, whose name and id may be empty. The data must be one line, as compact JSON is.
func (s *Stream) Send(name, id string, data []byte) {
	if name != "" {
		s.write("event: ", name, "\n")
	}
	if id != "" {
		s.write("id: ", id, "\n")
	}
	s.write("data: ")
	_, _ = s.w.Write(data)
	s.write("\n\n")
}

// KeepAlive adds a comment, which clients ignore.
func (s *Stream) KeepAlive() { s.write(": alive\n\n") }

// Flush sends what was added. An error means that the client has gone or was too slow.
func (s *Stream) Flush() error {
	if err := s.w.Flush(); err != nil {
		return err
	}
	return s.control.Flush()
}

func (s *Stream) write(parts ...string) {
	for _, part := range parts {
		_, _ = s.w.WriteString(part) // the buffer keeps its first error for Flush
	}
}
