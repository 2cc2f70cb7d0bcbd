package web

import (
	"context"
	"encoding/json"
	"slices"
	"sync"

	"shelfd/events"
	"shelfd/store"
)

const (
	feedPage = 256
	// recentBytes is how much of the log's end is kept for the streams to share.
	recentBytes = 256 << 10
	// previewBacklog is how many batches of previews wait for one stream. It misses any more, and gets them once stored.
	previewBacklog = 16
	maxPreviews    = 256
)

// feed reads each new event once, however many streams follow the log.
type feed struct {
	store *store.Store

	reading sync.Mutex
	// recent is a run of the log with no gaps. Its records are never changed, so streams may hold them.
	recent []store.Record

	watching sync.Mutex
	watchers []chan []store.Record
}

// after gives the next records that follow seq. There must be some.
func (f *feed) after(ctx context.Context, seq int64) ([]store.Record, error) {
	f.reading.Lock()
	if len(f.recent) > 0 && seq+1 < f.recent[0].Seq {
		f.reading.Unlock() // a stream that is far behind must not hold up the others
		return f.store.After(ctx, seq, feedPage)
	}
	defer f.reading.Unlock()
	if len(f.recent) > 0 && seq < f.recent[len(f.recent)-1].Seq {
		return f.recent[seq+1-f.recent[0].Seq:], nil
	}
	records, err := f.store.After(ctx, seq, feedPage)
	if len(records) > 0 && records[len(records)-1].Seq == seq+int64(len(records)) {
		f.remember(records)
	}
	return records, err
}

func (f *feed) remember(records []store.Record) {
	keep := len(f.recent)
	if keep > 0 && f.recent[keep-1].Seq+1 == records[0].Seq {
		for size := 0; keep > 0 && size < recentBytes; keep-- {
			size += len(f.recent[keep-1].Body)
		}
	}
	f.recent = append(f.recent[keep:], records...)
}

// watch delivers previews until stop is called.
func (f *feed) watch() (previews <-chan []store.Record, stop func()) {
	watcher := make(chan []store.Record, previewBacklog)
	f.watching.Lock()
	defer f.watching.Unlock()
	f.watchers = append(f.watchers, watcher)
	return watcher, func() {
		f.watching.Lock()
		defer f.watching.Unlock()
		f.watchers = slices.DeleteFunc(f.watchers, func(other chan []store.Record) bool { return other == watcher })
	}
}

// Preview shows screens events that are not yet stored. It never blocks, and does not keep the slice.
func (s *Server) Preview(batch []events.Event) {
	f := &s.feed
	f.watching.Lock()
	defer f.watching.Unlock()
	if len(f.watchers) == 0 {
		return
	}
	var records []store.Record
	for _, event := range batch[:min(len(batch), maxPreviews)] {
		event.ID = ""
		event.Seq = 0
		event.Site = f.store.Site()
		if body, err := json.Marshal(event); err == nil { // the archive reports one that fails
			records = append(records, store.Record{Kind: event.Kind, Shelf: event.Shelf, Body: body})
		}
	}
	for _, watcher := range f.watchers {
		select {
		case watcher <- records:
		default:
		}
	}
}
