package devices

import (
	"context"
	"slices"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/readers"
)

// tryFor is long enough for a serial driver to find a module silent.
const tryFor = 6 * time.Second

// Try opens each reader's link for a moment, in place of Run, and tells how each fared.
// It records nothing and acknowledges nothing, so brokers keep what they hold for us.
func (s *Service) Try(ctx context.Context) []readers.Status {
	current := s.settings.Current()
	manager := newManager(current, func(events.Report) {}, s.log)
	defer manager.Close()
	if manager.Apply(s.Specs(current)) != nil {
		return nil // the settings were checked when they were opened
	}
	undecided := func(status readers.Status) bool {
		at := slices.IndexFunc(current.Readers, func(reader config.Reader) bool { return reader.Name == status.Name })
		return current.Readers[at].URL != "" && status.Fault == nil && status.LastHeard.IsZero()
	}
	ctx, cancel := context.WithTimeout(ctx, tryFor)
	defer cancel()
	for ctx.Err() == nil && slices.ContainsFunc(manager.Statuses(), undecided) {
		time.Sleep(100 * time.Millisecond)
	}
	return manager.Statuses()
}
