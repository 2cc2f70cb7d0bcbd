package maintenance

import (
	"context"
	"errors"
	"math"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/internal/maintenance/disk"
)

const (
	// An age mark is written every quarter of an hour if there are new events, and daily if not.
	markBusyEvery = 15 * time.Minute
	markIdleEvery = 24 * time.Hour
	// sparedAge protects recent events from a disk that something else has filled.
	sparedAge = 24 * time.Hour

	maxReserveBytes = 16 << 20
	reserveShare    = 8
	// A squeezed archive keeps this share of its file free for new events.
	headroomShare = 10
)

// retention is the Keeper's state for Trim.
type retention struct {
	trimming sync.Mutex
	started  bool
	// earlier is the run time before this start; marked and markedHead describe the last age mark.
	earlier, marked time.Duration
	markedHead      int64
}

// Trim deletes what is too old or too much, and keeps the reserve. It never
// looks at the time of day, so a wrong clock deletes nothing.
func (k *Keeper) Trim(ctx context.Context, now events.Moment) (err error) {
	k.trimming.Lock()
	defer k.trimming.Unlock()
	if !k.started {
		if k.earlier, err = k.Store.RunTime(ctx); err != nil {
			return err
		}
		if k.markedHead, err = k.Store.ExistedAt(ctx, k.earlier); err != nil {
			return err
		}
		k.started, k.marked = true, k.earlier
	}
	runTime := k.earlier + now.Elapsed
	return errors.Join(k.watchDisk(ctx, runTime), k.markAge(ctx, runTime), k.pruneByAge(ctx, runTime), k.pruneBySize(ctx))
}

func (k *Keeper) markAge(ctx context.Context, runTime time.Duration) error {
	head, every := k.Store.Head(), markBusyEvery
	if head == k.markedHead {
		every = markIdleEvery
	}
	if runTime-k.marked < every {
		return nil
	}
	if err := k.Store.MarkAge(ctx, runTime); err != nil {
		return err
	}
	k.marked, k.markedHead = runTime, head
	return nil
}

func (k *Keeper) pruneByAge(ctx context.Context, runTime time.Duration) error {
	last, err := k.Store.ExistedAt(ctx, runTime-k.Archive.MaxAge.Duration)
	if err != nil || last == 0 {
		return err
	}
	_, err = k.pruneTo(ctx, 0, last)
	return err
}

func (k *Keeper) pruneBySize(ctx context.Context) error {
	limit := k.Archive.MaxSize.Bytes
	// Pruning starts short of the limit, so that new events fit until the next turn.
	fits, err := k.pruneTo(ctx, limit-limit/20, math.MaxInt64)
	if err != nil {
		return err
	}
	usage, err := k.Store.Usage(ctx)
	for err == nil && usage.FileBytes > limit && usage.FileBytes > usage.UsedBytes {
		before := usage
		if err = k.Store.Shrink(ctx); err == nil {
			usage, err = k.Store.Usage(ctx)
		}
		if usage.FileBytes >= before.FileBytes {
			break
		}
	}
	if !fits && k.Hurry != nil {
		k.Hurry()
	}
	k.note(func(s *Status) { s.Usage, s.Oversize = usage, !fits && usage.UsedBytes > limit })
	return err
}

// pruneTo deletes events up to last until the archive uses at most bytes, and reports whether it then does.
func (k *Keeper) pruneTo(ctx context.Context, bytes, last int64) (fits bool, err error) {
	for {
		if usage, err := k.Store.Usage(ctx); err != nil || usage.UsedBytes <= bytes {
			return err == nil, err
		}
		if deleted, err := k.Store.Prune(ctx, last); err != nil || deleted == 0 {
			return false, err
		}
	}
}

// watchDisk sets room aside while there is plenty. Once the writer has had to
// give that up, old events make room inside the file until there is plenty again.
func (k *Keeper) watchDisk(ctx context.Context, runTime time.Duration) error {
	space, err := disk.Measure(k.Store.Dir())
	if err != nil {
		return err
	}
	reserve, reserved := min(maxReserveBytes, space.TotalBytes/reserveShare), k.Store.HasReserve()
	squeezed := !reserved && space.FreeBytes < 3*reserve
	k.note(func(s *Status) { s.Disk, s.Squeezed = space, squeezed })
	if reserved {
		return nil
	} else if !squeezed {
		return k.Store.Reserve(reserve)
	}
	usage, err := k.Store.Usage(ctx)
	if err != nil {
		return err
	}
	last, err := k.Store.ExistedAt(ctx, runTime-sparedAge)
	if err == nil {
		_, err = k.pruneTo(ctx, usage.FileBytes-min(usage.FileBytes/headroomShare, 4*maxReserveBytes), last)
	}
	return err
}
