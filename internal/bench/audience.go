package bench

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"sync"
	"time"

	"shelfd/events"
)

const (
	browserCount = 20
	maxLineBytes = 16 << 20
)

// startDestination serves a head office on loopback that accepts every batch.
func startDestination() (url string, stop func() error, err error) {
	listener, err := net.Listen("tcp", anyLoopbackPort)
	if err != nil {
		return "", nil, err
	}
	server := &http.Server{Handler: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // the sender notices a broken request
	})}
	go func() { _ = server.Serve(listener) }() // it ends by stop
	return "http://" + listener.Addr().String(), server.Close, nil
}

// browsers follow the appliance: half of them its events, and half the shelves' page.
type browsers struct {
	mutex sync.Mutex
	// delays run from a verdict to a browser, in milliseconds.
	delays []float64
	stop   func()
}

func openBrowsers(ctx context.Context, a *appliance) (*browsers, error) {
	ctx, cancel := context.WithCancel(ctx)
	var open sync.WaitGroup
	b := &browsers{stop: func() { cancel(); open.Wait() }}
	for n := range browserCount {
		path := "/api/v1/events/stream"
		follow := b.timeVerdicts
		if n%2 == 1 {
			path = "/api/v1/floor/stream"
			follow = func(page io.Reader) { _, _ = io.Copy(io.Discard, page) }
		}
		stream, err := a.stream(ctx, path)
		if err != nil {
			b.stop()
			return nil, err
		}
		open.Go(func() {
			defer stream.Close()
			follow(stream)
		})
	}
	return b, nil
}

func (b *browsers) timeVerdicts(stream io.Reader) {
	lines := bufio.NewScanner(stream)
	lines.Buffer(nil, maxLineBytes)
	for lines.Scan() {
		if verdict, ok := verdictTime(lines.Bytes()); ok {
			b.mutex.Lock()
			b.delays = append(b.delays, inMS(time.Since(verdict)))
			b.mutex.Unlock()
		}
	}
}

// verdictTime finds the time of a pick-up or put-back without decoding it, because the
// browsers' processor time is charged to the appliance. The time is cut to a millisecond.
func verdictTime(line []byte) (time.Time, bool) {
	_, rest, _ := bytes.Cut(line, []byte(`"time":"`))
	text, rest, _ := bytes.Cut(rest, []byte(`","kind":"`))
	if !bytes.HasPrefix(rest, []byte(events.PickedUp)) && !bytes.HasPrefix(rest, []byte(events.PutBack)) {
		return time.Time{}, false
	}
	verdict, err := time.Parse(events.TimeLayout, string(text))
	return verdict, err == nil
}

// takeDelays gives the delays since the last call.
func (b *browsers) takeDelays() (delays []float64) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	delays = b.delays
	b.delays = nil
	return delays
}
