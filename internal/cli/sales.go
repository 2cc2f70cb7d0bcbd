package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"shelfd/internal/httpapi/control"
	"shelfd/internal/sales"
)

func salesCommand() *cobra.Command {
	command := &cobra.Command{Use: "sales", Short: "Tell shelfd what the tills sold"}
	command.AddCommand(salesImportCommand())
	return command
}

func salesImportCommand() *cobra.Command {
	var flags tableFlags
	return addTableFlags(&cobra.Command{
		Use:   "import FILE",
		Short: "Take the sales in a till's export; receipts taken before are left out",
		Args:  cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return withFile(command, args[0], func(ctx context.Context, client *control.Client, file io.Reader) error {
				report, err := postTable[sales.Report](ctx, client, "/api/v1/sales/import", flags.query(), file)
				if err != nil {
					return err
				}
				return printReport(command, report, func(out io.Writer, r sales.Report) {
					fmt.Fprintf(out, "%d rows, %d skipped. Receipts: %d sold, %d refunded, %d taken before.\n",
						r.Rows, r.Skipped.Total(), r.Sales, r.Refunds, r.Repeated)
					printNotes(out, r.DryRun, r.Skipped, r.Warnings)
				})
			})
		},
	}, &flags)
}
