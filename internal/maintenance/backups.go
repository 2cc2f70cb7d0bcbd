package maintenance

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"shelfd/events"
	"shelfd/internal/maintenance/disk"
	"shelfd/store"
)

const (
	// verifyAfter and backupAfter keep reading the whole archive out of a busy start.
	verifyAfter = 30 * time.Second
	backupAfter = 10 * time.Minute
	verifyEvery = 7 * 24 * time.Hour
	retryAfter  = time.Hour
)

// schedule is the Keeper's state for Safeguard, on the elapsed clock.
type schedule struct {
	guarding             sync.Mutex
	planned              bool
	verifyDue, backupDue time.Duration
	// backedUp is the head at this run's last backup, or -1.
	backedUp int64
}

// Safeguard checks the archive for damage and backs it up, each when it is due.
func (k *Keeper) Safeguard(ctx context.Context, now events.Moment) error {
	k.guarding.Lock()
	defer k.guarding.Unlock()
	if !k.planned {
		k.plan(ctx, now)
	}
	if now.Elapsed >= k.verifyDue {
		k.verifyDue = now.Elapsed + verifyEvery
		if err := k.Store.Verify(ctx); err != nil {
			return err
		}
	}
	// A damaged archive must not push good backups out.
	if k.Backup.Keep == 0 || now.Elapsed < k.backupDue || k.Store.Head() == k.backedUp || k.Store.Damage() != nil {
		return nil
	}
	head := k.Store.Head()
	err := k.backUp(ctx, now.Wall)
	k.note(func(s *Status) { s.BackupFault = err })
	if err != nil {
		k.backupDue = now.Elapsed + min(retryAfter, k.Backup.Every.Duration)
		return err
	}
	k.backupDue, k.backedUp = now.Elapsed+k.Backup.Every.Duration, head
	return nil
}

// plan is the one place where the time of day counts: it spaces backups across restarts.
func (k *Keeper) plan(ctx context.Context, now events.Moment) {
	every := k.Backup.Every.Duration
	k.planned, k.verifyDue, k.backupDue, k.backedUp = true, verifyAfter, min(backupAfter, every), -1
	if usage, err := k.Store.Usage(ctx); err == nil && usage.FileBytes <= store.CheckedAtOpen {
		k.verifyDue = verifyEvery
	}
	if backups := k.Store.Backups(); len(backups) > 0 {
		if age := now.Wall.Sub(backups[len(backups)-1].Time); age >= 0 {
			k.backupDue = max(k.backupDue, every-age)
		}
	}
}

func (k *Keeper) backUp(ctx context.Context, now time.Time) error {
	if err := os.MkdirAll(k.Store.BackupDir(), 0o750); err != nil {
		return fmt.Errorf("%w; set backup.dir to a place that this user can write", err)
	}
	if err := RoomForBackup(ctx, k.Store, k.Store.BackupDir()); err != nil {
		return err
	}
	return k.Store.Rotate(ctx, now, k.Backup.Keep)
}

// RoomForBackup refuses a backup that would fill the disk under dir.
func RoomForBackup(ctx context.Context, archive *store.Store, dir string) error {
	usage, err := archive.Usage(ctx)
	if err != nil {
		return err
	}
	space, err := disk.Measure(dir)
	if need := usage.UsedBytes + min(space.TotalBytes/10, 1<<30); err == nil && space.FreeBytes < need {
		return fmt.Errorf("a backup needs %s free in %s, which has %s; free some space, lower backup.keep or archive.max_size, or set backup.dir to another disk",
			humanize.Bytes(uint64(need)), dir, humanize.Bytes(uint64(space.FreeBytes)))
	}
	return err
}
