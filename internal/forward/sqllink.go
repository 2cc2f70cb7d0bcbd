package forward

import (
	"context"
	"sync"
	"time"

	"shelfd/internal/forward/faultpoint"
	"shelfd/internal/forward/send"
	"shelfd/internal/forward/sqldest"
	"shelfd/internal/forward/twophase"
	"shelfd/store"
)

// sqlLink reaches one database with plain commits, or several with two-phase commit.
type sqlLink struct {
	service     *Service
	members     []*member
	connections []connection
}

type connection struct {
	db *sqldest.Database
	// checked is when the server was last swept and its position compared.
	checked time.Time
}

func (s *sqlLink) grouped() bool { return len(s.members) > 1 }

// each works on all members at once, so that a dead server delays no other's recovery.
func (s *sqlLink) each(work func(*member, *connection) error) {
	var working sync.WaitGroup
	for i, m := range s.members {
		working.Go(func() { m.err = work(m, &s.connections[i]) })
	}
	working.Wait()
}

func (s *sqlLink) connect(ctx context.Context) {
	s.each(func(m *member, c *connection) error {
		if time.Since(c.checked) < s.service.timing.probe/2 {
			return nil
		}
		if err := s.recover(ctx, m, c); err != nil {
			return err
		}
		if err := c.db.SetUp(ctx); err != nil {
			return err
		}
		c.checked = time.Now()
		return s.refill(ctx, m, c.db)
	})
}

// recover repeats while connected too: a PREPARE sent before a crash can land after the first sweep.
func (s *sqlLink) recover(ctx context.Context, m *member, c *connection) (err error) {
	if c.db == nil {
		if c.db, err = newDatabase(m.Destination, s.grouped()); err != nil {
			return err
		}
	}
	if err := c.db.Connect(ctx); err != nil {
		return err
	}
	err = s.service.coordinator.Recover(ctx, twophase.Member{Name: m.Name, DB: c.db})
	// A lone destination may have branches from a time in a group, but needs no right to list them.
	if err != nil && !s.grouped() && send.Explain(err).Fault.Code == send.CodeCredentials {
		return nil
	}
	return err
}

// refill rewinds when the database lacks what it once took: it was restored or replaced, or a branch was rolled back by hand.
func (s *sqlLink) refill(ctx context.Context, m *member, db *sqldest.Database) error {
	id, seq := m.queue.LastTaken()
	if id == "" {
		return nil
	}
	position, err := db.Position(ctx, send.EpochOf(id))
	if err != nil || position >= seq {
		return err
	}
	s.service.log.Warn("the database lacks events that it once took; sending them again", "destination", m.Name, "after_seq", position)
	return m.queue.Rewind(ctx, position)
}

func (s *sqlLink) deliver(ctx context.Context) (bool, error) {
	if s.grouped() {
		return s.deliverTogether(ctx)
	}
	m, db := s.members[0], s.connections[0].db
	if err := m.queue.Offer(ctx, m.batch); err != nil {
		return false, err
	}
	if m.err = db.Write(ctx, "", m.batch.Messages); m.err != nil {
		faultpoint.Reach(faultpoint.DuringRollback)
		return false, nil
	}
	faultpoint.Reach(faultpoint.BeforePrepare)
	m.err = db.Commit(ctx)
	faultpoint.Reach(faultpoint.DuringCommit)
	return m.err == nil, nil
}

// deliverTogether offers nothing beforehand: the numbers are stored with the decision, and without it they never show.
func (s *sqlLink) deliverTogether(ctx context.Context) (bool, error) {
	var branches []twophase.Branch
	var writes []func(*store.Tx) error
	for i, m := range s.members {
		branches = append(branches, twophase.Branch{Member: twophase.Member{Name: m.Name, DB: s.connections[i].db}, Batch: m.batch.Messages})
		writes = append(writes, m.queue.WriteAccepted(m.batch))
	}
	decided, err := s.service.coordinator.Commit(ctx, branches, func(tx *store.Tx) error {
		for _, write := range writes {
			if err := write(tx); err != nil {
				return err
			}
		}
		return nil
	})
	for i, m := range s.members {
		m.err = branches[i].Err
	}
	return decided, err
}

// rest keeps recovering, because an in-doubt branch holds locks in someone else's database.
func (s *sqlLink) rest(ctx context.Context) {
	if s.grouped() {
		s.each(func(m *member, c *connection) error { return s.recover(ctx, m, c) })
	}
	s.close()
}

func (s *sqlLink) close() {
	for i, c := range s.connections {
		if c.db != nil {
			c.db.Close()
		}
		s.connections[i].checked = time.Time{}
	}
}
