package app

import (
	"context"

	"github.com/coreos/go-systemd/v22/daemon"

	"shelfd/internal/pipeline"
	"shelfd/internal/plumbing/wait"
	"shelfd/store"
)

// watchdog tells systemd that the pipeline turns and the store's writer answers.
// A restart fixes neither a reader, the uplink nor a full disk, so those do not count.
type watchdog struct {
	archive  *store.Store
	pipeline *pipeline.Pipeline
}

func (w watchdog) Run(ctx context.Context) error {
	notify := func(state string) { _, _ = daemon.SdNotify(false, state) } // systemd acts on silence
	notify(daemon.SdNotifyReady)
	defer notify(daemon.SdNotifyStopping)
	timeout, err := daemon.SdWatchdogEnabled(false)
	if err != nil || timeout == 0 {
		<-ctx.Done()
		return nil
	}
	for {
		_ = w.archive.Write(ctx, func(*store.Tx) error { return nil }) // a refusal is an answer too
		if !w.pipeline.Health().Stuck {
			notify(daemon.SdNotifyWatchdog)
		}
		if !wait.For(ctx, timeout/4) {
			return nil
		}
	}
}
