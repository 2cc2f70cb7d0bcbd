package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/spf13/cobra"

	"shelfd/internal/fault"
	"shelfd/internal/httpapi/control"
	"shelfd/internal/query/federated"
)

func runWrite(command *cobra.Command, request federated.WriteRequest) error {
	var answer federated.WriteAnswer
	err := withAPI(command, func(ctx context.Context, client *control.Client) (err error) {
		answer, err = control.Send[federated.WriteAnswer](ctx, client, http.MethodPost, "/api/v1/query/write", request)
		if err != nil && !errors.As(err, new(*fault.Error)) {
			return fmt.Errorf("%w. The write may have committed: look at shelfd tx writes before you run it again", err)
		}
		return err
	})
	if err != nil {
		return err
	}
	err = printRows(command, answer.Changes, []string{"STATEMENT", "TABLE", "ROWS"}, func(c federated.Change) []string {
		return []string{string(c.Verb), c.Source + "." + c.Table, fmt.Sprint(c.Rows)}
	})
	command.PrintErrln(writeVerdict(answer))
	return err
}

func writeVerdict(answer federated.WriteAnswer) string {
	switch {
	case answer.Outcome == federated.DryRun:
		return "This was a dry run, and nothing was changed."
	case answer.Phases == 0:
		return "No row was changed."
	case len(answer.Waiting) > 0:
		return fmt.Sprintf("Committed as %s. Do not run it again: %s went out of reach, and shelfd serve commits there when it is back.",
			answer.ID, strings.Join(answer.Waiting, " and "))
	}
	return "Committed as " + answer.ID + "."
}

func txWritesCommand() *cobra.Command {
	return &cobra.Command{
		Use: "writes", Short: "Show the writes to sources, newest first", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			var records []federated.Record
			err := withAPI(command, func(ctx context.Context, client *control.Client) error {
				for before := ""; ; before = records[len(records)-1].ID {
					page, err := control.Get[federated.Records](ctx, client, "/api/v1/query/writes?before="+url.QueryEscape(before))
					records = append(records, page.Writes...)
					if err != nil || len(page.Writes) < federated.RecordsInPage {
						return err
					}
				}
			})
			if err != nil {
				return err
			}
			return printRows(command, records, []string{"TIME", "ID", "BY", "OUTCOME", "DETAIL"}, writeCells)
		},
	}
}

func writeCells(record federated.Record) []string {
	const shown = 3
	var changes []string
	for _, c := range record.Changes[:min(len(record.Changes), shown)] {
		changes = append(changes, fmt.Sprintf("%s %s.%s (%d)", c.Verb, c.Source, c.Table, c.Rows))
	}
	if len(record.Changes) > shown {
		changes = append(changes, "…")
	}
	detail := strings.Join(changes, ", ")
	if record.Error != "" {
		detail = record.Error
	}
	return []string{record.Time, record.ID, record.By, string(record.Outcome), detail}
}
