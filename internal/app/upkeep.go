package app

import (
	"context"
	"time"

	"github.com/coreos/go-systemd/v22/daemon"
	"github.com/prometheus/client_golang/prometheus"

	"shelfd/internal/maintenance"
	"shelfd/store"
)

func (a *App) openUpkeep(context.Context) error {
	a.Keeper = maintenance.New(maintenance.Options{Store: a.Store, Archive: a.file.Archive, Backup: a.file.Backup, Log: a.Log, Clock: a.options.Clock, Hurry: a.Reports.Hurry})
	a.addWarnings(a.UpkeepWarnings)
	a.addService("upkeep", a.Keeper.Run)
	a.addService("watchdog", a.feedWatchdog)
	gauge := func(name, help string, read func(maintenance.Status) int64) prometheus.Collector {
		return prometheus.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read(a.Keeper.Status())) })
	}
	a.Metrics.MustRegister(
		gauge("shelfd_archive_bytes", "The part of the archive's file that is in use.", func(s maintenance.Status) int64 { return s.Usage.UsedBytes }),
		gauge("shelfd_disk_free_bytes", "Free space on the data directory's disk.", func(s maintenance.Status) int64 { return s.Disk.FreeBytes }),
	)
	return nil
}

// feedWatchdog tells systemd that the pipeline turns and the store's writer answers.
// A restart mends neither a reader, the uplink nor a full disk, so those do not count.
func (a *App) feedWatchdog(ctx context.Context) error {
	notify := func(state string) { _, _ = daemon.SdNotify(false, state) } // systemd acts on silence
	notify(daemon.SdNotifyReady)
	defer notify(daemon.SdNotifyStopping)
	timeout, err := daemon.SdWatchdogEnabled(false)
	if err != nil || timeout == 0 {
		<-ctx.Done()
		return nil
	}
	for {
		_ = a.Store.Write(ctx, func(*store.Tx) error { return nil }) // a refusal is an answer too
		if !a.Pipeline.Health().Stuck {
			notify(daemon.SdNotifyWatchdog)
		}
		select {
		case <-time.After(timeout / 4):
		case <-ctx.Done():
			return nil
		}
	}
}
