package bench

import (
	"context"
	"sync"

	"shelfd/events"
	"shelfd/store"
)

// mode is one of the paper's ways to archive.
type mode string

const (
	// modeNA stores nothing.
	modeNA mode = "NA"
	// modeSSS holds the input for one commit a row.
	modeSSS mode = "SSS"
	// modeASS shows a row at once, and commits each alone from a buffer with no bound.
	modeASS mode = "ASS"
	// modeABS is the appliance's async mode, and modeASBS its durable one.
	modeABS  mode = "ABS"
	modeASBS mode = "ASBS"
)

// modes starts with the one that the others are set against.
func modes() []mode { return []mode{modeNA, modeSSS, modeASS, modeABS, modeASBS} }

func (m mode) pipelineStores() bool { return m != modeNA && m != modeASS }

func storeNothing(context.Context, func(*store.Tx) error) error { return nil }

// rowWriter is the background of ASS.
type rowWriter struct {
	mutex  sync.Mutex
	buffer []events.Event
	added  chan struct{}
}

func newRowWriter() *rowWriter { return &rowWriter{added: make(chan struct{}, 1)} }

func (w *rowWriter) add(batch []events.Event) {
	w.mutex.Lock()
	w.buffer = append(w.buffer, batch...)
	w.mutex.Unlock()
	select {
	case w.added <- struct{}{}:
	default:
	}
}

func (w *rowWriter) take() (rows []events.Event) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	rows = w.buffer
	w.buffer = nil
	return rows
}

// run abandons what is still in the buffer when ctx ends.
func (w *rowWriter) run(ctx context.Context, archive *store.Store) error {
	for {
		select {
		case <-w.added:
		case <-ctx.Done():
			return nil
		}
		rows := w.take()
		for i := range rows {
			err := archive.Write(ctx, func(tx *store.Tx) error { return tx.Append(rows[i : i+1]) })
			if ctx.Err() != nil {
				return nil
			} else if err != nil {
				return err
			}
		}
	}
}
