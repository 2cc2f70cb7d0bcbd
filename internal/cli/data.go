package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"shelfd/internal/app"
	"shelfd/internal/cli/logs"
	"shelfd/internal/config"
	"shelfd/internal/httpapi/control"
	"shelfd/store"
)

const (
	configFlag   = "config"
	systemConfig = "/etc/shelfd/shelfd.toml"
	// lockPatience covers a serve that has the lock but not yet its socket, and another command's short turn.
	lockPatience = 20 * time.Second
)

// startsStore is the annotation of a command that may come before the first serve.
const startsStore = "starts a store"

func mayStartStore(command *cobra.Command) *cobra.Command {
	command.Annotations = map[string]string{startsStore: "yes"}
	return command
}

func loadConfig(command *cobra.Command) (config.Config, error) {
	path := cmp.Or(command.Flag(configFlag).Value.String(), os.Getenv("SHELFD_CONFIG"))
	if path == "" {
		if _, err := os.Stat(systemConfig); err != nil {
			return config.Default(), nil
		}
		path = systemConfig
	}
	return config.Load(path)
}

func newLog(command *cobra.Command, level slog.Level) *slog.Logger {
	return logs.New(command.ErrOrStderr(), level)
}

// withAPI gives work a client of the running serve. If none runs, the command
// opens the data itself and answers its own requests, with no service started.
func withAPI(command *cobra.Command, work func(context.Context, *control.Client) error) error {
	file, err := loadConfig(command)
	if err != nil {
		return err
	}
	if err := file.CheckFolder(); err != nil {
		if command.Annotations[startsStore] == "" {
			return err
		}
		fmt.Fprintf(command.ErrOrStderr(), "Starting a new store in %s. For one that exists, run this in its folder, or use --config.\n",
			file.FullDataDir())
	}
	ctx, stop := untilSignal(command)
	defer stop()
	for giveUp := time.Now().Add(lockPatience); ; time.Sleep(100 * time.Millisecond) {
		if client, err := control.Connect(ctx, file.DataDir); err == nil {
			return work(ctx, client)
		}
		appliance, err := app.Open(ctx, file, app.Options{Log: newLog(command, slog.LevelWarn)})
		if err == nil {
			return errors.Join(appliance.WithClient(ctx, work), appliance.Close())
		}
		if !errors.Is(err, store.ErrLocked) || time.Now().After(giveUp) || ctx.Err() != nil {
			return err
		}
	}
}
