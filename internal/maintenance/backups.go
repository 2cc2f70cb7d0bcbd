package maintenance

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"shelfd/events"
	"shelfd/internal/fault"
	"shelfd/internal/plumbing/disk"
	"shelfd/store"
)

const (
	// verifyAfter and backupAfter keep reading the whole archive out of a busy start.
	verifyAfter = 30 * time.Second
	backupAfter = 10 * time.Minute
	verifyEvery = 7 * 24 * time.Hour
	retryAfter  = time.Hour
)

// schedule is the Service's state for Protect, on the elapsed clock.
type schedule struct {
	protecting           sync.Mutex
	planned              bool
	verifyDue, backupDue time.Duration
	// backedUp is the head at this run's last backup, or -1.
	backedUp int64
}

// Protect checks the archive for damage and backs it up, each when it is due.
func (s *Service) Protect(ctx context.Context, now events.Moment) error {
	s.protecting.Lock()
	defer s.protecting.Unlock()
	if !s.planned {
		s.plan(ctx, now)
	}
	if now.Elapsed >= s.verifyDue {
		s.verifyDue = now.Elapsed + verifyEvery
		if err := s.Store.Verify(ctx); err != nil {
			return err
		}
	}
	// A damaged archive must not push good backups out.
	if s.Backup.Keep == 0 || now.Elapsed < s.backupDue || s.Store.Head() == s.backedUp || s.Store.Damage() != nil {
		return nil
	}
	head := s.Store.Head()
	err := s.backUp(ctx, now.Wall)
	s.update(func(status *Status) { status.BackupFault = err })
	if err != nil {
		s.backupDue = now.Elapsed + min(retryAfter, s.Backup.Every.Duration)
		return err
	}
	s.backupDue = now.Elapsed + s.Backup.Every.Duration
	s.backedUp = head
	return nil
}

// plan is the one place where the time of day counts: it spaces backups across restarts.
func (s *Service) plan(ctx context.Context, now events.Moment) {
	every := s.Backup.Every.Duration
	s.planned = true
	s.verifyDue = verifyAfter
	s.backupDue = min(backupAfter, every)
	s.backedUp = -1
	if usage, err := s.Store.Usage(ctx); err == nil && usage.FileBytes <= store.CheckedAtOpen {
		s.verifyDue = verifyEvery
	}
	if backups := s.Store.Backups(); len(backups) > 0 {
		if age := now.Wall.Sub(backups[len(backups)-1].Time); age >= 0 {
			s.backupDue = max(s.backupDue, every-age)
		}
	}
}

func (s *Service) backUp(ctx context.Context, now time.Time) error {
	if err := os.MkdirAll(s.Store.BackupDir(), 0o750); err != nil {
		return fault.New(fault.Internal, "", "%w", err).
			WithFix("set backup.dir to a place that this user can write")
	}
	if err := checkRoomForBackup(ctx, s.Store, s.Store.BackupDir()); err != nil {
		return err
	}
	return s.Store.Rotate(ctx, now, s.Backup.Keep)
}

// checkRoomForBackup refuses a backup that would fill the disk under dir.
func checkRoomForBackup(ctx context.Context, archive *store.Store, dir string) error {
	usage, err := archive.Usage(ctx)
	if err != nil {
		return err
	}
	space, err := disk.Measure(dir)
	if err != nil {
		return err
	}
	need := usage.UsedBytes + min(space.TotalBytes/10, 1<<30)
	if space.FreeBytes >= need {
		return nil
	}
	return fault.New(fault.NoSpace, "", "a backup needs %s free in %s, which has %s",
		humanize.Bytes(uint64(need)), dir, humanize.Bytes(uint64(space.FreeBytes))).
		WithFix("free some space, lower backup.keep or archive.max_size, or set backup.dir to another disk")
}
