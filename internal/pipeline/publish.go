package pipeline

import (
	"time"

	"shelfd/events"
)

// surveyEvery is how often every item is looked at, to find those that are poorly read.
const surveyEvery = 5 * time.Second

// Follower keeps its own picture of the shelves from what the pipeline publishes.
// The pipeline waits for each call, so a follower works in memory only, and never calls back.
type Follower interface {
	// Committed is given the whole stored state, and then, in order, each change that has reached the disk.
	// A tag may occur more than once, and its last state counts. Flush returns only after this has.
	Committed(events.Changes)
	// ShelvesChanged is given what is not stored, such as which shelves can be seen. It may keep the slice.
	// Readers wait meanwhile, so it must not take a lock that is held for long.
	ShelvesChanged([]events.ShelfState)
}

// AddPreview has events shown before their commit. show must not block or keep the slice.
func (p *Pipeline) AddPreview(show func([]events.Event)) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.previews = append(p.previews, show)
}

func (p *Pipeline) publishCommit(changes events.Changes) {
	if p.options.Follower != nil && !changes.Empty() {
		p.options.Follower.Committed(changes)
	}
}

// publishShelves looks at every item. The caller holds the mutex.
func (p *Pipeline) publishShelves() {
	if p.options.Follower == nil {
		return
	}
	p.shelves = p.detector.Shelves()
	p.surveyed = p.lastCall
	p.options.Follower.ShelvesChanged(p.shelves)
}

// publishShelvesIfDue is cheap when nothing is due. The caller holds the mutex.
func (p *Pipeline) publishShelvesIfDue() {
	if p.options.Follower == nil {
		return
	}
	if p.lastCall-p.surveyed >= surveyEvery || p.detector.ShelvesDiffer(p.shelves) {
		p.publishShelves()
	}
}
