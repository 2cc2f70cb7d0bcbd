package maintenance

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/internal/plumbing/disk"
)

const (
	// An age mark is written every quarter of an hour if there are new events, and daily if not.
	markBusyEvery = 15 * time.Minute
	markIdleEvery = 24 * time.Hour
	// sparedAge protects recent events from a disk that something else has filled.
	sparedAge = 24 * time.Hour

	maxReserveBytes = 16 << 20
	reserveShare    = 8
	// On a nearly full disk, the archive keeps this share of its file free for new events.
	headroomShare = 10
)

// retention is the Service's state for Trim.
type retention struct {
	trimming sync.Mutex
	started  bool
	// earlier is the run time before this start; marked and markedHead describe the last age mark.
	earlier, marked time.Duration
	markedHead      int64
}

// Trim deletes what is too old or too much, and keeps the reserve. It never
// looks at the time of day, so a wrong clock deletes nothing.
func (s *Service) Trim(ctx context.Context, now events.Moment) (err error) {
	s.trimming.Lock()
	defer s.trimming.Unlock()
	if !s.started {
		if s.earlier, err = s.Store.RunTime(ctx); err != nil {
			return err
		}
		if s.markedHead, err = s.Store.ExistedAt(ctx, s.earlier); err != nil {
			return err
		}
		s.started = true
		s.marked = s.earlier
	}
	runTime := s.earlier + now.Elapsed
	return errors.Join(s.watchDisk(ctx, runTime), s.markAge(ctx, runTime), s.pruneByAge(ctx, runTime), s.pruneBySize(ctx))
}

func (s *Service) markAge(ctx context.Context, runTime time.Duration) error {
	head := s.Store.Head()
	every := markBusyEvery
	if head == s.markedHead {
		every = markIdleEvery
	}
	if runTime-s.marked < every {
		return nil
	}
	if err := s.Store.MarkAge(ctx, runTime); err != nil {
		return err
	}
	s.marked = runTime
	s.markedHead = head
	return nil
}

func (s *Service) pruneByAge(ctx context.Context, runTime time.Duration) error {
	last, err := s.Store.ExistedAt(ctx, runTime-s.Archive.MaxAge.Duration)
	if err != nil || last == 0 {
		return err
	}
	_, err = s.pruneTo(ctx, 0, last)
	return err
}

func (s *Service) pruneBySize(ctx context.Context) error {
	limit := s.Archive.MaxSize.Bytes
	// Pruning starts short of the limit, so that new events fit until the next turn.
	fits, err := s.pruneTo(ctx, limit-limit/20, math.MaxInt64)
	if err != nil {
		return err
	}
	usage, err := s.Store.Usage(ctx)
	for err == nil && usage.FileBytes > limit && usage.FileBytes > usage.UsedBytes {
		before := usage
		if err = s.Store.Shrink(ctx); err == nil {
			usage, err = s.Store.Usage(ctx)
		}
		if usage.FileBytes >= before.FileBytes {
			break
		}
	}
	if !fits && s.Hurry != nil {
		s.Hurry()
	}
	s.update(func(status *Status) {
		status.Usage = usage
		status.Oversize = !fits && usage.UsedBytes > limit
	})
	return err
}

// pruneTo deletes events up to last until the archive uses at most bytes, and reports whether it then does.
func (s *Service) pruneTo(ctx context.Context, bytes, last int64) (fits bool, err error) {
	for {
		if usage, err := s.Store.Usage(ctx); err != nil || usage.UsedBytes <= bytes {
			return err == nil, err
		}
		if deleted, err := s.Store.Prune(ctx, last); err != nil || deleted == 0 {
			return false, err
		}
	}
}

// watchDisk sets room aside while there is plenty. Once the writer has had to
// give that up, old events make room inside the file until there is plenty again.
func (s *Service) watchDisk(ctx context.Context, runTime time.Duration) error {
	space, err := disk.Measure(s.Store.Dir())
	if err != nil {
		return err
	}
	reserve := min(maxReserveBytes, space.TotalBytes/reserveShare)
	reserved := s.Store.HasReserve()
	nearlyFull := !reserved && space.FreeBytes < 3*reserve
	s.update(func(status *Status) {
		status.Disk = space
		status.DiskNearlyFull = nearlyFull
	})
	if reserved {
		return nil
	}
	if !nearlyFull {
		return s.Store.Reserve(reserve)
	}
	usage, err := s.Store.Usage(ctx)
	if err != nil {
		return err
	}
	last, err := s.Store.ExistedAt(ctx, runTime-sparedAge)
	if err != nil {
		return err
	}
	headroom := min(usage.FileBytes/headroomShare, 4*maxReserveBytes)
	_, err = s.pruneTo(ctx, usage.FileBytes-headroom, last)
	return err
}
