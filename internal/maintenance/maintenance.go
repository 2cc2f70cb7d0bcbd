// Package maintenance looks after the archive: retention, the reserve, backups and checks for damage.
package maintenance

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/prometheus/client_golang/prometheus"

	"shelfd/events"
	"shelfd/internal/config"
	"shelfd/internal/fault"
	"shelfd/internal/plumbing/disk"
	"shelfd/internal/plumbing/wait"
	"shelfd/store"
)

// checkEvery is how often Run looks at the archive. Looking writes nothing.
const checkEvery = 5 * time.Second

// Options is what a Service needs.
type Options struct {
	Store   *store.Store
	Archive config.Archive
	Backup  config.Backup
	// ConfigFile is the path that the System page shows.
	ConfigFile string
	Log        *slog.Logger
	// Hurry, if not nil, is called when room is short, so that lazy followers let go of old events.
	Hurry func()
	Clock func() events.Moment
}

// Status is what a Service last found.
type Status struct {
	Disk  disk.Space
	Usage store.Usage
	// DiskNearlyFull means that the disk is nearly full, and old events make room for new ones.
	DiskNearlyFull bool
	// Oversize means that the archive passes max_size with nothing left that may be deleted.
	Oversize bool
	// BackupFault is why the last scheduled backup failed.
	BackupFault error
}

// Service maintains one archive.
type Service struct {
	Options
	retention
	schedule

	downloading sync.Mutex

	mutex  sync.Mutex
	status Status
}

// New makes a Service, which does nothing until it is run or told to.
func New(options Options) *Service { return &Service{Options: options} }

// Run maintains the archive until ctx ends. Backups have a goroutine of their own,
// because one may take minutes while the disk needs watching.
func (s *Service) Run(ctx context.Context) error {
	for _, warning := range s.lossWarnings(ctx) {
		s.Log.Error("stored events were lost", "cause", warning.Message, "mend", warning.Fix)
	}
	repeat := func(chore func(context.Context, events.Moment) error) {
		for {
			if err := chore(ctx, s.Clock()); err != nil && ctx.Err() == nil {
				s.Log.Warn("the archive's maintenance failed", "cause", err)
			}
			if !wait.For(ctx, checkEvery) {
				return
			}
		}
	}
	var chores sync.WaitGroup
	chores.Go(func() { repeat(s.Trim) })
	chores.Go(func() { repeat(s.Protect) })
	chores.Wait()
	return nil
}

// Status reports on the archive and its disk.
func (s *Service) Status() Status {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.status
}

func (s *Service) update(change func(*Status)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	change(&s.status)
}

// Metrics gives the sizes of the archive and its disk.
func (s *Service) Metrics() []prometheus.Collector {
	return []prometheus.Collector{
		prometheus.NewGaugeFunc(
			prometheus.GaugeOpts{Name: "shelfd_archive_bytes", Help: "The part of the archive's file that is in use."},
			func() float64 { return float64(s.Status().Usage.UsedBytes) }),
		prometheus.NewGaugeFunc(
			prometheus.GaugeOpts{Name: "shelfd_disk_free_bytes", Help: "Free space on the data directory's disk."},
			func() float64 { return float64(s.Status().Disk.FreeBytes) }),
	}
}

// Warnings tells of lost events, a full disk, a failed backup and a wrong clock.
func (s *Service) Warnings(ctx context.Context) []fault.Error {
	all := s.lossWarnings(ctx)
	status := s.Status()
	if status.DiskNearlyFull {
		free := humanize.Bytes(uint64(status.Disk.FreeBytes))
		all = append(all, fault.Error{
			Code:    "disk_nearly_full",
			Message: fmt.Sprintf("The disk is nearly full (%s free), so the oldest history is making room.", free),
			Fix:     "Free some space on the box's disk.",
		})
	}
	if status.Oversize {
		all = append(all, fault.Error{
			Code:    "archive_oversize",
			Message: "The archive is over its size limit, and nothing more in it may be deleted.",
			Fix:     "Bring waiting destinations back on the Upstream page, or raise archive.max_size.",
		})
	}
	if status.BackupFault != nil {
		all = append(all, fault.Error{
			Code:    "backup_failed",
			Message: "The last scheduled backup failed.",
			Fix:     status.BackupFault.Error(),
		})
	}
	if !ReadClock().Plausible {
		all = append(all, fault.Error{
			Code:    "clock_wrong",
			Message: "The box's clock is wrong, so events carry the wrong date.",
			Fix:     "Connect the box to the internet for a minute, or set its clock.",
		})
	}
	return all
}
