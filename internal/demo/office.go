package demo

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"shelfd/internal/config"
)

// office is a head office that takes events over HTTP, and keeps none.
type office struct {
	url    config.URL
	server *http.Server
	cut    atomic.Bool
}

func openOffice() (*office, error) {
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return nil, fmt.Errorf("start the simulated head office: %w", err)
	}
	o := &office{url: config.URL("http://" + listener.Addr().String() + "/events")}
	o.server = &http.Server{Handler: o, ReadHeaderTimeout: 10 * time.Second}
	go func() { _ = o.server.Serve(listener) }() // ends at close
	return o, nil
}

func (o *office) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if o.cut.Load() {
		panic(http.ErrAbortHandler) // hangs up with no answer, as a broken connection does
	}
	_, _ = io.Copy(io.Discard, r.Body)
	w.WriteHeader(http.StatusNoContent)
}

func (o *office) close() { _ = o.server.Close() }
