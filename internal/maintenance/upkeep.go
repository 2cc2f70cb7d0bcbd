// Package maintenance looks after the archive: retention, the reserve, backups and checks for damage.
package maintenance

import (
	"context"
	"log/slog"
	"sync"
	"time"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/maintenance/disk"
	"shelfd/store"
)

// TendEvery is how often Run looks at the archive. Looking writes nothing.
const TendEvery = 5 * time.Second

// Options is what a Keeper needs.
type Options struct {
	Store   *store.Store
	Archive config.Archive
	Backup  config.Backup
	Log     *slog.Logger
	// Hurry, if not nil, is called when room is short, so that lazy followers let go of old events.
	Hurry func()
	Clock func() events.Moment
}

// Status is what a Keeper last found.
type Status struct {
	Disk  disk.Space
	Usage store.Usage
	// Squeezed means that the disk is nearly full, and old events make room for new ones.
	Squeezed bool
	// Oversize means that the archive passes max_size with nothing left that may be deleted.
	Oversize bool
	// BackupFault is why the last scheduled backup failed.
	BackupFault error
}

// Keeper tends one archive.
type Keeper struct {
	Options
	retention
	schedule

	mutex  sync.Mutex
	status Status
}

// New makes a Keeper, which does nothing until it is run or told to.
func New(options Options) *Keeper { return &Keeper{Options: options} }

// Run tends the archive until ctx ends. Backups have a goroutine of their own,
// because one may take minutes while the disk needs watching.
func (k *Keeper) Run(ctx context.Context) error {
	repeat := func(chore func(context.Context, events.Moment) error) {
		for {
			if err := chore(ctx, k.Clock()); err != nil && ctx.Err() == nil {
				k.Log.Warn("the archive's upkeep failed", "cause", err)
			}
			select {
			case <-time.After(TendEvery):
			case <-ctx.Done():
				return
			}
		}
	}
	var chores sync.WaitGroup
	chores.Go(func() { repeat(k.Trim) })
	chores.Go(func() { repeat(k.Safeguard) })
	chores.Wait()
	return nil
}

// Status reports on the archive and its disk.
func (k *Keeper) Status() Status {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	return k.status
}

func (k *Keeper) note(change func(*Status)) {
	k.mutex.Lock()
	defer k.mutex.Unlock()
	change(&k.status)
}
