package web

import (
	"net/http"
	"time"
)

const (
	// MaxStreams is the most answers that may stay open at once.
	MaxStreams = 200

	// These bound every request. Each route that reads a body sets its own, lower size.
	strangerBodyBytes = 16 << 20
	strangerBodyTime  = 30 * time.Second
	staffBodyBytes    = 1 << 30
	staffBodyTime     = 15 * time.Minute

	// writeTime is how long a client may take to accept one write before it is dropped.
	writeTime = 30 * time.Second
)

// limitRequest bounds the time for which a client may drip its body.
func limitRequest(w http.ResponseWriter, r *http.Request, allowed time.Duration) {
	if r.ContentLength != 0 {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(allowed)) // fails only with no connection
	}
}

func limitBody(w http.ResponseWriter, r *http.Request, caller Caller) error {
	limit := int64(strangerBodyBytes)
	if caller.Role >= RoleStaff || caller.Role == RoleTill {
		limit = staffBodyBytes
		limitRequest(w, r, staffBodyTime)
	}
	if r.ContentLength > limit {
		return &http.MaxBytesError{Limit: limit}
	}
	r.Body = http.MaxBytesReader(w, r.Body, limit)
	return nil
}

// timedWriter drops a client that stops reading. One deadline for the whole
// answer would also end streams and large downloads.
type timedWriter struct {
	http.ResponseWriter
	control *http.ResponseController
}

func newTimedWriter(w http.ResponseWriter) timedWriter {
	return timedWriter{w, http.NewResponseController(w)}
}

func (t timedWriter) arm()    { _ = t.control.SetWriteDeadline(time.Now().Add(writeTime)) }
func (t timedWriter) disarm() { _ = t.control.SetWriteDeadline(time.Time{}) }

func (t timedWriter) Write(p []byte) (int, error) {
	t.arm()
	defer t.disarm()
	return t.ResponseWriter.Write(p)
}

func (t timedWriter) FlushError() error {
	t.arm()
	defer t.disarm()
	return t.control.Flush()
}

func (t timedWriter) Flush() { _ = t.FlushError() }

func (t timedWriter) Unwrap() http.ResponseWriter { return t.ResponseWriter }
