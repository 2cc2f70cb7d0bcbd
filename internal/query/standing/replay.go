package standing

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"shelfd/events"
	"shelfd/internal/query/sandbox"
)

const (
	defaultReplayEvents = 10_000
	maxReplayEvents     = 1_000_000
	maxReplayTime       = 20 * time.Second
	maxReplayAlerts     = 100
)

// Replay is what a query would have done with past events.
type Replay struct {
	// Events is how many were replayed, and Total how many alerts they made.
	Events int64 `json:"events"`
	Total  int   `json:"total"`
	// Alerts are the last ones, oldest first.
	Alerts     []ReplayAlert `json:"alerts"`
	Evaluation Evaluation    `json:"evaluation" enum:"incremental,full"`
	OnReads    bool          `json:"on_reads,omitempty" doc:"The query watches reads, which are not stored, so it was only checked"`
}

// ReplayAlert is a row that would have been emitted, after the event with this Seq.
type ReplayAlert struct {
	Time events.Time     `json:"time"`
	Seq  int64           `json:"seq"`
	Row  json.RawMessage `json:"row"`
}

// Try replays the last events of the log through a query, and stores nothing.
// What would stop the query, or refuse it, comes back as a sandbox.Fault.
func (e *Engine) Try(ctx context.Context, sql string, last int64) (Replay, error) {
	if last < 1 || last > maxReplayEvents {
		return Replay{}, sandbox.Wrong("a trial replays from 1 to %d events", maxReplayEvents).
			WithFix("choose another number")
	}
	p, err := parse(sql)
	if err != nil {
		return Replay{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, maxReplayTime)
	defer cancel()
	result, err := e.replay(ctx, p, last)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = sandbox.Fault(sandbox.CodeTimedOut, "the trial ran out of time").WithFix("replay fewer events")
	}
	return result, err
}

func (e *Engine) replay(ctx context.Context, p *plan, last int64) (Replay, error) {
	oldest, err := e.store.Oldest(ctx)
	if err != nil {
		return Replay{}, err
	}
	m, err := openMachine(ctx, e.archive, p, e.inputOf(p, nil))
	if err != nil {
		return Replay{}, err
	}
	defer m.relation.close()
	result := Replay{Alerts: []ReplayAlert{}, Evaluation: m.evaluation, OnReads: p.onReads}
	if p.onReads {
		return result, nil
	}
	head := e.store.Head()
	result.Events = min(last, head-oldest+1)
	m.emit = func(_ context.Context, rows []string) error {
		result.add(rows, m.through, m.clock.stamp.Add(m.changedAt-m.clock.at))
		return nil
	}
	err = m.restore(ctx, startingAt(head-result.Events, p))
	for err == nil && m.through < head {
		err = m.readPage(ctx, head)
	}
	if err != nil {
		return Replay{}, err
	}
	now := e.clock()
	m.clock.goLive(now)
	err = m.advance(ctx, m.clock.of(now))
	return result, err
}

func (r *Replay) add(rows []string, seq int64, at time.Time) {
	r.Total += len(rows)
	for _, row := range rows {
		r.Alerts = append(r.Alerts, ReplayAlert{events.Time{Time: at}, seq, json.RawMessage(row)})
	}
	r.Alerts = r.Alerts[max(0, len(r.Alerts)-maxReplayAlerts):]
}
