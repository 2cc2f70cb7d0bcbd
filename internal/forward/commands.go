package forward

import (
	"context"
	"fmt"
	"slices"
	"time"

	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/forward/queue"
	"shelfd/internal/forward/send"
	"shelfd/internal/forward/twophase"
)

// ErrNothingRefused means that Skip found no refused event.
var ErrNothingRefused = fault.New(fault.Conflict, "nothing_refused",
	"no refused event blocks this destination, so there is nothing to skip").
	WithFix("shelfd destination list shows its state")

// Block stops deliveries, the one under way included, until Release.
func (s *Service) Block(ctx context.Context, name string) error {
	return s.command(ctx, name, func(m *member, _ []*member) error {
		// A failure that had blocked it stays on show, and its event can still be skipped.
		condition := m.queue.Condition()
		if condition.State != queue.Blocked {
			condition = queue.Condition{State: queue.Blocked, Since: time.Now()}
		}
		condition.Settings = ""
		return m.queue.SetCondition(ctx, condition)
	})
}

// Release ends a block. A destination that is offline is retried at once.
func (s *Service) Release(ctx context.Context, name string) error {
	return s.command(ctx, name, func(m *member, _ []*member) error { return m.release(ctx) })
}

func (m *member) release(ctx context.Context) error {
	if m.queue.Condition().State != queue.Blocked {
		return nil
	}
	return m.queue.SetCondition(ctx, queue.Condition{State: queue.Online, Since: time.Now()})
}

// Skip puts a gap in place of the refused event, at every member of its group, and releases the destination.
func (s *Service) Skip(ctx context.Context, name string) error {
	return s.command(ctx, name, func(blocked *member, group []*member) error {
		refused := blocked.queue.Condition().Refused
		if refused == "" {
			return fmt.Errorf("%s: %w", name, ErrNothingRefused)
		}
		for _, m := range group {
			if err := m.queue.Skip(ctx, refused, time.Now()); err != nil {
				return err
			}
		}
		return blocked.release(ctx)
	})
}

// Rewind sends again, with their old numbers, the events from a seq on that are still kept.
func (s *Service) Rewind(ctx context.Context, name string, from int64) error {
	return s.command(ctx, name, func(m *member, _ []*member) error { return m.queue.Rewind(ctx, from-1) })
}

func (s *Service) command(ctx context.Context, name string, work func(m *member, group []*member) error) error {
	s.control.Lock()
	defer s.control.Unlock()
	for _, l := range *s.lanes.Load() {
		at := slices.IndexFunc(l.destinations, func(d config.Destination) bool { return d.Name == name })
		if at < 0 {
			continue
		}
		members, err := l.open(ctx)
		if err != nil {
			return err
		}
		return s.paused([]*lane{l}, func() error { return work(members[at], members) })
	}
	return unknownDestination(name)
}

// InDoubt asks every SQL destination for this site's prepared transactions.
func (s *Service) InDoubt(ctx context.Context) (survey twophase.Survey, err error) {
	err = withDatabases(s.sqlLanes(), func(members []twophase.Member) error {
		survey, err = s.coordinator.Survey(ctx, members)
		return err
	})
	return survey, err
}

// Resolve ends an in-doubt transaction by hand. To go against the logged decision takes force.
func (s *Service) Resolve(ctx context.Context, id string, action twophase.Action, force bool) (record twophase.Record, err error) {
	s.control.Lock()
	defer s.control.Unlock()
	lanes := s.sqlLanes()
	err = s.paused(lanes, func() error {
		return withDatabases(lanes, func(members []twophase.Member) error {
			record, err = s.coordinator.Resolve(ctx, members, id, action, force, time.Now())
			return err
		})
	})
	if err == nil && record.Forced {
		s.log.Warn("a transaction was ended against the logged decision", "id", record.ID, "action", action)
	}
	return record, err
}

func (s *Service) sqlLanes() []*lane {
	return slices.DeleteFunc(slices.Clone(*s.lanes.Load()), func(l *lane) bool { return !l.destinations[0].IsSQL() })
}

// withDatabases lends work a connection of its own to each of the lanes' databases.
func withDatabases(lanes []*lane, work func([]twophase.Member) error) error {
	var members []twophase.Member
	for _, l := range lanes {
		for _, d := range l.destinations {
			db, err := newDatabase(d, false)
			if err != nil {
				return send.Explain(err)
			}
			defer db.Close()
			members = append(members, twophase.Member{Name: d.Name, DB: db})
		}
	}
	return work(members)
}
