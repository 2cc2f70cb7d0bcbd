package cli

import (
	"context"

	"github.com/spf13/cobra"

	"shelfd/internal/cli/status"
	"shelfd/internal/httpapi/control"
)

func statusCommand() *cobra.Command {
	return addJSONFlag(&cobra.Command{
		Use:   "status",
		Short: "Show what is up, what is in stock and what waits",
		Args:  cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			return withAPI(command, func(ctx context.Context, client *control.Client) error {
				summary, err := status.Gather(ctx, client)
				if err != nil {
					return err
				}
				if wantsJSON(command) {
					return newLineEncoder(command.OutOrStdout()).Encode(summary)
				}
				return printRows(command, summary.Lines(), nil, func(line status.Line) []string { return []string{line.Subject, line.Text} })
			})
		},
	})
}
