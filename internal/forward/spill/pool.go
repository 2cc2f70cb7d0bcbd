package spill

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"shelfd/internal/plumbing/wait"
	"shelfd/store"
)

const (
	lookEvery = 2 * time.Second
	// A segment ends at either maximum. Fewer than minEvents are not what fills an archive.
	maxEvents       = 5000
	maxSegmentBytes = 2 << 20
	minEvents       = 100
)

// Options is what a Pool needs.
type Options struct {
	Log *Log
	// Dirs are the disks that may be written to.
	Dirs []string
	// MaxSize is the archive's limit, in bytes.
	MaxSize int64
	// Followers is the prefix of the names under which queues store their positions.
	Followers string
	Logger    *slog.Logger
}

// Pool moves the oldest unsent events to other disks while the archive is full, and frees them once they are sent.
type Pool struct {
	Options
	archive *store.Store
	mounts  func() mounts

	// turn makes looks and commands take turns.
	turn sync.Mutex
	// next is the place, among the disks with room, of the one that gets the next segment.
	next   int
	status atomic.Pointer[[]Disk]
}

// New gives a pool that does nothing until it is run.
func New(options Options) *Pool {
	p := &Pool{Options: options, archive: options.Log.archive, mounts: readMounts}
	p.Dirs = nil
	for _, dir := range options.Dirs {
		p.Dirs = append(p.Dirs, filepath.Clean(dir))
	}
	p.status.Store(&[]Disk{})
	return p
}

// Run looks after the disks until ctx ends.
func (p *Pool) Run(ctx context.Context) error {
	failing := false
	for {
		err := p.Look(ctx)
		if err != nil && !failing && ctx.Err() == nil {
			p.Logger.Warn("cannot move unsent events to other disks", "cause", err)
		}
		failing = err != nil
		if !wait.For(ctx, lookEvery) {
			return nil
		}
	}
}

// Look does what is due. It writes nothing while nothing changes.
func (p *Pool) Look(ctx context.Context) error {
	p.turn.Lock()
	defer p.turn.Unlock()
	found, err := p.survey(ctx)
	if err != nil {
		return err
	}
	writable := slices.DeleteFunc(slices.Clone(found), func(f *finding) bool { return !f.writable() })
	for more := true; more && err == nil && len(writable) > 0; {
		more, err = p.spillRound(ctx, writable)
		writable = slices.DeleteFunc(writable, func(f *finding) bool { return !f.writable() })
	}
	return errors.Join(err, p.publish(ctx, found))
}

// spillRound has each disk write one segment, all at once, and reports whether there may be more to do.
func (p *Pool) spillRound(ctx context.Context, disks []*finding) (more bool, err error) {
	parts, err := p.oldestUnsent(ctx, len(disks))
	if err != nil || len(parts) == 0 {
		return false, err
	}
	segments := make([]segment, len(parts))
	writers := make([]*finding, len(parts))
	var writing sync.WaitGroup
	for i, records := range parts {
		p.next = (p.next + 1) % len(disks)
		writers[i] = disks[p.next]
		segments[i] = newSegment(writers[i].dir, records)
		writing.Go(func() { writers[i].store(ctx, segments[i].stretch, records) })
	}
	writing.Wait()
	// The log must stay unbroken, so what follows a failure is written again. The next look removes its file.
	for i := 0; i < len(segments) && writers[i].writable(); i++ {
		if err := p.commit(ctx, segments[i]); err != nil {
			return false, err
		}
	}
	return ctx.Err() == nil, nil
}

// oldestUnsent gives up to count segments' worth of records, if the archive is full and only queues keep it so.
func (p *Pool) oldestUnsent(ctx context.Context, count int) (parts [][]store.Record, err error) {
	usage, err := p.archive.Usage(ctx)
	// Retention starts at the same fill.
	excess := usage.UsedBytes - (p.MaxSize - p.MaxSize/20)
	if err != nil || excess <= 0 {
		return nil, err
	}
	oldest, err := p.archive.Oldest(ctx)
	if err != nil {
		return nil, err
	}
	sent, others, err := p.positions(ctx)
	if err != nil || sent >= oldest {
		return nil, err
	}
	// The newest event stays, since seq goes on from it.
	span := store.Span{After: oldest - 1, Through: min(others, p.archive.Head()-1)}
	for len(parts) < count && span.Through-span.After >= minEvents {
		records, err := p.take(ctx, span)
		if err != nil || len(records) == 0 || records[0].Seq != span.After+1 {
			return nil, err
		}
		parts = append(parts, records)
		span.After = records[len(records)-1].Seq
	}
	return parts, nil
}

func (p *Pool) take(ctx context.Context, span store.Span) (records []store.Record, err error) {
	size := int64(0)
	for record, err := range p.archive.Records(ctx, span) {
		if err != nil {
			return nil, err
		}
		records = append(records, record)
		size += int64(len(record.Body))
		if len(records) == maxEvents || size >= min(maxSegmentBytes, p.MaxSize/20) {
			break
		}
	}
	return records, nil
}

// positions gives the seq that every queue has passed, and the one that every other follower has.
func (p *Pool) positions(ctx context.Context) (queues, others int64, err error) {
	all, err := p.archive.Positions(ctx)
	queues = p.archive.Head()
	others = queues
	for follower, seq := range all {
		if strings.HasPrefix(follower, p.Followers) {
			queues = min(queues, seq)
		} else {
			others = min(others, seq)
		}
	}
	return queues, others, err
}

func (p *Pool) commit(ctx context.Context, s segment) error {
	p.Log.moving.Lock()
	defer p.Log.moving.Unlock()
	return p.archive.Write(ctx, func(tx *store.Tx) error {
		if err := s.insert(tx); err != nil {
			return err
		}
		return tx.Evict(s.last)
	})
}
