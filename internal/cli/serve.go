package cli

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"shelfd/internal/app"
)

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the appliance",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return serve(command) },
	}
}

func serve(command *cobra.Command) error {
	file, err := loadConfig(command)
	if err != nil {
		return err
	}
	spareMemory()
	ctx, stop := untilSignal(command)
	defer stop()
	appliance, err := app.Open(command.Context(), file, app.Options{Log: newLog(command, slog.LevelInfo), Token: os.Getenv("SHELFD_TOKEN")})
	if err != nil {
		return err
	}
	err = appliance.Serve(ctx, func(address string) {
		if link, err := appliance.Auth.SetupLink(ctx); err == nil {
			fmt.Fprintf(command.ErrOrStderr(), "There is no administrator yet. To set shelfd up, open %s\n", link.URL)
		}
		fmt.Fprintf(command.ErrOrStderr(), "shelfd is at %s, with its data in %s\n", address, file.DataDir)
	})
	return errors.Join(err, appliance.Close())
}
