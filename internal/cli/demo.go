package cli

import (
	"fmt"
	"log/slog"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"shelfd/internal/demo"
)

const demoWelcome = `The demo store is open. Its shoppers, readers and history are simulated.

  Dashboard  %[1]s/
  Kiosk      %[1]s/kiosk

Press Ctrl-C to stop. Nothing is kept.
`

func demoCommand() *cobra.Command {
	var listen string
	command := &cobra.Command{
		Use:   "demo",
		Short: "Run a simulated store, with no hardware and no sign-in",
		Args:  cobra.NoArgs,
		RunE:  func(command *cobra.Command, _ []string) error { return runDemo(command, listen) },
	}
	command.Flags().StringVar(&listen, "listen", "", "the loopback `ADDR` to serve at (default "+demo.DefaultListen+", or a free port if that is taken)")
	return command
}

func runDemo(command *cobra.Command, listen string) error {
	if err := demo.CheckListen(listen); listen != "" && err != nil {
		return wrongCall{err}
	}
	ctx, stop := untilSignal(command)
	defer stop()
	// Closing the terminal removes the temporary directory too.
	ctx, stopAtHangUp := signal.NotifyContext(ctx, syscall.SIGHUP)
	defer stopAtHangUp()
	return demo.Run(ctx, demo.Options{
		Listen: listen, Log: newLog(command, slog.LevelWarn),
		Ready: func(address string) { fmt.Fprintf(command.OutOrStdout(), demoWelcome, address) },
	})
}
