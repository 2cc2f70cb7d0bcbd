package app

import (
	"context"

	"github.com/coreos/go-systemd/v22/daemon"

	"shelfd/internal/maintenance"
	"shelfd/internal/wait"
	"shelfd/store"
)

func (a *App) openUpkeep(context.Context) error {
	a.Maintenance = maintenance.New(maintenance.Options{
		Store: a.Store, Archive: a.file.Archive, Backup: a.file.Backup, ConfigFile: a.file.File(),
		Log: a.Log, Clock: a.options.Clock, Hurry: a.Reports.Hurry,
	})
	a.add("maintenance", a.Maintenance)
	a.addService("watchdog", a.feedWatchdog)
	return nil
}

// feedWatchdog tells systemd that the pipeline turns and the store's writer answers.
// A restart fixes neither a reader, the uplink nor a full disk, so those do not count.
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
		if !wait.For(ctx, timeout/4) {
			return nil
		}
	}
}
