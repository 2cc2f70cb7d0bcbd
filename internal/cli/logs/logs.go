// Package logs makes the appliance's structured log, which a repeating fault cannot flood.
package logs

import (
	"context"
	"io"
	"log/slog"
	"sync"
	"time"
)

const (
	// Each subject gets burst lines a window. The next line after that says how many were left out.
	burst       = 3
	window      = 10 * time.Minute
	maxSubjects = 1024
)

// New makes a log of key=value lines.
func New(w io.Writer, level slog.Level) *slog.Logger {
	return slog.New(&limiter{
		Handler: slog.NewTextHandler(w, &slog.HandlerOptions{Level: level}),
		tallies: &tallies{of: map[string]*tally{}},
	})
}

type limiter struct {
	slog.Handler
	// scope tells apart the loggers made by With.
	scope string
	*tallies
}

type tallies struct {
	mutex sync.Mutex
	of    map[string]*tally
}

type tally struct {
	began time.Time
	lines int
}

// Handle takes a line's subject to be its message and the part that it names. Causes
// are left out of that, because they hold ports and ids that differ each time.
func (l *limiter) Handle(ctx context.Context, record slog.Record) error {
	subject := l.scope + record.Message
	record.Attrs(func(attr slog.Attr) bool {
		switch attr.Key {
		case "reader", "destination", "source", "query", "group":
			subject += attr.String()
		}
		return true
	})
	allowed, leftOut := l.count(subject, record.Time)
	if !allowed {
		return nil
	}
	if leftOut > 0 {
		record = record.Clone()
		record.AddAttrs(slog.Int("repeats_left_out", leftOut))
	}
	return l.Handler.Handle(ctx, record)
}

func (t *tallies) count(subject string, now time.Time) (allowed bool, leftOut int) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	old := t.of[subject]
	if old != nil && now.Sub(old.began) < window {
		old.lines++
		return old.lines <= burst, 0
	}
	if old != nil {
		leftOut = max(0, old.lines-burst)
	} else if len(t.of) >= maxSubjects {
		clear(t.of)
	}
	t.of[subject] = &tally{began: now, lines: 1}
	return true, leftOut
}

func (l *limiter) WithAttrs(attrs []slog.Attr) slog.Handler {
	return &limiter{l.Handler.WithAttrs(attrs), l.scope + slog.GroupValue(attrs...).String(), l.tallies}
}

func (l *limiter) WithGroup(name string) slog.Handler {
	return &limiter{l.Handler.WithGroup(name), l.scope + name, l.tallies}
}
