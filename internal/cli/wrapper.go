package cli

import (
	"io"

	"github.com/spf13/cobra"

	"shelfd/internal/catalog/lookup"
	"shelfd/internal/plumbing/child"
	"shelfd/internal/remotedb/wrapper"
)

// wrapperCommand is what shelfd runs as its own child, for a source with isolate set.
func wrapperCommand() *cobra.Command {
	command := &cobra.Command{Use: child.Command, Short: "Talk to one source for another shelfd process", Hidden: true}
	for role, serve := range map[string]func(io.Reader, io.Writer) error{wrapper.Role: wrapper.Serve, lookup.Role: lookup.ServeChild} {
		command.AddCommand(&cobra.Command{
			Use: role, Args: cobra.NoArgs, Hidden: true,
			RunE: func(command *cobra.Command, _ []string) error {
				return serve(command.InOrStdin(), command.OutOrStdout())
			},
		})
	}
	return command
}
