package cli

import (
	"bufio"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"shelfd/events/epc"
	"shelfd/internal/catalog"
)

type epcLine struct {
	Hex string `json:"hex"`
	*epc.Tag
	Error string `json:"error,omitempty"`
}

func epcCommand() *cobra.Command {
	return addJSONFlag(&cobra.Command{
		Use:     "epc [HEX...]",
		Short:   "Decode GS1 tags, one JSON line each",
		Long:    "Decode GS1 tags, one JSON line each. With no argument, it reads one tag a line from standard input.",
		Example: "  shelfd epc 3074257BF7194E4000001A85",
		RunE: func(command *cobra.Command, args []string) error {
			lines := bufio.NewScanner(command.InOrStdin())
			out := newLineEncoder(command.OutOrStdout())
			if len(args) > 0 {
				lines = bufio.NewScanner(strings.NewReader(strings.Join(args, "\n")))
			}
			for lines.Scan() {
				if text := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\uFEFF")); text != "" {
					if err := out.Encode(describeEPC(text)); err != nil {
						return err
					}
				}
			}
			if err := lines.Err(); err != nil {
				return fmt.Errorf("read the tags: %w; give one tag a line", err)
			}
			return nil
		},
	})
}

func describeEPC(text string) epcLine {
	line := epcLine{Hex: catalog.Tag(text)}
	if tag, err := epc.Decode(line.Hex); err != nil {
		line.Error = err.Error()
	} else {
		line.Tag = &tag
	}
	return line
}
