package pipeline

import (
	"time"

	"shelfd/events"
)

// ShelfDetection is how well one shelf sees lifts now.
type ShelfDetection struct {
	events.Detection
	Shelf    string
	Antennas []string
	Known    bool
	Testing  bool
}

// Detections describes every shelf, in order of id. Readers get a turn between shelves.
func (p *Pipeline) Detections() (all []ShelfDetection) {
	for _, shelf := range p.publishedShelves() {
		if detection, found := p.detectionOf(shelf); found {
			all = append(all, detection)
		}
	}
	return all
}

func (p *Pipeline) publishedShelves() []events.ShelfState {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.shelves
}

func (p *Pipeline) detectionOf(shelf events.ShelfState) (ShelfDetection, bool) {
	p.mutex.Lock()
	defer p.unlockOrExit()
	detection, found := p.detector.Detection(shelf.ID)
	test, _ := p.detector.Test(shelf.ID)
	return ShelfDetection{
		Detection: detection, Shelf: shelf.ID, Antennas: shelf.Antennas, Known: shelf.Known, Testing: test.Running,
	}, found
}

// StartTest counts a shelf's lifts for a while, and stores none. It reports whether the shelf has any antenna.
func (p *Pipeline) StartTest(shelf string, length time.Duration) (started bool) {
	p.command(func(now events.Moment) { started = p.detector.StartTest(now, shelf, length) })
	return started
}

// EndTest ends a shelf's test, if one is running.
func (p *Pipeline) EndTest(shelf string) {
	p.command(func(now events.Moment) { p.detector.EndTest(now, shelf) })
}

// Test gives the running or latest test of a shelf, if it has had one since the start.
func (p *Pipeline) Test(shelf string) (events.ShelfTest, bool) {
	p.mutex.Lock()
	defer p.unlockOrExit()
	return p.detector.Test(shelf)
}

// StartWave keeps every reader's reads from changing anything for a while, so that a tag can be waved at any.
func (p *Pipeline) StartWave(length time.Duration) {
	p.command(func(now events.Moment) {
		for _, reader := range p.detector.Readers() {
			p.detector.StartWave(now, reader.Name, length)
		}
	})
}

// EndWave ends what StartWave began.
func (p *Pipeline) EndWave() { p.StartWave(0) }
