package pipeline

import (
	"errors"
	"fmt"
	"time"
)

const (
	// Input counts as slowed once it has waited slowedAfter, in waits less than slowedMemory apart.
	slowedAfter  = 2 * time.Second
	slowedMemory = 10 * time.Second
	// stuckAfter is far longer than any tick or commit takes, on any flash.
	stuckAfter = 45 * time.Second
)

// ErrCannotStore marks the fault of an archive that refuses commits.
var ErrCannotStore = errors.New("events cannot be stored")

// Health is how the pipeline is doing.
type Health struct {
	// Fault is why the last commit failed. It is being retried, and nothing is acknowledged meanwhile.
	Fault error
	// Slowed means that the archive has lately been holding readers back.
	Slowed bool
	// Stuck means that ticks have stopped or a commit does not return.
	Stuck bool
}

// health is the part of the Pipeline, under its lock, behind Health. Times are on the elapsed clock.
type health struct {
	fault                  error
	committing             bool
	commitBegan, lastTick  time.Duration
	slowedFor, slowedUntil time.Duration
}

// Health reports on the pipeline.
func (p *Pipeline) Health() Health {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	now := p.options.Clock().Elapsed
	return Health{
		Fault:  p.fault,
		Slowed: p.slowedFor >= slowedAfter && now-p.slowedUntil < slowedMemory,
		Stuck:  now-p.lastTick > stuckAfter || p.committing && now-p.commitBegan > stuckAfter,
	}
}

// refusal is why a caller who waits for a commit should not.
func (p *Pipeline) refusal() error {
	if p.closed {
		return ErrStopped
	}
	return p.fault
}

// noteSlowed counts one tick in which a reader was waiting.
func (p *Pipeline) noteSlowed(now time.Duration) {
	if now-p.slowedUntil > slowedMemory {
		p.slowedFor = 0
	}
	p.slowedFor += TickEvery
	p.slowedUntil = now
	p.metrics.slowed.Add(TickEvery.Seconds())
}

func (p *Pipeline) noteCommitBegun() {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.committing = true
	p.commitBegan = p.options.Clock().Elapsed
}

func (p *Pipeline) noteCommitEnded(err error) {
	p.mutex.Lock()
	failed := p.fault != nil
	p.committing = false
	p.fault = nil
	if err != nil {
		p.fault = fmt.Errorf("%w: %w", ErrCannotStore, err)
		p.metrics.failures.Inc()
		p.room.Broadcast()
	}
	p.mutex.Unlock()
	if err != nil && !failed {
		p.options.Log.Error("events cannot be stored; retrying, and acknowledging nothing meanwhile", "cause", err)
	} else if err == nil && failed {
		p.options.Log.Info("events are stored again")
	}
}
