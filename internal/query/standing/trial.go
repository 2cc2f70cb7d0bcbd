package standing

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"shelfd/events"
	"shelfd/internal/query/sandbox"
)

// The limits of a trial.
const (
	DefaultTrialEvents = 10_000
	MaxTrialEvents     = 1_000_000

	maxTrialTime   = 20 * time.Second
	maxTrialAlerts = 100
)

// Trial is what a query would have done with past events.
type Trial struct {
	// Events is how many were replayed, and Total how many alerts they made.
	Events int64 `json:"events"`
	Total  int   `json:"total"`
	// Alerts are the last ones, oldest first.
	Alerts []TrialAlert `json:"alerts"`
}

// TrialAlert is a row that would have been emitted, after the event with this Seq.
type TrialAlert struct {
	Time events.Time     `json:"time"`
	Seq  int64           `json:"seq"`
	Row  json.RawMessage `json:"row"`
}

// Try replays the last events of the log through a query, and stores nothing.
// What would stop the query, or refuse it, comes back as a *confined.Fault.
func (e *Engine) Try(ctx context.Context, sql string, last int64) (Trial, error) {
	if last < 1 || last > MaxTrialEvents {
		return Trial{}, sandbox.Wrong("choose another number", "a trial replays from 1 to %d events", MaxTrialEvents)
	}
	p, err := parse(sql)
	if err != nil {
		return Trial{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, maxTrialTime)
	defer cancel()
	trial, err := e.replay(ctx, p, last)
	if err != nil && errors.Is(ctx.Err(), context.DeadlineExceeded) {
		err = &sandbox.Fault{Code: sandbox.CodeTimedOut, Message: "the trial ran out of time", Mend: "replay fewer events"}
	}
	return trial, err
}

func (e *Engine) replay(ctx context.Context, p *plan, last int64) (Trial, error) {
	oldest, err := e.store.Oldest(ctx)
	if err != nil {
		return Trial{}, err
	}
	m, err := openMachine(ctx, e.archive, p)
	if err != nil {
		return Trial{}, err
	}
	defer m.relation.close()
	head := e.store.Head()
	trial := Trial{Events: min(last, head-oldest+1), Alerts: []TrialAlert{}}
	m.emit = func(_ context.Context, rows []string) error {
		trial.add(rows, m.through, m.clock.stamp.Add(m.changedAt-m.clock.at))
		return nil
	}
	err = m.restore(ctx, startingAt(head-trial.Events, p))
	for err == nil && m.through < head {
		err = m.readPage(ctx, head)
	}
	if err != nil {
		return Trial{}, err
	}
	now := e.clock()
	m.clock.goLive(now)
	err = m.advance(ctx, m.clock.of(now))
	return trial, err
}

func (t *Trial) add(rows []string, seq int64, at time.Time) {
	t.Total += len(rows)
	for _, row := range rows {
		t.Alerts = append(t.Alerts, TrialAlert{events.Time{Time: at}, seq, json.RawMessage(row)})
	}
	t.Alerts = t.Alerts[max(0, len(t.Alerts)-maxTrialAlerts):]
}
