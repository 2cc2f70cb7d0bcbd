package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"shelfd/internal/cli/doctor"
	"shelfd/internal/config"
)

func doctorCommand() *cobra.Command {
	return addJSONFlag(&cobra.Command{
		Use:   "doctor",
		Short: "Check the box, the archive and every link, and say how to mend each fault",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, stop := untilSignal(command)
			defer stop()
			out := command.OutOrStdout()
			faults := 0
			doctor.Examine(ctx, func() (config.Config, error) { return loadConfig(command) }, func(finding doctor.Finding) {
				if finding.State == doctor.Fault {
					faults++
				}
				if wantsJSON(command) {
					_ = newLineEncoder(out).Encode(finding) // the exit status still tells
					return
				}
				fmt.Fprintf(out, "%-8s %s: %s\n", finding.State, finding.Check, printable(finding.Message))
				if finding.Fix != "" {
					fmt.Fprintf(out, "%-8s mend: %s\n", "", printable(finding.Fix))
				}
			})
			if faults > 0 {
				return fmt.Errorf("faults found: %d", faults)
			}
			return nil
		},
	})
}
